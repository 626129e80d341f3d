package io.holdfast.simulation;

/**
 * One JVM's monotonic clock.
 *
 * @param origin what it reads at the start of the run
 * @param driftPpm by how many parts in a million it runs faster than the servers' clocks
 */
record Clock(long origin, long driftPpm) {
  private static final long MILLION = 1_000_000;

  /** The 1% that the guarantees allow. */
  private static final long MOST_DRIFT = MILLION / 100;

  /** One clock in three overflows within seconds of {@code now}. */
  static Clock random(Dice dice, boolean drifts, long now) {
    long origin =
        dice.oneIn(3) ? Long.MAX_VALUE - now - dice.nextLong(3 * Time.SECOND) : dice.nextLong();
    long drift = dice.oneOf(-MOST_DRIFT, MOST_DRIFT, dice.between(-MOST_DRIFT, MOST_DRIFT));
    return new Clock(origin, drifts ? drift : 0);
  }

  long read(long time) {
    return origin + time + time * driftPpm / MILLION;
  }

  /** How much simulated time it takes this clock to advance by so much. */
  long timeFor(long nanos) {
    return nanos >= Time.HORIZON ? Time.NEVER : Math.max(nanos, 0) * MILLION / (MILLION + driftPpm);
  }
}
