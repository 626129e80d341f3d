package io.holdfast.it.redisson;

import static io.holdfast.it.redisson.BothLibraries.PATIENCE;
import static io.holdfast.it.redisson.BothLibraries.assertEnds;
import static io.holdfast.it.redisson.BothLibraries.eventually;
import static io.holdfast.it.redisson.BothLibraries.passThrough;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ShardedSubscriptionMode;

class ClusterTest {
  @Test
  void aRedissonWithShardedChannelsOffIsWokenToo() throws Exception {
    Config config = Site.CLUSTER.redissonConfig();
    config.useClusterServers().setShardedSubscriptionMode(ShardedSubscriptionMode.OFF);
    RedissonClient redisson = Redisson.create(config);
    try (LockManager locks = Site.CLUSTER.holdfast(Site.INTEROP);
        Loops ours = Loops.hogging(locks.getFairLock("classic"), 3)) {
      ours.awaitMore(3);
      assertEnds(passThrough(redisson.getLock("classic")));
    } finally {
      Site.close(redisson);
    }
  }

  @Test
  void aHoldIsReleasedInAHalfMovedSlotAndItsWaiterIsServedAfterTheMove() throws Exception {
    try (LockManager one = Site.CLUSTER.holdfast(Site.TOKENS);
        LockManager two = Site.CLUSTER.holdfast(Site.TOKENS)) {
      LockHandle held = one.getLock("moving").acquire(PATIENCE);
      CompletableFuture<Void> waiter = passThrough(two.getLock("moving"));
      eventually(() -> one.getLock("moving").info().waiters() == 1);

      RedisCluster.Move move = beginToMove("moving");
      held.close();
      assertThat(one.getLock("moving").isLocked()).isFalse();
      move.finish();

      assertEnds(waiter);
    }
  }

  @Test
  void aMultiLockFixesItsLeaseInAHalfMovedSlot() throws Exception {
    Duration lease = Duration.ofMinutes(5);
    try (LockManager locks = Site.CLUSTER.holdfast(Site.INTEROP)) {
      HalfTakenMultiLock multi = new HalfTakenMultiLock(locks, "first", lease);

      RedisCluster.Move move = beginToMove("first");
      multi.freeSecondMember();

      try (LockHandle held = multi.hold.join()) {
        assertThat(held.remaining()).isGreaterThan(lease.dividedBy(2));
      } finally {
        move.finish();
      }
    }
  }

  private static RedisCluster.Move beginToMove(String key) {
    RedisCluster cluster = Site.cluster();
    RedisServer source = Site.CLUSTER.serverOf(key);
    RedisServer target = cluster.nodes().stream().filter(n -> !n.equals(source)).findAny().get();
    return cluster.beginMove(RedisCluster.slot(key), target);
  }
}
