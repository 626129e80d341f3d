package io.holdfast.bench;

import static io.holdfast.bench.Report.figure;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Holds many locks for longer than their lease, and measures what that costs. */
final class HeldLocks {
  /** Past the default lease of 30 s, and long enough for three renewals of each lock. */
  private static final Duration HOLD = Duration.ofSeconds(32);

  private static final int BATCH = 500;

  private record Cost(
      int locks, long held, double millis, long heap, int threads, int connections, double cpu) {
    Cost above(long baseline) {
      return new Cost(locks, held, millis, heap - baseline, threads, connections, cpu);
    }
  }

  private HeldLocks() {}

  static void run(Servers servers, Report report) throws InterruptedException {
    warmUp(servers);
    Cost few = measure(servers, report, 10_000);
    Cost many = measure(servers, report, 100_000);
    report.target(
        "100,000 locks stay renewed", count(many.held()) + " held", many.held() == many.locks());
    double each = (double) many.heap() / many.locks();
    report.target("A held lock takes under 1 KB of heap", figure(each) + " bytes", each < 1_000);
    report.target(
        "Ten times the locks take no more threads or connections",
        "%+d threads, %+d connections"
            .formatted(many.threads() - few.threads(), many.connections() - few.connections()),
        many.threads() <= few.threads() && many.connections() <= few.connections());
    report.linear("locks", "time to take", few.millis(), many.millis());
    report.linear("locks", "heap", (double) few.heap(), (double) many.heap());
    report.linear("locks", "Redis CPU", few.cpu(), many.cpu());
  }

  /** In a frame of its own, or its manager would linger and count in the heap's baseline. */
  private static void warmUp(Servers servers) {
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      release(take(manager, 50_000));
    }
  }

  private static Cost measure(Servers servers, Report report, int locks)
      throws InterruptedException {
    System.out.println("  holding " + count(locks) + " locks for " + HOLD.toSeconds() + " s");
    long heapBefore = Heap.liveBytes();
    Cost gross = hold(servers, locks);
    // What earlier rows left may go while the locks are held, which would hide their growth.
    Cost cost = gross.above(Math.min(heapBefore, Heap.liveBytes()));
    report.add(
        Report.Table.HELD,
        count(locks),
        count(cost.held()),
        figure(cost.millis()),
        figure((double) cost.heap() / locks),
        cost.threads(),
        cost.connections(),
        figure(cost.cpu()));
    return cost;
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
    List<LockHandle> handles = new ArrayList<>(locks);
    while (handles.size() < locks) {
      IntStream.range(handles.size(), handles.size() + BATCH)
          .mapToObj(i -> manager.getLock("held:" + i).acquireAsync(Duration.ofSeconds(30)))
          .toList()
          .forEach(pending -> handles.add(pending.join()));
    }
    return handles;
  }

  private static void release(List<LockHandle> handles) {
    for (int from = 0; from < handles.size(); from += BATCH) {
      handles.subList(from, from + BATCH).stream()
          // A lost hold fails here too, and has been counted already.
          .map(handle -> handle.closeAsync().toCompletableFuture().exceptionally(lost -> null))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  /** Exact, since a rounded count could hide a lost lock. */
  private static String count(long n) {
    return String.format(Locale.ROOT, "%,d", n);
  }
}
