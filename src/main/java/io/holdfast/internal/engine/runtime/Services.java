package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.state.Timing;

/** The parts of a manager that all its lock names share. */
public record Services(
    Settings settings,
    Timing timing,
    Threads threads,
    Observations observations,
    Reports reports,
    Sender sender) {

  public Timers timers() {
    return threads.timers();
  }

  public long now() {
    return threads.timers().now();
  }
}
