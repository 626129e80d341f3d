package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.Reservation;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks that a reservation lasts just as long as the holders of its key say, whatever becomes of
 * the node that made it. If a stale key touched a successor, that would outlast its record.
 */
final class ReservationChecks {
  /** For an exchange with a server and the threads around it. */
  private static final long SLACK = 20 * MILLI;

  private final World world;
  private final List<Reserved> all = new ArrayList<>();

  /** A key could be in a text from before it was given out. */
  private final List<String> shown = new ArrayList<>();

  ReservationChecks(World world) {
    this.world = world;
  }

  List<Reserved> all() {
    return all;
  }

  void made(Call call, Reservation reservation) {
    world.calls.end(call);
    Lease lease = world.ledger.find(call, call.wish.names().get(0), reservation.token());
    if (lease == null) {
      world.fail("tokens come from the store", "{} has token {}", call, reservation.token());
      return;
    }
    world.log(
        call.who, "has reserved {} as {} with token {}", lease.name, lease.id, reservation.token());
    world.totals.count(Seen.RESERVATION);
    Reserved reserved = new Reserved(call, lease, reservation);
    Reserved.Ask ask = new Reserved.Ask(call.node, call.wish.fixedLease());
    ask.endedAt = world.now();
    reserved.asks.add(ask);
    lease.reserved = true;
    all.add(reserved);
    shown.forEach(text -> requireHidden(reserved, text));
    shown(lease.id + lease.thread + reservation);
    told(reserved, call, ask.length, reservation);
    world.exclusion.reserved(reserved);
    if (reserved.isValid(world.now())) {
      world.calls.granted(call);
    }
  }

  private void told(Reserved reserved, Call call, long length, Reservation answer) {
    long remaining = answer.remaining().toNanos();
    if (remaining > 0) {
      long end = world.now() + call.node.clock.timeFor(remaining);
      reserved.validUntil = Math.max(reserved.validUntil, end);
    }
    if (remaining < length * 97 / 100 - SLACK && !call.wasDisturbed()) {
      world.fail("a reservation lasts as asked", "{} has {} ms left", call, remaining / MILLI);
    }
  }

  /**
   * @param heldUntil until when the store kept it as the call began
   * @param answer null if it had ended
   */
  void extended(Reserved reserved, Call call, long length, long heldUntil, Reservation answer) {
    world.log(call.who, "has extended it: {}", answer != null);
    count(reserved, call, answer != null, Seen.RESERVATION_EXTENDED_ELSEWHERE);
    if (reserved.isUnsound()) {
      return;
    }
    if (answer == null) {
      requireEnded(reserved, call);
    } else if (heldUntil <= call.start || reserved.cancelledAt < call.start) {
      world.fail("an ended reservation stays ended", "{} extended {}", call, reserved);
    } else if (answer.token() != reserved.token || !answer.key().equals(reserved.key)) {
      world.fail("an extension keeps key and token", "{} did not", call);
    } else {
      told(reserved, call, length, answer);
    }
  }

  void cancelled(Reserved reserved, Call call, long heldUntil, boolean answer) {
    world.log(call.who, "has cancelled it: {}", answer);
    count(reserved, call, answer, Seen.RESERVATION_CANCELLED_ELSEWHERE);
    reserved.cancelledAt = Math.min(reserved.cancelledAt, world.now());
    if (reserved.isUnsound()) {
      return;
    }
    requireEnded(reserved, call);
    // A first try whose answer was lost leaves nothing for the second to find.
    boolean wasSurelyThere =
        heldUntil > world.now() && reserved.cancelsBegun == 1 && !call.wasDisturbed();
    if (answer ? heldUntil <= call.start : wasSurelyThere) {
      world.fail("a cancellation says what it found", "{} returned {}", call, answer);
    }
  }

  private void requireEnded(Reserved reserved, Call call) {
    if (reserved.lease.heldUntil() > world.now()) {
      world.fail("a key finds its reservation", "{} is still there after {}", reserved, call);
    }
  }

  private void count(Reserved reserved, Call call, boolean found, Seen elsewhere) {
    Node maker = reserved.call.node;
    if (found) {
      world.totals.add(elsewhere, call.node != maker ? 1 : 0);
      world.totals.add(Seen.RESERVATION_AFTER_CRASH, maker.hasCrashed() ? 1 : 0);
      world.totals.add(Seen.RESERVATION_AFTER_CLOSE, maker.closed ? 1 : 0);
    } else if (world.ledger.holders(0, reserved.lease.name).length > 0) {
      world.totals.count(Seen.STALE_KEY_BESIDE_SUCCESSOR);
    }
  }

  /** The library has logged this text, thrown it, or stored it. */
  void shown(String text) {
    if (world.plan.reservations()) {
      shown.add(text);
      all.forEach(reserved -> requireHidden(reserved, text));
    }
  }

  private void requireHidden(Reserved reserved, String text) {
    if (text.contains(reserved.key)) {
      world.fail("a key stays secret", "that of {} is in: {}", reserved, text);
    }
  }

  void check() {
    long now = world.now();
    for (Reserved reserved : all) {
      Lease lease = reserved.lease;
      if (reserved.isValid(now)) {
        if (reserved.validUntil > lease.promisedUntil()) {
          world.fail(
              "a reservation lasts until it is cancelled",
              "{} is valid until {} us, but stored until {} us",
              reserved,
              reserved.validUntil / Time.MICRO,
              lease.promisedUntil() / Time.MICRO);
        }
        world.exclusion.check(reserved);
      }
      if (lease.heldUntil() > now && lease.heldUntil() > latestEnd(reserved)) {
        world.fail("nothing renews a reservation", "{} lasts longer than anyone asked", reserved);
      }
    }
  }

  /** A request can arrive for as long as its node is disturbed. */
  private static long latestEnd(Reserved reserved) {
    long latest = Time.LONG_AGO;
    for (Reserved.Ask ask : reserved.asks) {
      latest = Math.max(latest, Math.max(ask.endedAt, ask.node.disturbedUntil()) + ask.length);
    }
    return latest + SLACK;
  }
}
