package io.holdfast;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.PLAIN;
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
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockTesting.Outage;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.LogLines;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/**
 * An outage on {@code memory:}. The tests that also run on Redis have its connections refused
 * there, so that both are held to the same behaviour.
 */
@LockTests
class LockTestingTest {
  private static final Duration TIMEOUT = ofMillis(500);

  /** Returns what begins an outage for the rig's own manager. */
  private static Supplier<Outage> outages(Rig rig) {
    rig.configure("timeout=" + TIMEOUT);
    rig.allowOutageWarnings();
    rig.allowWarnings("has stopped answering");
    if (rig.store() == MEMORY) {
      return () -> LockTesting.outage(rig.here());
    }
    rig.ownServer();
    Relay relay = rig.relayHere();
    rig.allowWarnings("" + relay.port());
    return () -> {
      relay.refuse();
      return relay::heal;
    };
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void everyCallIsUnavailableAndWorksAgainAfterwards(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    DistributedLock lock = rig.lock();
    DefaultLockManager manager = (DefaultLockManager) rig.here();
    List<ThrowingCallable> calls =
        List.of(
            lock::tryLock,
            () -> lock.tryAcquire(ZERO),
            () -> lock.acquire(ZERO),
            lock::isLocked,
            lock::info,
            lock::forceUnlock,
            () -> manager.list("", 1));

    try (Outage outage = outages.get()) {
      for (ThrowingCallable call : calls) {
        assertThatThrownBy(call)
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageContaining(manager.address());
      }
      assertThat(failureOf(lock.acquireAsync(ZERO))).isInstanceOf(LockUnavailableException.class);
      assertThat(failureOf(manager.ping())).isNotNull();
      rig.assertFree();
    }

    lock.acquire(LONG).close();
    manager.ping().get(20, SECONDS);
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aTimedCallOfEveryKindTriesForItsWholeWait(Rig rig) {
    Duration wait = ofMillis(200);
    try (Outage outage = outages(rig).get()) {
      for (Kind kind : Kind.values()) {
        DistributedLock lock = kind.of(rig.here(), kind.name());
        Stopwatch watch = Stopwatch.start();

        assertThatThrownBy(() -> lock.tryLock(wait.toMillis(), MILLISECONDS))
            .isInstanceOf(LockUnavailableException.class);

        assertThat(watch.elapsed()).isBetween(wait, wait.plus(TIMEOUT).plus(SLACK));
      }
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void anUntimedLockGivesUpAfterOneLease(Rig rig) {
    rig.useShortLease();
    try (Outage outage = outages(rig).get()) {
      Stopwatch watch = Stopwatch.start();

      assertThatThrownBy(rig.lock()::lock).isInstanceOf(LockUnavailableException.class);

      assertThat(watch.elapsed()).isBetween(SHORT_LEASE, SHORT_LEASE.plus(TIMEOUT).plus(SLACK));
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aWaiterInTheQueueIsToldUnavailableAndNotBusy(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    try (LockHandle holder = rig.rival().acquire(LONG)) {
      CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(ofSeconds(2));
      rig.awaitWaiters(1);

      try (Outage outage = outages.get()) {
        assertThat(failureOf(waiting)).isInstanceOf(LockUnavailableException.class);
      }
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aHoldIsLostWhenItsLeaseRunsOut(Rig rig) throws Exception {
    rig.useShortLease();
    Supplier<Outage> outages = outages(rig);
    LockHandle held = rig.lock().acquire(LONG);

    try (Outage outage = outages.get()) {
      held.ensureValid();
      try (LockHandle successor = rig.rival().acquire(LONG)) {
        assertThat(held.isValid()).isFalse();
      }
      assertThatExceptionOfType(LockLostException.class)
          .isThrownBy(held::close)
          .extracting(LockLostException::reason)
          .isEqualTo(LockLost.Reason.UNREACHABLE);
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aHoldOutlastsAShortOutage(Rig rig) throws Exception {
    rig.configure("lease=6s");
    Supplier<Outage> outages = outages(rig);
    try (LockHandle held = rig.lock().acquire(LONG)) {
      try (Outage outage = outages.get()) {
        eventually().until(() -> held.remaining().toMillis() < 3_500);
      }

      eventually().until(() -> held.remaining().toMillis() > 4_000);
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void unlockReturnsQuietlyAndTheReleaseIsRetried(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    DistributedLock lock = rig.lock();
    lock.lock();

    try (Outage outage = outages.get()) {
      assertThat(lock.tryLock()).as("re-entry").isTrue();
      lock.unlock();
      Stopwatch watch = Stopwatch.start();
      lock.unlock();
      assertThat(watch.elapsed()).isLessThan(TIMEOUT.plus(SLACK));
      rig.assertTaken();
    }

    rig.rival().acquire(LONG).close();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aHandOffArrivesOnlyAfterTheOutage(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    LockHandle holder = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(1);

    try (Outage outage = outages.get()) {
      holder.close();
      throughout(ofMillis(500), () -> assertThat(waiting).isNotDone());
    }

    waiting.get(20, SECONDS).close();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aForcedUnlockIsNoticedOnlyAfterTheOutage(Rig rig) throws Exception {
    rig.configure("lease=6s");
    Supplier<Outage> outages = outages(rig);
    LockHandle held = rig.lock().acquire(LONG);

    try (Outage outage = outages.get()) {
      rig.forceUnlock();
      throughout(ofMillis(300), held::ensureValid);
    }

    eventually().until(() -> !held.isValid());
    assertThatExceptionOfType(LockLostException.class)
        .isThrownBy(held::close)
        .extracting(LockLostException::reason)
        .isEqualTo(LockLost.Reason.REMOVED);
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void closingTheManagerWakesItsWaitersAndLeavesItsLocksToExpire(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    rig.allowWarnings("was lost: SHUTDOWN", "left to expire");
    LockHandle held = rig.lock().acquire(LONG);

    try (Outage outage = outages.get()) {
      CompletableFuture<LockHandle> waiting = rig.here().getLock("other").acquireAsync(LONG);
      Stopwatch watch = Stopwatch.start();
      rig.here().close();
      assertThat(watch.elapsed()).isLessThan(TIMEOUT.multipliedBy(2).plus(SLACK));
      assertThat(failureOf(waiting)).isInstanceOf(LockUnavailableException.class);

      assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);
      rig.assertTaken();
    }

    assertThatThrownBy(rig.lock()::tryLock).hasMessageContaining("closed");
    rig.forceUnlock();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aHolderThatOutlastsBothTheManagerAndTheOutageStillReleases(Rig rig) throws Exception {
    Supplier<Outage> outages = outages(rig);
    rig.allowWarnings("was lost: SHUTDOWN", "left to expire");
    LockHandle held = rig.lock().acquire(LONG);
    try (Outage outage = outages.get()) {
      rig.here().close();
    }
    rig.assertTaken();

    assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);

    rig.assertFree();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void overlappingOutagesEndWithTheLastAndASecondCloseDoesNothing(Rig rig) {
    Supplier<Outage> outages = outages(rig);
    Outage first = outages.get();
    Outage second = outages.get();

    first.close();
    first.close();
    assertThatThrownBy(rig.lock()::isLocked).hasMessageContaining("LockTesting.outage");
    second.close();
    assertThat(rig.lock().isLocked()).isFalse();

    second.close();
    try (Outage third = outages.get()) {
      assertThatThrownBy(rig.lock()::isLocked).isInstanceOf(LockUnavailableException.class);
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void theStoreIsStillSharedWithAManagerThatIsCreatedMeanwhile(Rig rig) throws Exception {
    try (Outage outage = outages(rig).get()) {
      rig.newManager().close();
      rig.assertFree();
    }

    try (LockHandle held = rig.lock().acquire(ZERO)) {
      rig.assertTaken();
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void anOutageIsTwoLinesInTheLog(Rig rig) {
    Supplier<Outage> outages = outages(rig);
    LogLines log = rig.closeLater(new LogLines(((DefaultLockManager) rig.here()).address()));

    try (Outage outage = outages.get()) {
      assertThatThrownBy(rig.lock()::tryLock).isInstanceOf(LockUnavailableException.class);
      assertThatThrownBy(rig.lock()::tryLock).isInstanceOf(LockUnavailableException.class);
      eventually().until(() -> !log.lines.isEmpty());
    }

    eventually().until(() -> log.lines.size() > 1);
    assertThat(log.lines)
        .satisfiesExactly(
            line -> assertThat(line).matches("WARNING .* has stopped answering.*"),
            line -> assertThat(line).matches("INFO .* answers again after .*; 2 calls failed"));
  }

  @Test
  void aManagerOnRedisIsRefusedAndGoesOnWorking(Rig rig) throws Exception {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LockTesting.outage(rig.here()))
        .withMessageContainingAll("memory:", rig.servers().get(0).toString());

    rig.lock().acquire(LONG).close();
  }

  @Test
  void aMockIsRefused(Rig rig) {
    LockManager answersNull = mock(LockManager.class, (proxy, method, arguments) -> null);
    LockManager answersWithMocks =
        mock(
            LockManager.class,
            (proxy, method, arguments) -> mock(DistributedLock.class, (p, m, a) -> null));
    LockManager stub =
        mock(
            LockManager.class,
            (proxy, method, arguments) -> {
              throw new UnsupportedOperationException();
            });

    for (LockManager manager : new LockManager[] {answersNull, answersWithMocks, stub, null}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> LockTesting.outage(manager))
          .withMessageContaining("mock");
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aWrapperIsSeenThrough(Rig rig) {
    rig.allowWarnings("has stopped answering");
    LockManager real = rig.here();
    LockManager wrapper =
        mock(LockManager.class, (proxy, method, arguments) -> method.invoke(real, arguments));

    try (Outage outage = LockTesting.outage(wrapper)) {
      assertThatThrownBy(rig.lock()::isLocked).isInstanceOf(LockUnavailableException.class);
    }
  }

  private static <T> T mock(Class<T> type, InvocationHandler answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
  }
}
