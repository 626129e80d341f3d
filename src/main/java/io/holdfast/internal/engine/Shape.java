package io.holdfast.internal.engine;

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
public record Shape(
    int limit, boolean fair, @Nullable Duration lease, Duration atLeast, String label) {

  static Shape of(int limit, boolean fair) {
    return new Shape(limit, fair, null, Duration.ZERO, "");
  }

  Shape withLease(@Nullable Duration fixed) {
    return new Shape(limit, fair, fixed, atLeast, label);
  }

  Shape untimed() {
    return new Shape(limit, fair, null, Duration.ZERO, label);
  }

  /** Whether this is the lock of a {@code @Locked} method, as opposed to one taken in code. */
  boolean annotated() {
    return !label.isEmpty();
  }

  /** Whether the hold's term is simply the renewed lease. */
  boolean openEnded() {
    return lease == null && atLeast.isZero();
  }

  /** Whether threads of one manager may queue for it locally, and pass it among themselves. */
  boolean plain() {
    return limit == Request.EXCLUSIVE && !fair && openEnded();
  }

  String kind() {
    return switch (limit) {
      case Request.SHARED -> "read";
      case Request.EXCLUSIVE -> fair ? "fair" : "lock";
      default -> "semaphore";
    };
  }
}
