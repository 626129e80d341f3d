package io.holdfast.bench;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Measures what asynchronous waiters cost while nothing happens, each on a name of its own.
 *
 * <p>Another manager holds every name on a fixed lease, so that no renewal is counted. A manager
 * refreshes its places in the Redis queues every second, so the measurement lasts a whole number of
 * seconds. Client CPU is that of the JVM's Java threads, without the collector and the compiler.
 * Redis CPU includes the little that an idle Redis uses.
 */
final class IdleWaiters {
  private static final String PREFIX = "idle:";
  private static final Duration LONG = Duration.ofHours(24);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** The milliseconds of CPU are for each second of waiting. */
  record Cost(double redisMillis, double clientMillis, double heapKilobytes) {}

  private IdleWaiters() {}

  static void run(Options options, Servers servers, Report report) throws Exception {
    long millis = options.roundLength().toMillis() * options.rounds();
    Duration length = Duration.ofSeconds((millis + 999) / 1_000);
    measure(servers, 5_000, Duration.ofSeconds(2)); // Warm-up.
    Cost few = measure(servers, 1_000, length);
    Cost many = measure(servers, 10_000, length);
    new Growth<>(report, "idle", List.of(few), List.of(many))
        .cost("Redis ms a second", Cost::redisMillis)
        .cost("Client ms a second", Cost::clientMillis)
        .cost("Heap, KB", Cost::heapKilobytes);
  }

  static Cost measure(Servers servers, int waiters, Duration length) throws Exception {
    String url = servers.address(Network.DIRECT).url();
    try (LockManager holder = LockManager.create(url);
        LockManager waiter = LockManager.create(url)) {
      List<LockHandle> holds =
          Handles.take(waiters, i -> holder.getLock(PREFIX + i).withLease(LONG));
      long heapBefore = Heap.liveBytes();
      CompletableFuture<?>[] served = new CompletableFuture<?>[waiters];
      Arrays.setAll(
          served,
          i -> waiter.getLock(PREFIX + i).acquireAsync(LONG).thenCompose(LockHandle::closeAsync));
      awaitQueued(holder, waiters, PATIENCE);
      long heap = Heap.liveBytes() - heapBefore;
      Thread.sleep(Math.min(1_000, length.toMillis())); // For what the collection held up.

      double redisBefore = servers.cpuSeconds(Network.DIRECT);
      Map<Long, Long> clientBefore = cpuNanosByThread();
      long began = System.nanoTime();
      Thread.sleep(length.toMillis());
      double seconds = (System.nanoTime() - began) / 1e9;
      long client =
          cpuNanosByThread().entrySet().stream()
              .mapToLong(now -> now.getValue() - clientBefore.getOrDefault(now.getKey(), 0L))
              .sum();
      double redis = servers.cpuSeconds(Network.DIRECT) - redisBefore;

      awaitQueued(holder, waiters, Duration.ZERO); // Waiters that dropped out would be cheap.
      Handles.release(holds);
      CompletableFuture.allOf(served).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      return new Cost(redis * 1e3 / seconds, client / 1e6 / seconds, heap / 1e3);
    }
  }

  /** Asks the manager that holds the names, since it counts only the waiters that are in Redis. */
  static void awaitQueued(LockManager holder, int waiters, Duration patience)
      throws InterruptedException {
    long began = System.nanoTime();
    while (true) {
      long queued = holder.list(PREFIX, waiters).stream().filter(l -> l.waiters() > 0).count();
      if (queued == waiters) {
        return;
      }
      if (System.nanoTime() - began >= patience.toNanos()) {
        throw new IllegalStateException(
            "Only %d of %d waiters are queued in Redis".formatted(queued, waiters));
      }
      Thread.sleep(50);
    }
  }

  /** Leaves out the thread that measures. */
  private static Map<Long, Long> cpuNanosByThread() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<Long, Long> nanos = new HashMap<>();
    for (long id : threads.getAllThreadIds()) {
      long used = threads.getThreadCpuTime(id); // Negative if the thread has just ended.
      if (used >= 0 && id != Thread.currentThread().getId()) {
        nanos.put(id, used);
      }
    }
    return nanos;
  }
}
