package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells threads that compute from threads that are blocked. Their state alone does not, because a
 * thread that waits on a socket is runnable too. For one caller at a time.
 */
final class Workload {
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** This many busy threads still leave the watchdog and the connections their turn. */
  static final int MOST_COMPUTING = 4 * PROCESSORS;

  /** Threads that computed this recently may only have been paused, as by a garbage collection. */
  private static final long MEMORY_NANOS = MILLISECONDS.toNanos(100);

  private Map<Thread, Long> cpuTimes = Map.of();
  private long readAt = System.nanoTime();
  private long computedAt = readAt - MEMORY_NANOS;

  /** Whether many of the threads are runnable, and use a quarter of the processors or more. */
  boolean crowdsProcessors(Collection<Thread> threads) {
    List<Thread> runnable =
        threads.stream().filter(thread -> thread.getState() == Thread.State.RUNNABLE).toList();
    if (runnable.size() < MOST_COMPUTING) {
      cpuTimes = Map.of();
      return false;
    }
    Map<Thread, Long> before = cpuTimes;
    cpuTimes = new HashMap<>();
    long used = 0;
    for (Thread thread : runnable) {
      long time = cpuTime(thread);
      cpuTimes.put(thread, time);
      used += Math.max(0, time - before.getOrDefault(thread, time));
    }
    long now = System.nanoTime();
    if (used >= (now - readAt) / 4 * PROCESSORS) {
      computedAt = now;
    }
    readAt = now;
    return now - computedAt < MEMORY_NANOS;
  }

  /** A JVM that cannot measure it has its threads count as blocked. */
  private static long cpuTime(Thread thread) {
    try {
      return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
    } catch (RuntimeException | LinkageError unsupported) {
      return 0;
    }
  }
}
