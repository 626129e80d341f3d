package io.holdfast.simulation;

import java.util.function.BooleanSupplier;

/** One call of a manager's API, from its start until it returns or its future completes. */
final class Call {
  final Node node;
  final String who;
  final String method;
  final long start;

  /** Null unless this is an acquisition. */
  final Wish wish;

  final int nameBits;

  /** When the wait is over. */
  final long waitEnd;

  /** Cancels or interrupts it. */
  Runnable giveUp = () -> {};

  /** Runs on the call's thread before each park. If it returns false, the thread does not park. */
  BooleanSupplier beforeParking = () -> true;

  boolean interruptDue;
  boolean interrupted;
  boolean cancelled;

  private final World world;
  private final long overrun;
  private int burials;
  private long buriedUntil = Time.LONG_AGO;

  /** {@code overrun} is how long it may take beyond its wait, on the node's own clock. */
  Call(World world, Node node, String who, String method, Wish wish, long overrun) {
    this.world = world;
    this.node = node;
    this.who = who;
    this.method = method;
    this.wish = wish;
    this.overrun = node.clock.timeFor(overrun);
    start = world.now();
    nameBits = wish == null ? 0 : wish.nameBits();
    waitEnd = start + (wish == null ? 0 : node.clock.timeFor(wish.maxWait()));
  }

  long age() {
    return world.now() - start;
  }

  /** See {@link Parking}. */
  void bury(int change) {
    burials += change;
    buriedUntil = world.now();
  }

  boolean isBuried() {
    return burials > 0;
  }

  /** Until when its thread was last kept from running. */
  long stalledUntil() {
    return Math.max(node.stalledUntil(), isBuried() ? world.now() : buriedUntil);
  }

  /** Whether a fault has touched it, or its thread was kept from running. */
  boolean wasDisturbed() {
    return node.wasDisturbedSince(start) || stalledUntil() >= start;
  }

  /** When it must have ended. Closing the manager ends a wait after the exchange under way. */
  long dueAt() {
    long stalled = Math.max(start, stalledUntil());
    long cutShort = Math.max(node.closingSince, stalled) + overrun;
    return Math.max(Math.min(waitEnd, cutShort), stalled) + overrun;
  }

  @Override
  public String toString() {
    String names = wish == null ? "" : " of " + wish.names();
    return who + "'s " + method + names + " from " + start / Time.MILLI + " ms";
  }
}
