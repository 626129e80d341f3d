package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MICRO;
import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.internal.engine.DefaultLockManager;

/** An application's code on one node: it takes a lock, holds it, lets go, and starts again. */
abstract class Caller {
  /** A call inside another's park keeps that one from running, so it waits only this long. */
  private static final long LONGEST_INNER_WAIT = 10 * MILLI;

  final World world;
  final Node node;
  final DefaultLockManager manager;
  final String name;
  final Dice dice;

  Caller(World world, Node node, String name) {
    this.world = world;
    this.node = node;
    this.name = name;
    manager = node.manager;
    dice = world.dice.split();
  }

  /** Starts an acquisition, and sees to it that {@link #rest} follows in the end. */
  abstract void acquire(Wish wish);

  /** Starts the next acquisition after a while. */
  final void rest() {
    later(restTime(), this::next);
  }

  /** In a run with deadlocks, callers that never nest would otherwise make all the calls. */
  long restTime() {
    return world.plan.nests() ? dice.nextLong(8 * Time.SECOND) : someTime(25);
  }

  private void next() {
    if (!world.isBusy() || node.closed) {
      return;
    }
    if (world.parking.depth() > 1) {
      later(dice.nextLong(node.config.timeout()), this::next);
      return;
    }
    world.spendCall();
    acquire(Wish.random(world.plan, dice));
  }

  final void later(long delay, Runnable task) {
    world.events.after(delay, node, task);
  }

  /** Mostly short enough for a lock to be passed on locally, and one time in so many a lease. */
  final long someTime(int longOneIn) {
    if (dice.oneIn(longOneIn)) {
      return dice.nextLong(node.config.lease() * 3 / 2);
    }
    if (world.plan.hurried()) {
      return dice.nextLong(500 * MICRO);
    }
    return dice.nextLong(dice.oneOf(100 * MICRO, MILLI, MILLI, 5 * MILLI, 60 * MILLI));
  }

  /** How long to keep a new hold, which other threads may extend meanwhile. */
  final long holdTime(Held held) {
    long time = someTime(10);
    if (held.wish.renewedLease() > 0 && dice.oneIn(4)) {
      time = dice.nextLong(held.wish.renewedLease());
    }
    return Math.max(time, world.extender.plan(held));
  }

  /** Going by steps, and not by the clock, makes giving up cross a grant or an offer. */
  final void maybeGiveUp(Call call, Runnable giveUp) {
    call.giveUp = giveUp;
    // A circle needs all its calls to stay.
    int rarity = world.plan.nests() ? 5 : 1;
    if (dice.oneIn(10 * rarity)) {
      later(someTime(10), giveUp);
    } else if (dice.oneIn(6 * rarity)) {
      node.afterSteps((int) dice.between(1, 8), giveUp);
    }
  }

  /**
   * The wish as a blocking call on the simulation's own thread may have it now. All nodes share
   * that thread, so it must never wait long enough for a deadlock detector to see it.
   */
  final Wish fitToBlock(Wish wish) {
    return world.parking.depth() == 0 && !world.plan.nests()
        ? wish
        : wish.waitingAtMost(LONGEST_INNER_WAIT);
  }

  /** Runs a blocking acquisition, which may be interrupted. Returns null if it failed. */
  final <T> T block(Call call, Parking.Body<T> body) {
    maybeGiveUp(call, () -> world.parking.interrupt(call));
    Throwable failure = null;
    try {
      T result = world.parking.block(call, body);
      if (result != null) {
        return result;
      }
    } catch (InterruptedException | RuntimeException e) {
      failure = e;
    }
    world.calls.failed(call, failure);
    return null;
  }

  /** Gives up the last entry of a hold by a blocking call, at times with the interrupt flag set. */
  final void release(Held held, String method, Runnable body) {
    Call call = beginRelease(held, method);
    Throwable failure = null;
    if (dice.oneIn(10)) {
      call.interrupted = true;
      Thread.currentThread().interrupt();
    }
    try {
      world.parking.run(call, body);
    } catch (RuntimeException e) {
      failure = e;
    }
    world.holds.released(held, call, failure);
  }

  final Call beginRelease(Held held, String method) {
    world.holds.releasing(held);
    if (world.isBusy() && dice.oneIn(8)) {
      // The local waiters leave just as the lock is offered to them.
      for (Call waiting : world.calls.open()) {
        if (waiting.node == node && (waiting.nameBits & held.call.nameBits) != 0) {
          later(node.threadDelay() / 4, waiting.giveUp);
        }
      }
    }
    // After its manager has closed, a release opens a store of its own and closes it again.
    long closing = node.isRunning() || !world.plan.isRedlock() ? 0 : Network.CLOSING_GRACE;
    return world.calls.begin(node, name, method, node.config.timeout() + closing);
  }
}
