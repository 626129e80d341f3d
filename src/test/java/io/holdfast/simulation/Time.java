package io.holdfast.simulation;

/** Units and ends of simulated time, in nanoseconds. */
final class Time {
  static final long MICRO = 1_000;
  static final long MILLI = 1_000 * MICRO;
  static final long SECOND = 1_000 * MILLI;

  /** No sound run lasts this long. */
  static final long HORIZON = 3_600 * SECOND;

  /** After every run, and safe to add to. */
  static final long NEVER = Long.MAX_VALUE / 4;

  /** Before every run, and safe to add to. */
  static final long LONG_AGO = -NEVER;

  private Time() {}
}
