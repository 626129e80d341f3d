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
 * @param label the name's template, for metrics
 */
public record LockOptions(
    int limit, boolean fair, @Nullable Duration lease, Duration atLeast, String label) {

  public static LockOptions of(int limit, boolean fair) {
    return new LockOptions(limit, fair, null, Duration.ZERO, "");
  }

  public LockOptions withLease(@Nullable Duration fixed) {
    return new LockOptions(limit, fair, fixed, atLeast, label);
  }

  public LockOptions untimed() {
    return new LockOptions(limit, fair, null, Duration.ZERO, label);
  }

  /** Whether this is the lock of a {@code @Locked} method, as opposed to one taken in code. */
  public boolean annotated() {
    return !label.isEmpty();
  }

  /** Whether the hold's term is simply the renewed lease. */
  public boolean openEnded() {
    return lease == null && atLeast.isZero();
  }

  /** Whether threads of one manager may queue for it locally, and pass it among themselves. */
  public boolean plain() {
    return limit == Request.EXCLUSIVE && !fair && openEnded();
  }

  public String kind() {
    return switch (limit) {
      case Request.SHARED -> "read";
      case Request.EXCLUSIVE -> fair ? "fair" : "lock";
      default -> "semaphore";
    };
  }
}
