package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;

@SuppressWarnings("LockNotBeforeTry") // Each test has a name of its own to leave locked.
class ExclusionTest extends BothLibraries {
  @ParameterizedTest
  @EnumSource
  void holdfastWaitsUntilRedissonReleases(Kind kind) throws Exception {
    RLock theirs = kind.of(redisson, name);
    DistributedLock ours = kind.of(locks, name);
    theirs.lock();
    assertThat(ours.tryLock()).isFalse();
    CompletableFuture<Void> waiter = passThrough(ours);
    eventually(() -> otherLocks.getLock(name).info().waiters() == 1);
    assertThat(waiter).isNotDone();

    theirs.unlock();

    assertEnds(waiter);
  }

  @ParameterizedTest
  @EnumSource
  void redissonWaitsUntilHoldfastReleasesAndWakesIt(Kind kind) throws Exception {
    RLock theirs = kind.of(redisson, name);
    DistributedLock ours = kind.of(locks, name);
    ours.lock();
    assertThat(theirs.tryLock()).isFalse();
    CompletableFuture<Void> waiter = passThrough(theirs);
    if (kind != Kind.SPIN) {
      awaitSleepingRedisson();
    }
    assertThat(waiter).isNotDone();

    ours.unlock();

    assertEnds(waiter);
  }

  @Test
  void fairWaitersKeepTheirOrderBehindRedissonAndLeaveNothing() throws Exception {
    RLock theirs = redisson.getFairLock(name);
    theirs.lock();
    List<Integer> served = new CopyOnWriteArrayList<>();
    List<CompletableFuture<Void>> waiters = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      int place = i;
      DistributedLock lock = (i % 2 == 0 ? locks : otherLocks).getFairLock(name);
      waiters.add(
          lock.acquireAsync(PATIENCE)
              .thenAccept(
                  handle -> {
                    served.add(place);
                    handle.close();
                  }));
      eventually(() -> lock.info().waiters() == place + 1);
    }

    theirs.unlock();

    assertEnds(CompletableFuture.allOf(waiters.toArray(CompletableFuture<?>[]::new)));
    assertThat(served).containsExactly(0, 1, 2, 3, 4, 5);
    RedisServer server = site.serverOf(name);
    // Redisson 3 leaves the latch of a fair unlock to expire.
    eventually(
        () ->
            server.call(redis -> redis.keys("*" + name + "*")).stream()
                .allMatch(key -> key.startsWith("redisson_unlock_latch:")));
    eventually(() -> channels().isEmpty());
  }

  @Test
  void aWaiterThatGivesUpBehindRedissonIsNotServedLater() throws Exception {
    RLock theirs = redisson.getLock(name);
    theirs.lock();
    assertThat(locks.getLock(name).tryAcquire(Duration.ofMillis(50))).isEmpty();
    theirs.unlock();

    assertThat(otherLocks.getLock(name).tryAcquire(Duration.ZERO))
        .hasValueSatisfying(LockHandle::close);
  }

  @Test
  void aDowngradeGoesAheadOfAWaitingRedissonWriter() throws Exception {
    var catalog = locks.getReadWriteLock(name);
    catalog.writeLock().lock();
    CompletableFuture<Void> writer = passThrough(redisson.getReadWriteLock(name).writeLock());
    awaitSleepingRedisson();

    assertThat(catalog.readLock().tryLock()).isTrue();
    catalog.writeLock().unlock();
    assertThat(redisson.getReadWriteLock(name).writeLock().tryLock()).isFalse();
    catalog.readLock().unlock();

    assertEnds(writer);
  }

  @Test
  void aRedissonWaiterGetsInWhenAMultiLocksFixedLeaseRunsOut() throws Exception {
    HalfTakenMultiLock multi = new HalfTakenMultiLock(locks, name, Duration.ofSeconds(1));
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    awaitSleepingRedisson();

    multi.freeSecondMember();

    assertEnds(multi.hold);
    assertEnds(waiter);
  }

  @Test
  void forceUnlockFreesOurHoldForRedissonButLeavesRedissons() throws Exception {
    LockHandle stuck = locks.getLock(name).acquire(PATIENCE);
    RLock theirs = redisson.getLock(name);
    CompletableFuture<Void> waiter = passThrough(theirs);
    awaitSleepingRedisson();
    assertThat(otherLocks.getLock(name).forceUnlock()).isTrue();
    assertEnds(waiter);
    eventually(() -> !stuck.isValid());

    theirs.lock();
    assertThat(locks.getLock(name).isLocked()).isTrue();
    assertThat(locks.getLock(name).forceUnlock()).isFalse();
    theirs.unlock();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{tag}", "x{a}y", "a{b", "a{}b", "a}b", "ü * [", "redisson_holdfast:"})
  void anyNameExcludesWhereRedissonCanUseItAndWorksWhereItCannot(String start) throws Exception {
    String odd = start + name;
    try (LockManager fenced = site.holdfast(Site.TOKENS)) {
      LockHandle ours = fenced.getLock(odd).acquire(PATIENCE);
      assertThat(redisson.getLock(odd).tryLock()).isFalse();
      boolean scattered = site == Site.CLUSTER && start.startsWith("a");
      CompletableFuture<Void> waiter =
          passThrough(scattered ? locks.getLock(odd) : redisson.getLock(odd));
      if (!scattered) {
        awaitSleepingRedisson();
      }
      ours.close();
      assertEnds(waiter);
    }
  }

  @Test
  void aPrefixStandsForRedissonsNameMapper() throws Exception {
    Map<String, String> settings =
        Map.of("holdfast.redisson.interop", "true", "holdfast.prefix", "shop:");
    try (LockManager prefixed = site.holdfast(settings)) {
      LockHandle ours = prefixed.getLock(name).acquire(PATIENCE);
      CompletableFuture<Void> waiter = passThrough(redisson.getLock("shop:" + name));
      awaitSleepingRedisson();
      ours.close();
      assertEnds(waiter);
    }
  }

  @Test
  void semaphoresAreRefused() {
    assertThatThrownBy(() -> locks.getSemaphore(name, 3))
        .hasMessageContaining("holdfast.redisson.interop");
  }
}
