package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.DistributedLock;
import io.holdfast.LockUnavailableException;
import io.holdfast.Reservation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A caller that makes reservations, and extends and cancels those of any node, alive or not. */
final class Reserver extends Caller {
  Reserver(World world, Node node, String name) {
    super(world, node, name);
  }

  @Override
  void acquire(Wish wish) {
    long length = dice.oneOf(30 * MILLI, 200 * MILLI, SECOND, 5 * SECOND);
    Reserved reserved = pick();
    if (reserved == null) {
      reserve(wish.forReservation(length));
    } else if (dice.oneIn(2)) {
      extend(reserved, length);
    } else {
      cancel(reserved);
    }
    later(someTime(5), this::rest);
  }

  /** Null to make a new one. Those that have outlived their makers are rare, and go first. */
  private Reserved pick() {
    List<Reserved> known = world.reservations.all();
    List<Reserved> valid = known.stream().filter(each -> each.isValid(world.now())).toList();
    for (Reserved each : valid) {
      if (!each.call.node.isRunning()) {
        return each;
      }
    }
    if (!valid.isEmpty() && dice.oneIn(2)) {
      return dice.oneOf(valid);
    }
    return !known.isEmpty() && dice.oneIn(4) ? dice.oneOf(known) : null;
  }

  private void reserve(Wish wish) {
    Call call = world.calls.beginAcquire(node, name, "tryReserve", wish);
    Duration length = Duration.ofNanos(wish.fixedLease());
    Reservation made = block(call, () -> wish.lock(manager).tryReserve(name, length).orElse(null));
    if (made != null) {
      world.reservations.made(call, made);
    }
  }

  private void extend(Reserved reserved, long length) {
    Call call = begin("extendReservation by " + length / MILLI + " ms", reserved);
    Reserved.Ask ask = new Reserved.Ask(node, length);
    reserved.asks.add(ask);
    long heldUntil = reserved.lease.heldUntil();
    Optional<Reservation> answer =
        ask(call, () -> lockOf(reserved).extendReservation(reserved.key, Duration.ofNanos(length)));
    ask.endedAt = world.now();
    if (answer != null) {
      world.reservations.extended(reserved, call, length, heldUntil, answer.orElse(null));
    }
  }

  private void cancel(Reserved reserved) {
    Call call = begin("cancelReservation", reserved);
    long heldUntil = reserved.lease.heldUntil();
    reserved.cancelsBegun++;
    Boolean answer = ask(call, () -> lockOf(reserved).cancelReservation(reserved.key));
    if (answer != null) {
      world.reservations.cancelled(reserved, call, heldUntil, answer);
    }
  }

  /** A request that fails within half a timeout is sent a second time. */
  private Call begin(String method, Reserved reserved) {
    String subject = method + " of " + reserved.lease.id;
    return world.calls.begin(node, name, subject, node.config.timeout() * 3 / 2);
  }

  private DistributedLock lockOf(Reserved reserved) {
    return reserved.call.wish.lock(manager);
  }

  /** Returns null if the store did not answer. */
  private <T> T ask(Call call, Parking.Body<T> body) {
    T answer = null;
    try {
      answer = world.parking.block(call, body);
    } catch (LockUnavailableException e) {
      world.log(name, "gets no answer");
      world.reservations.shown(e.getMessage());
      if (!call.wasDisturbed() && node.isRunning()) {
        world.fail("unavailable only in an outage", call + " met no fault", e);
      }
    } catch (InterruptedException e) {
      world.escaped(e);
    }
    world.calls.end(call);
    return answer;
  }
}
