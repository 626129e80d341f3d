package io.holdfast.faults;

import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Keys;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Redis is away. */
@LockTests
class OutageTest {
  private static final Duration TIMEOUT = ofMillis(500);
  private static final String QUICK = "timeout=" + TIMEOUT;

  @ParameterizedTest
  @EnumSource
  void everyCallIsUnavailableOnTimeAndWorksAgainAfterwards(Outage outage, Rig rig)
      throws Exception {
    Outage.Switch redis = outage.prepare(rig, QUICK);
    DistributedLock lock = rig.lock();
    lock.acquire(LONG).close();
    Duration wait = ofMillis(200);
    List<ThrowingCallable> calls =
        new ArrayList<>(
            List.of(
                lock::tryLock,
                () -> lock.tryAcquire(wait),
                lock::isLocked,
                lock::forceUnlock,
                () -> rig.here().list("", 1)));
    calls.add(
        () -> {
          throw failureOf(lock.acquireAsync(wait));
        });
    for (Kind kind : Kind.values()) {
      calls.add(() -> kind.of(rig.here(), kind.name()).tryLock(200, MILLISECONDS));
    }

    redis.begin();
    rig.inParallel(
        calls.size(),
        call -> {
          Stopwatch watch = Stopwatch.start();
          assertThatThrownBy(calls.get(call))
              .isInstanceOf(LockUnavailableException.class)
              .hasMessageContaining("127.0.0.1:" + redis.port());
          assertThat(watch.elapsed()).isLessThan(wait.plus(TIMEOUT).plus(SLACK));
        });
    redis.end();

    lock.acquire(LONG).close();
  }

  @Test
  void unavailableNamesTheLockTheAddressAndTheCauseButNoSecret(Rig rig) {
    Port nobody = rig.closeLater(Port.reserve());
    rig.allowWarnings("" + nobody.number());
    LockManager manager = rig.newManager("url=redis://app:s3cret@127.0.0.1:" + nobody.number());

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.lock(manager)::tryLock)
        .withMessageContainingAll(rig.name(), "127.0.0.1:" + nobody.number(), "refused")
        .satisfies(
            failure -> {
              assertThat(failure.lockName()).isEqualTo(rig.name());
              for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                assertThat(cause.toString()).doesNotContain("s3cret");
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aWaiterInTheQueueIsToldUnavailableAndNotBusy(Outage outage, Rig rig) throws Exception {
    Outage.Switch redis = outage.prepare(rig, QUICK);
    LockHandle holder = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(ofSeconds(2));
    rig.awaitWaiters(1);

    redis.begin();
    assertThat(failureOf(waiting)).isInstanceOf(LockUnavailableException.class);
    redis.end();

    holder.close();
  }

  /** The timeout is most of the lease here, so one unanswered renewal must not sit it out. */
  @ParameterizedTest
  @EnumSource
  void aHoldSurvivesForAThirdOfItsLease(Outage outage, Rig rig) throws Exception {
    Outage.Switch redis = outage.prepare(rig, "lease=6s");
    try (LockHandle handle = rig.lock().acquire(LONG)) {
      // The worst moment: just before a renewal.
      eventually().until(() -> handle.remaining().toMillis() < 4_300);

      redis.begin();
      throughout(ofSeconds(2), handle::ensureValid);
      redis.end();

      eventually().until(() -> handle.remaining().toMillis() > 4_300);
      rig.assertTaken();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anUntimedLockRidesOutAShortOutage(Outage outage, Rig rig) throws Exception {
    Outage.Switch redis = outage.prepare(rig, QUICK);
    DistributedLock lock = rig.lock();
    redis.begin();
    Task<?> caller =
        rig.start(
            () -> {
              lock.lock();
              lock.unlock();
            });

    throughout(TIMEOUT.multipliedBy(2), () -> assertThat(caller.isDone()).isFalse());
    redis.end();

    caller.get();
  }

  @ParameterizedTest
  @EnumSource
  void anUntimedLockGivesUpAfterOneLease(Outage outage, Rig rig) {
    Outage.Switch redis = outage.prepare(rig, QUICK, "lease=" + SHORT_LEASE);
    redis.begin();
    Stopwatch watch = Stopwatch.start();

    assertThatThrownBy(rig.lock()::lock).isInstanceOf(LockUnavailableException.class);

    assertThat(watch.elapsed()).isBetween(SHORT_LEASE, SHORT_LEASE.plus(TIMEOUT).plus(SLACK));
    redis.end();
  }

  @ParameterizedTest
  @EnumSource
  void unlockReturnsQuietlyAndTheReleaseIsRetried(Outage outage, Rig rig) throws Exception {
    Outage.Switch redis = outage.prepare(rig, QUICK);
    DistributedLock lock = rig.lock();
    lock.lock();
    redis.begin();
    Stopwatch watch = Stopwatch.start();

    assertThat(lock.currentHold().isValid()).isTrue();
    lock.unlock();

    assertThat(watch.elapsed()).isLessThan(TIMEOUT.plus(SLACK));
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    redis.end();
    rig.rival().acquire(LONG).close();
  }

  @ParameterizedTest
  @EnumSource
  void closingDoesNotWaitForRedis(Outage outage, Rig rig) {
    Outage.Switch redis = outage.prepare(rig, QUICK, "lease=3s");
    rig.allowWarnings("was lost: SHUTDOWN");
    rig.lock().lock();
    redis.begin();
    Stopwatch watch = Stopwatch.start();

    rig.here().close();

    assertThat(watch.elapsed()).isLessThan(TIMEOUT.multipliedBy(2).plus(SLACK));
    redis.end();
  }

  @Test
  void aStoppedServerIsUnavailableAndItsSuccessorWorks(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.allowWarnings("" + server.port());
    DistributedLock lock = rig.lock();
    lock.acquire(LONG).close();

    server.stop();
    assertThatThrownBy(() -> lock.tryLock(200, MILLISECONDS))
        .isInstanceOf(LockUnavailableException.class);
    server.restart();
    assertThat(lock.tryLock()).isTrue();
    lock.unlock();

    server.restart();
    assertThat(lock.tryLock()).as("one attempt, on a connection that went stale").isTrue();
    lock.unlock();
  }

  @Test
  void redlockDoesNotWaitForOneFrozenServer(Rig rig) throws Exception {
    List<RedisServer> servers = rig.ownRedlockServers(3);
    rig.allowWarnings("" + servers.get(0).port());
    rig.lock().acquire(LONG).close();
    servers.get(0).freeze();
    Stopwatch watch = Stopwatch.start();

    for (int round = 0; round < 10; round++) {
      LockHandle handle = rig.lock().acquire(ZERO);
      rig.assertTaken();
      handle.close();
    }

    assertThat(watch.elapsed()).as("less than one timeout for all").isLessThan(ofSeconds(5));
    servers.get(0).thaw();
  }

  @Test
  void redlockWithoutAMajorityIsUnavailableAndLeavesNothingOnTheRest(Rig rig) throws Exception {
    List<RedisServer> servers = rig.ownRedlockServers(3);
    servers.forEach(server -> rig.allowWarnings("" + server.port()));
    rig.configure(QUICK);
    rig.lock().acquire(LONG).close();
    servers.subList(0, 2).forEach(RedisServer::freeze);

    assertThatThrownBy(() -> rig.lock().tryLock(200, MILLISECONDS))
        .isInstanceOf(LockUnavailableException.class);

    eventually().until(() -> Keys.leftOn(servers.get(2).address(), rig.prefix()).isEmpty());
    servers.forEach(RedisServer::thaw);
    rig.rival().acquire(LONG).close();
  }
}
