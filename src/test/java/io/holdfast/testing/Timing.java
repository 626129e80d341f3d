package io.holdfast.testing;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Times that still work on a busy machine, and waiting for conditions. */
public final class Timing {
  /** A wait that only a failing test sits out. It is shorter than the default lease. */
  public static final Duration LONG = ofSeconds(20);

  /** A lease that a test can outlast, and whose renewal survives a stall of almost a second. */
  public static final Duration SHORT_LEASE = ofMillis(1_500);

  /** How late a thread may be scheduled. */
  public static final Duration SLACK = ofMillis(1_500);

  private Timing() {}

  /** Polls on the calling thread, since a condition may concern that thread's holds. */
  public static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(ZERO)
        .pollInterval(ofMillis(10))
        .atMost(LONG);
  }

  /** Makes the same assertions again and again, for this long. */
  public static void throughout(Duration time, Runnable assertions) throws InterruptedException {
    Stopwatch watch = Stopwatch.start();
    while (watch.elapsed().compareTo(time) < 0) {
      assertions.run();
      Thread.sleep(Math.min(100, time.toMillis() / 4));
    }
    assertions.run();
  }
}
