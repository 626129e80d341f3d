package io.holdfast.internal.engine.hold;

import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks the times that callers give. Each method returns its argument, or throws. */
public final class LeaseTimes {
  private LeaseTimes() {}

  public static Duration fixed(@Nullable Duration lease) {
    if (lease == null || lease.isNegative() || lease.isZero()) {
      throw new IllegalArgumentException("A lease must be positive, but is " + lease);
    }
    return lease;
  }

  public static Duration renewed(@Nullable Duration lease) {
    Duration shortest = Settings.SHORTEST_RENEWED_LEASE;
    if (lease == null || lease.compareTo(shortest) < 0) {
      throw new IllegalArgumentException(
          "A renewed lease must be at least " + Durations.format(shortest) + ", but is " + lease);
    }
    return lease;
  }

  public static Duration minimumHold(@Nullable Duration time) {
    if (time == null || time.isNegative()) {
      throw new IllegalArgumentException("A minimum hold must be zero or more, but is " + time);
    }
    return time;
  }
}
