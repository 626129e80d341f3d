package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.engine.state.Timing;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Keeps a warning about many locks at once from flooding the log. The first few locks get a line
 * each. The rest are counted, and the counts are logged at growing intervals until no more come.
 */
final class RepeatedWarnings {
  private static final int MOST_NAMED = 5;
  private static final long FIRST_INTERVAL = 1_000 * Timing.MILLI;
  private static final long LONGEST_INTERVAL = 30_000 * Timing.MILLI;

  private final Log log;
  private final Timers timers;

  // The monitor guards these.
  private final Map<String, Integer> counts = new TreeMap<>();
  private int named;

  RepeatedWarnings(Log log, Timers timers) {
    this.log = log;
    this.timers = timers;
  }

  /** {@code summary} is what the line says without its details, as in "was lost: EXPIRED". */
  synchronized void warn(String summary, Supplier<String> line) {
    if (named == 0) {
      summarizeAfter(FIRST_INTERVAL);
    }
    if (named < MOST_NAMED) {
      named++;
      log.log(Level.WARNING, line.get());
    } else {
      counts.merge(summary, 1, Integer::sum);
    }
  }

  /** Logs the counts so far. */
  synchronized void flush() {
    counts.forEach(
        (summary, count) ->
            log.log(
                Level.WARNING,
                (count == 1 ? "One more lock " : "Each of " + count + " more locks ") + summary));
    counts.clear();
  }

  private void summarizeAfter(long interval) {
    timers.after(interval, () -> summarize(interval));
  }

  private synchronized void summarize(long interval) {
    if (counts.isEmpty()) {
      named = 0;
    } else {
      flush();
      summarizeAfter(Math.min(2 * interval, LONGEST_INTERVAL));
    }
  }
}
