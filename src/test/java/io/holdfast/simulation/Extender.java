package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.Hold;
import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import java.time.Duration;

/** Other threads of a caller, which extend its holds. It checks what each call reports. */
final class Extender {
  private final World world;
  private final Dice dice;

  Extender(World world) {
    this.world = world;
    dice = world.dice.split();
  }

  /** May plan extensions of a new hold. Returns how long its owner should keep it for them. */
  long plan(Held held) {
    Wish wish = held.wish;
    if (!world.plan.extensions()
        || !held.isValid()
        || dice.nextInt(10) >= (wish.isRenewed() ? 1 : 7)) {
      return 0;
    }
    long lease = wish.isRenewed() ? MILLI : Math.min(held.validUntil - world.now(), SECOND);
    long last = 0;
    for (long left = dice.between(1, 3); left > 0; left--) {
      // Together with the one before, at any time, or as the lease ends.
      long time =
          dice.oneOf(last, last, dice.nextLong(lease + 1), lease - dice.nextLong(2 * MILLI));
      world.events.after(time, held.node, () -> extend(held));
      last = Math.max(last, time);
    }
    return last + dice.nextLong(dice.oneOf(MILLI, 50 * MILLI, SECOND, 3 * SECOND));
  }

  private void extend(Held held) {
    if (world.parking.depth() > 2) {
      return;
    }
    long length = dice.oneOf(20 * MILLI, 300 * MILLI, 2 * SECOND, 8 * SECOND);
    Node node = held.node;
    Hold hold = held.hold;
    String method = "extend by " + length / MILLI + " ms";
    long limit = held.wish.isRenewed() ? 0 : node.config.timeout();
    Call call = world.calls.begin(node, held.call.who, method, limit);
    if (dice.oneIn(10)) {
      world.events.after(dice.nextLong(MILLI), node, () -> world.parking.interrupt(call));
    }
    long wanted = node.nanoTime() + length;
    long deadline = held.deadline;
    boolean wasValid = held.isValid();
    boolean alone = held.extensions.isEmpty();
    int number = ++held.extensionsBegun;
    world.totals.add(Seen.OVERLAPPING_EXTENSION, alone ? 0 : 1);
    held.extensions.add(length);
    RuntimeException failure = null;
    try {
      world.parking.run(call, () -> hold.extend(Duration.ofNanos(length)));
    } catch (RuntimeException e) {
      failure = e;
    }
    world.holds.check(node);
    held.extensions.remove(length);
    world.calls.end(call);
    world.log(call.who, failure == null ? "{} returns" : "{} throws", method);

    if (failure == null) {
      confirmed(held, call, wanted);
    } else if (failure instanceof LockLostException) {
      world.totals.add(Seen.EXTENSION_TOO_LATE, wasValid && held.isLost() ? 1 : 0);
      // An entry that has been closed is no longer valid, though another may keep the hold.
      if (held.isValid() && held.hold == hold) {
        world.fail("no loss without a cause", call + " threw for " + held, failure);
      }
    } else if (failure instanceof LockUnavailableException) {
      world.totals.count(Seen.UNANSWERED_EXTENSION);
      // Some members of a multi-lock may have been extended.
      boolean nothingElseMoved = alone && number == held.extensionsBegun && !held.wish.isMulti();
      if (!call.wasDisturbed() && node.isRunning()) {
        world.fail("unavailable only in an outage", call + " met no fault", failure);
      } else if (nothingElseMoved && held.deadline != deadline) {
        world.fail("an unanswered extension moves no deadline", "{} did", call);
      }
    } else {
      world.fail("no exception escapes", call + " threw " + failure, failure);
    }
  }

  private void confirmed(Held held, Call call, long wanted) {
    if (!held.isValid()) {
      world.fail("a lost hold never comes back", "{} returned, but {} has ended", call, held);
    } else if (held.wish.isRenewed()) {
      world.totals.count(Seen.EXTENSION_OF_RENEWED_HOLD);
    } else if (held.deadline - wanted < 0) {
      world.fail("an extension lasts as asked", "{} ends too soon after {}", held, call);
    } else {
      world.totals.count(held.wish.isMulti() ? Seen.MULTI_LOCK_EXTENSION : Seen.EXTENSION);
    }
  }
}
