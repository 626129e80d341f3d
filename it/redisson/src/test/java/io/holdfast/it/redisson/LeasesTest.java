package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.DistributedLock;
import io.holdfast.Leadership;
import io.holdfast.LockHandle;
import io.holdfast.Reservation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RLock;

/** Extended leases, reservations and leaders keep Redisson out, and wake it when they end. */
@SuppressWarnings("LockNotBeforeTry") // Each test has a name of its own to leave locked.
class LeasesTest extends BothLibraries {
  private static final Duration SHORT = Duration.ofSeconds(1);
  private static final Duration LONG = Duration.ofMinutes(5);

  @Test
  void anExtendedLeaseExcludesPastItsFirstEndAndItsReleaseWakes() throws Exception {
    LockHandle held = locks.getLock(name).withLease(SHORT).acquire(PATIENCE);
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    held.extend(LONG);
    assertWaitsOutAShortLease(waiter);

    held.close();

    assertEnds(waiter);
  }

  @Test
  void anExtendedReservationExcludesPastItsFirstEndAndCancellingWakes() throws Exception {
    String key = locks.getLock(name).tryReserve("alice", SHORT).orElseThrow().key();
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    assertThat(otherLocks.getLock(name).extendReservation(key, LONG)).isPresent();
    assertWaitsOutAShortLease(waiter);

    assertThat(otherLocks.getLock(name).cancelReservation(key)).isTrue();

    assertEnds(waiter);
  }

  @ParameterizedTest
  @EnumSource(names = "MULTI", mode = EnumSource.Mode.EXCLUDE)
  void aReservationAndRedissonExcludeEachOther(Kind kind) throws Exception {
    RLock theirs = kind.of(redisson, name);
    DistributedLock ours = kind.of(locks, name);
    theirs.lock();
    assertThat(ours.tryReserve("alice", LONG)).isEmpty();
    theirs.unlock();

    Reservation reservation = ours.tryReserve("alice", LONG).orElseThrow();
    assertThat(theirs.tryLock()).isFalse();
    CompletableFuture<Void> waiter = passThrough(theirs);
    if (kind != Kind.SPIN) {
      awaitSleepingRedisson();
    }
    assertThat(waiter).isNotDone();

    assertThat(kind.of(otherLocks, name).cancelReservation(reservation.key())).isTrue();

    assertEnds(waiter);
  }

  @Test
  void anExpiredReservationLetsRedissonInAndLeavesItsHoldAlone() throws Exception {
    DistributedLock ours = locks.getLock(name);
    String key = ours.tryReserve("alice", Duration.ofMillis(300)).orElseThrow().key();
    RLock theirs = redisson.getLock(name);
    theirs.lock();

    assertThat(ours.extendReservation(key, LONG)).isEmpty();
    assertThat(ours.cancelReservation(key)).isFalse();

    assertThat(theirs.isHeldByCurrentThread()).isTrue();
    assertThat(theirs.remainTimeToLive()).isLessThan(LONG.dividedBy(2).toMillis());
    theirs.unlock();
  }

  @Test
  void aLeaderWaitsForRedissonAndThenExcludesItUntilItStepsDown() throws Exception {
    RLock theirs = redisson.getLock(name);
    theirs.lock();
    CompletableFuture<Void> waiter;
    try (Leadership election = locks.lead(name, LONG, hold -> new CountDownLatch(1).await())) {
      eventually(() -> otherLocks.getLock(name).info().waiters() == 1);
      assertThat(election.isLeader()).isFalse();
      theirs.unlock();
      eventually(election::isLeader);
      // The candidate's own subscription must not pass for Redisson's.
      eventually(() -> channels().isEmpty());

      assertThat(theirs.tryLock()).isFalse();
      waiter = passThrough(theirs);
      awaitSleepingRedisson();
      assertThat(waiter).isNotDone();
    }
    assertEnds(waiter);
  }

  private void assertWaitsOutAShortLease(CompletableFuture<Void> waiter) {
    awaitSleepingRedisson();
    await().atMost(PATIENCE).during(SHORT.plusMillis(200)).until(() -> !waiter.isDone());
  }
}
