package io.holdfast.bench;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Measures one uncontended lock and unlock of a multi-lock of 100 names, and of 1,000, which is the
 * most that it may have. The two sizes take turns, for half a round each.
 */
final class MultiLockSize {
  private record Cost(double millis, double redisMillis) {}

  private MultiLockSize() {}

  static void run(Options options, Servers servers, Report report) {
    Duration length = options.roundLength().dividedBy(2);
    List<Cost> few = new ArrayList<>();
    List<Cost> many = new ArrayList<>();
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      DistributedLock small = multiLock(manager, 100);
      DistributedLock large = multiLock(manager, 1_000);
      measure(servers, small, options.warmUp().dividedBy(12)); // Warm-up.
      measure(servers, large, options.warmUp().dividedBy(12));
      for (int round = 0; round < options.rounds(); round++) {
        few.add(measure(servers, small, length));
        many.add(measure(servers, large, length));
      }
    }
    new Growth<>(report, "members", few, many)
        .cost("Time, ms", Cost::millis)
        .cost("Redis ms", Cost::redisMillis);
  }

  private static DistributedLock multiLock(LockManager manager, int members) {
    return manager.getMultiLock(IntStream.range(0, members).mapToObj(i -> "members:" + i).toList());
  }

  private static Cost measure(Servers servers, DistributedLock lock, Duration length) {
    double cpuBefore = servers.cpuSeconds(Network.DIRECT);
    long began = System.nanoTime();
    int pairs = 0;
    do {
      lock.lock();
      try {
        pairs++;
      } finally {
        lock.unlock();
      }
    } while (System.nanoTime() - began < length.toNanos());
    double millis = (System.nanoTime() - began) / 1e6;
    double cpu = servers.cpuSeconds(Network.DIRECT) - cpuBefore;
    return new Cost(millis / pairs, cpu * 1e3 / pairs);
  }
}
