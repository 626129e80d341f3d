package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Request;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a lock is taken: everything about it but its name.
 *
 * @param limit {@link Request#EXCLUSIVE}, {@link Request#SHARED}, or a semaphore's permits
 * @param lease null for {@code holdfast.lease}, which is always renewed
 * @param fixed whether the lease is not renewed
 * @param atLeast how long the lock stays taken even if released
 * @param label the name as an annotation has it, or empty for a lock taken in code
 */
public record LockOptions(
    int limit,
    boolean fair,
    @Nullable Duration lease,
    boolean fixed,
    Duration atLeast,
    String label,
    Purpose purpose) {

  /** For an ordinary hold, with a fixed lease if one is given. */
  public LockOptions(
      int limit, boolean fair, @Nullable Duration fixedLease, Duration atLeast, String label) {
    this(limit, fair, fixedLease, fixedLease != null, atLeast, label, Purpose.HOLD);
  }

  public static LockOptions of(int limit, boolean fair) {
    return new LockOptions(limit, fair, null, Duration.ZERO, "");
  }

  public static LockOptions forLeader(Duration lease, String label) {
    return new LockOptions(
        Request.EXCLUSIVE, true, lease, false, Duration.ZERO, label, Purpose.LEADERSHIP);
  }

  public LockOptions forReservation(String id, Duration fixedLease) {
    return new LockOptions(
        limit, fair, fixedLease, true, atLeast, label, new Purpose.Reservation(id));
  }

  public LockOptions withFixedLease(Duration time) {
    return new LockOptions(limit, fair, time, true, atLeast, label, purpose);
  }

  public LockOptions withRenewedLease(@Nullable Duration time) {
    return new LockOptions(limit, fair, time, false, atLeast, label, purpose);
  }

  public LockOptions withHoldAtLeast(Duration time) {
    return new LockOptions(limit, fair, lease, fixed, time, label, purpose);
  }

  /** Drops a fixed lease, and keeps a renewed one. */
  public LockOptions renewed() {
    return fixed ? withRenewedLease(null) : this;
  }

  /** Whether the lease is simply renewed until release: it is not fixed, and has no minimum. */
  public boolean isRenewedUntilRelease() {
    return !fixed && atLeast.isZero();
  }

  public boolean isAnnotated() {
    return !label.isEmpty();
  }

  public boolean isLeadership() {
    return purpose instanceof Purpose.Leadership;
  }

  public boolean isReservation() {
    return purpose instanceof Purpose.Reservation;
  }

  boolean hasDefaultTerm() {
    return lease == null && atLeast.isZero();
  }

  /** Whether callers wait in the local queue, and may pass the lease on among themselves. */
  public boolean isPlain() {
    return limit == Request.EXCLUSIVE && !fair && hasDefaultTerm();
  }
}
