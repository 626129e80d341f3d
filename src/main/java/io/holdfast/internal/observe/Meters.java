package io.holdfast.internal.observe;

import java.util.Map;
import java.util.function.LongConsumer;

/** A metrics library. */
interface Meters {
  /** Registers one series, and returns what records values of the metric's type in it. */
  LongConsumer series(Metric metric, Map<String, String> tags);

  /** Whether this library now passes what it records on to OpenTelemetry. */
  default boolean feedsOpenTelemetry() {
    return false;
  }
}
