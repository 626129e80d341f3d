package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.NEVER;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What a caller asks for. Its times are on the caller's own clock.
 *
 * @param limit as in {@link Request}
 * @param fixedLease zero for a renewed one
 * @param renewedLease zero for {@code holdfast.lease}, or if the lease is fixed
 * @param maxWait {@link Time#NEVER} for no limit
 */
record Wish(
    Kind kind,
    List<String> names,
    int limit,
    long fixedLease,
    long renewedLease,
    long atLeast,
    long maxWait) {

  static Wish random(Plan plan, Dice dice) {
    Kind kind = dice.oneOf(plan.kinds());
    List<String> names = new ArrayList<>();
    names.add(kind == Kind.SEMAPHORE ? Plan.SEMAPHORE : dice.oneOf(plan.lockNames()));
    for (String other : kind == Kind.MULTI ? plan.lockNames() : List.<String>of()) {
      if (!names.contains(other) && !dice.oneIn(4)) {
        names.add(other);
      }
    }
    if (kind == Kind.MULTI && plan.largeMultiLocks()) {
      names.addAll(Plan.FILLERS);
    }
    boolean reads = kind == Kind.READ || (kind == Kind.MULTI && dice.oneIn(5));
    int permits = plan.mixedCounts() ? (int) dice.between(2, 4) : plan.permits();
    int exclusiveOrPermits = kind == Kind.SEMAPHORE ? permits : Request.EXCLUSIVE;
    boolean fixed =
        plan.fixedLeases() && dice.oneIn(kind == Kind.MULTI || plan.extensions() ? 2 : 4);
    // A fixed lease has to outlast the search for a deadlock, or it could never be mistaken for
    // one.
    long longOrShort = plan.nests() ? 8 * SECOND : 200 * MILLI;
    boolean ownLease = !fixed && plan.ownLeases() && dice.oneIn(3);
    boolean atLeast = plan.holdsAtLeast() && dice.oneIn(6);
    return new Wish(
        kind,
        names,
        reads ? Request.SHARED : exclusiveOrPermits,
        fixed ? dice.oneOf(longOrShort, SECOND, 5 * SECOND) : 0,
        ownLease ? anyRenewedLease(dice) : 0,
        atLeast ? dice.oneOf(30 * MILLI, 500 * MILLI, 2 * SECOND) : 0,
        dice.oneOf(0, 2 * MILLI, 20 * MILLI, 500 * MILLI, 3 * SECOND, 10 * SECOND, NEVER, NEVER));
  }

  static long anyRenewedLease(Dice dice) {
    return dice.oneOf(100 * MILLI, 500 * MILLI, 2 * SECOND, 10 * SECOND);
  }

  static Wish of(Kind kind, String name, int limit, long maxWait) {
    return new Wish(kind, List.of(name), limit, 0, 0, 0, maxWait);
  }

  Wish waitingAtMost(long nanos) {
    return waiting(Math.min(maxWait, nanos));
  }

  Wish waiting(long nanos) {
    return new Wish(kind, names, limit, fixedLease, renewedLease, atLeast, nanos);
  }

  /** One attempt at its first name. */
  Wish forReservation(long lease) {
    Kind single = isMulti() ? (isExclusive() ? Kind.PLAIN : Kind.READ) : kind;
    return new Wish(single, names.subList(0, 1), limit, lease, 0, 0, 0);
  }

  boolean isMulti() {
    return kind == Kind.MULTI;
  }

  boolean isExclusive() {
    return limit == Request.EXCLUSIVE;
  }

  boolean isRenewed() {
    return fixedLease == 0;
  }

  boolean isTimed() {
    return maxWait != NEVER;
  }

  Duration waitTime() {
    return isTimed() ? Duration.ofNanos(maxWait) : Durations.FOREVER;
  }

  /** A bit for each of its names, by their place in {@link Plan#NAMES}. */
  int nameBits() {
    int bits = 0;
    for (String name : names) {
      bits |= 1 << Plan.NAMES.indexOf(name);
    }
    return bits;
  }

  /** As {@code @Locked} asks for it. */
  LockOptions options() {
    Duration lease = isRenewed() ? null : Duration.ofNanos(fixedLease);
    LockOptions options =
        new LockOptions(limit, kind == Kind.FAIR, lease, Duration.ofNanos(atLeast), "simulated");
    return renewedLease == 0 ? options : options.withRenewedLease(Duration.ofNanos(renewedLease));
  }

  /** As code asks for it. A lease of its own overrides one of the other kind. */
  DistributedLock lock(LockManager manager) {
    DistributedLock lock =
        isMulti()
            ? manager.getMultiLock(
                names.stream().map(name -> member(manager, name)).toArray(DistributedLock[]::new))
            : member(manager, names.get(0));
    if (atLeast > 0) {
      lock = lock.withHoldAtLeast(Duration.ofNanos(atLeast));
    }
    Duration overridden = Duration.ofMillis(150);
    if (renewedLease > 0) {
      return lock.withLease(overridden).withRenewedLease(Duration.ofNanos(renewedLease));
    }
    return isRenewed()
        ? lock
        : lock.withRenewedLease(overridden).withLease(Duration.ofNanos(fixedLease));
  }

  DistributedLock member(LockManager manager, String name) {
    if (kind == Kind.FAIR) {
      return manager.getFairLock(name);
    }
    return switch (limit) {
      case Request.SHARED -> manager.getReadWriteLock(name).readLock();
      case Request.EXCLUSIVE -> manager.getLock(name);
      default -> manager.getSemaphore(name, limit);
    };
  }
}
