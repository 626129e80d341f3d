package io.holdfast.faults;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import redis.clients.jedis.Jedis;

/** Nothing grows with the number of names ever used. */
@LockTests
@Isolated
class GrowthTest {
  /** {@code -Dtests.names=1000000} gives Redis the full million, which takes minutes. */
  private static final int NAMES_ON_REDIS = Integer.getInteger("tests.names", 30_000);

  private static final int HASH_SLOTS = 16_384;
  private static final long NOISE_BYTES = 1_500_000;

  @Across(kinds = PLAIN, stores = MEMORY)
  void aMillionNamesLeaveNothingOnTheHeap(Rig rig) throws Exception {
    lockEachOnce(rig, "warm-up", 10_000, 1);
    long before = heapInUse();

    lockEachOnce(rig, "name", 1_000_000, 1);

    assertThat(heapInUse() - before).isLessThan(NOISE_BYTES);
  }

  @Test
  @Timeout(1_200)
  void namesOnRedisLeaveOneCounterForEachSlotAndNothingOnTheHeap(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    lockEachOnce(rig, "warm-up", 1_000, 32);
    long before = heapInUse();

    lockEachOnce(rig, "name", NAMES_ON_REDIS, 32);

    assertThat(heapInUse() - before).isLessThan(NOISE_BYTES);
    assertThat(server.call(Jedis::dbSize)).isLessThanOrEqualTo(HASH_SLOTS);
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void expiredHoldsThatNobodyUnlocksDoNotPileUp(Rig rig) {
    abandon(rig, "first", 15_000);
    long before = heapInUse();

    abandon(rig, "second", 30_000);

    // Hash tables keep the size of their busiest moment, but that is far less than a hold each.
    assertThat((heapInUse() - before) / 30_000).as("bytes for each hold").isLessThan(150);
  }

  private static void abandon(Rig rig, String stem, int names) {
    for (int n = 0; n < names; n++) {
      rig.here().getLock(stem + n).lock(20, MILLISECONDS);
    }
    // Its callback comes after all the others' losses.
    CompletableFuture<Void> last = new CompletableFuture<>();
    rig.lock().withLease(ofMillis(100)).acquireAsync(LONG).join().onLost(() -> last.complete(null));
    last.join();
    // The store forgets expired names only after as many operations as it has names.
    for (int n = 0; n < names; n++) {
      rig.lock().isLocked();
      rig.lock().isLocked();
    }
  }

  private static void lockEachOnce(Rig rig, String stem, int names, int threads) throws Exception {
    LockManager manager = rig.here();
    // In batches, each of which ends well before a task counts as stuck.
    for (int from = 0; from < names; from += 100_000) {
      AtomicInteger next = new AtomicInteger(from);
      int end = Math.min(names, from + 100_000);
      rig.inParallel(
          threads,
          worker -> {
            for (int n = next.getAndIncrement(); n < end; n = next.getAndIncrement()) {
              DistributedLock lock = manager.getLock(stem + n);
              lock.lock();
              lock.unlock();
            }
          });
    }
  }

  /** The serial collector removes all garbage only in every fourth full collection. */
  private static long heapInUse() {
    long least = Long.MAX_VALUE;
    for (int collection = 0; collection < 4; collection++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}
