package io.holdfast.bench;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Queues many asynchronous waiters behind one fair lock, and then serves them all. Each releases as
 * soon as it is served. Memory is read while all of them wait, and that pause is not timed.
 */
final class FairWaiters {
  private static final Duration WAIT = Duration.ofMinutes(2);

  private record Cost(double millis, double heap, double redis) {}

  private FairWaiters() {}

  static void run(Options options, Servers servers, Report report) throws Exception {
    List<Cost> few = new ArrayList<>();
    List<Cost> many = new ArrayList<>();
    measure(servers, 10_000); // Warm-up.
    for (int round = 0; round < options.rounds(); round++) {
      few.add(measure(servers, 1_000));
      many.add(measure(servers, 10_000));
    }
    new Growth<>(report, "waiters", few, many)
        .cost("Time, ms", Cost::millis)
        .cost("Heap, KB", Cost::heap)
        .cost("Redis memory, KB", Cost::redis);
  }

  private static Cost measure(Servers servers, int waiters) throws Exception {
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      DistributedLock lock = manager.getFairLock("waiters");
      LockHandle blocker = lock.acquire(WAIT);
      long heapBefore = Heap.liveBytes();

      long began = System.nanoTime();
      CompletableFuture<?>[] served = new CompletableFuture<?>[waiters];
      for (int i = 0; i < waiters; i++) {
        served[i] = lock.acquireAsync(WAIT).thenCompose(LockHandle::closeAsync);
      }
      while (lock.info().waiters() < waiters) {
        if (System.nanoTime() - began > WAIT.toNanos()) {
          throw new IllegalStateException("The waiters never all queued: " + lock.info());
        }
        Thread.sleep(2);
      }
      long queueing = System.nanoTime() - began;

      long heap = Heap.liveBytes() - heapBefore;
      long redis = servers.bytesOf("holdfast:waiters");

      began = System.nanoTime();
      blocker.close();
      CompletableFuture.allOf(served).get(WAIT.toSeconds(), TimeUnit.SECONDS);
      return new Cost((queueing + System.nanoTime() - began) / 1e6, heap / 1e3, redis / 1e3);
    }
  }
}
