package io.holdfast.bench;

import static io.holdfast.bench.Handles.release;
import static io.holdfast.bench.Report.count;
import static io.holdfast.bench.Report.figure;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Holds many locks for longer than their lease, and measures what that costs.
 *
 * <p>A lock is still held if its handle is valid and its key is in Redis. Heap is what a full
 * collection leaves, less the lower of that before and after the run. It includes the manager and
 * the names.
 */
final class HeldLocks {
  /** Past the default lease of 30 s, and long enough for three renewals of each lock. */
  private static final Duration HOLD = Duration.ofSeconds(32);

  private record Cost(
      int locks, long held, double millis, long heap, int threads, int connections, double cpu) {
    Cost above(long baseline) {
      return new Cost(locks, held, millis, heap - baseline, threads, connections, cpu);
    }
  }

  private HeldLocks() {}

  static void run(Servers servers, Report report) throws InterruptedException {
    warmUp(servers);
    Cost few = measure(servers, 10_000);
    Cost many = measure(servers, 100_000);
    new Growth<>(report, "held", List.of(few), List.of(many))
        .exact("Still held", Cost::held)
        .cost("Time to take, ms", Cost::millis)
        .cost("Redis ms a second", Cost::cpu)
        .cost("Heap, KB", cost -> cost.heap() / 1e3)
        .exact("Threads", Cost::threads)
        .exact("Connections", Cost::connections);
    report.target(
        "100,000 locks stay renewed", count(many.held()) + " held", many.held() == many.locks());
    double each = (double) many.heap() / many.locks();
    report.target("A held lock takes under 1 KB of heap", figure(each) + " bytes", each < 1_000);
    report.target(
        "Ten times the locks take no more threads or connections",
        "%+d threads, %+d connections"
            .formatted(many.threads() - few.threads(), many.connections() - few.connections()),
        many.threads() <= few.threads() && many.connections() <= few.connections());
    report.target(
        "Keeping 100,000 locks takes Redis at most 66 ms a second",
        figure(many.cpu()) + " ms",
        many.cpu() <= 66);
  }

  /** In a frame of its own, or its manager would linger and count in the heap's baseline. */
  private static void warmUp(Servers servers) {
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      release(take(manager, 50_000));
    }
  }

  private static Cost measure(Servers servers, int locks) throws InterruptedException {
    System.out.println("  holding " + count(locks) + " locks for " + HOLD.toSeconds() + " s");
    long heapBefore = Heap.liveBytes();
    Cost gross = hold(servers, locks);
    // What earlier rows left may go while the locks are held, which would hide their growth.
    return gross.above(Math.min(heapBefore, Heap.liveBytes()));
  }

  private static Cost hold(Servers servers, int locks) throws InterruptedException {
    Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
    double connectionsBefore = servers.statistic("connected_clients");
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      long began = System.nanoTime();
      List<LockHandle> handles = take(manager, locks);
      double millis = (System.nanoTime() - began) / 1e6;

      double cpuBefore = servers.cpuSeconds(Network.DIRECT);
      Thread.sleep(HOLD.toMillis());
      double cpu = (servers.cpuSeconds(Network.DIRECT) - cpuBefore) * 1e3 / HOLD.toSeconds();

      Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
      threads.removeAll(threadsBefore);
      int connections = (int) (servers.statistic("connected_clients") - connectionsBefore);
      long heap = Heap.liveBytes();
      long inRedis = servers.countKeys("holdfast:held:*");
      long held = Math.min(inRedis, handles.stream().filter(LockHandle::isValid).count());
      release(handles);
      return new Cost(locks, held, millis, heap, threads.size(), connections, cpu);
    }
  }

  private static List<LockHandle> take(LockManager manager, int locks) {
    return Handles.take(locks, i -> manager.getLock("held:" + i));
  }
}
