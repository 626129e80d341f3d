package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Request;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a lock is taken: everything about it but its name.
 *
 * @param limit {@link Request#EXCLUSIVE}, {@link Request#SHARED}, or a semaphore's permits
 * @param lease a fixed lease, or null for one that is renewed
 * @param atLeast how long the lock stays taken even if released
 * @param label the name's template in {@code @Locked}, or empty for a lock taken in code
 */
public record LockOptions(
    int limit, boolean fair, @Nullable Duration lease, Duration atLeast, String label) {

  public static LockOptions of(int limit, boolean fair) {
    return new LockOptions(limit, fair, null, Duration.ZERO, "");
  }

  public LockOptions withLease(@Nullable Duration fixed) {
    return new LockOptions(limit, fair, fixed, atLeast, label);
  }

  public LockOptions withDefaultTerm() {
    return new LockOptions(limit, fair, null, Duration.ZERO, label);
  }

  /** Whether the lease is simply renewed until release: it is not fixed, and has no minimum. */
  public boolean hasDefaultTerm() {
    return lease == null && atLeast.isZero();
  }

  public boolean isAnnotated() {
    return !label.isEmpty();
  }

  /** Whether callers wait in the local queue, and may pass the lease on among themselves. */
  boolean isPlain() {
    return limit == Request.EXCLUSIVE && !fair && hasDefaultTerm();
  }
}
