package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Futures.failureOf;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo.Holder;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What closing a manager does to its waiters and holders. */
@LockTests
class ShutdownTest {
  private static final String LOST = "was lost: SHUTDOWN";

  @Across
  void waitersAreWokenAndLeaveTheQueue(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = rig.rival().acquire(LONG);
    Task<?> blocked = rig.start(lock::lock);
    rig.awaitWaiters(1);
    CompletableFuture<LockHandle> async = lock.acquireAsync(LONG);

    rig.here().close();

    assertThat(blocked.failure()).isInstanceOf(LockUnavailableException.class);
    assertThat(failureOf(async)).isInstanceOf(LockUnavailableException.class);
    assertThat(rig.rival().info().waiters()).isZero();
    holder.close();
    rig.assertFree();
  }

  @Across(sample = true)
  void aClosedManagerRefusesEverything(Rig rig) {
    LockManager manager = rig.here();
    DistributedLock lock = rig.lock();
    assertThat(manager.isClosed()).isFalse();

    manager.close();
    manager.close();

    assertThat(manager.isClosed()).isTrue();
    List<ThrowingCallable> calls =
        List.of(
            lock::lock,
            lock::tryLock,
            () -> lock.tryAcquire(LONG),
            lock::isLocked,
            lock::info,
            lock::forceUnlock,
            () -> manager.list("", 1));
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("closed");
    }
    assertThat(failureOf(lock.acquireAsync(LONG))).isInstanceOf(LockUnavailableException.class);
  }

  @Across(sample = true)
  void theClosingThreadsHoldIsReleasedWithNoWait(Rig rig) {
    rig.configure("shutdown.grace=1h");
    rig.allowWarnings(LOST);
    rig.lock().lock();

    rig.here().close();

    rig.assertFree();
  }

  @Across(sample = true)
  void aDeadThreadsHoldIsReleasedWithNoWait(Rig rig) throws Exception {
    rig.configure("shutdown.grace=1h");
    rig.allowWarnings(LOST);
    rig.startDedicated(rig.lock()::lock).get();

    rig.here().close();

    rig.assertFree();
  }

  @Across(sample = true)
  void aHolderIsRenewedThroughTheGraceAndReleasesAsItFinishes(Rig rig) throws Exception {
    rig.useShortLease();
    rig.configure("shutdown.grace=1h");
    DistributedLock lock = rig.lock();
    lock.lock();
    Task<?> closing = rig.start(rig.here()::close);
    eventually().until(rig.here()::isClosed);

    throughout(SHORT_LEASE.plusMillis(300), lock.currentHold()::ensureValid);
    assertThat(closing.isDone()).isFalse();
    rig.assertTaken();
    lock.unlock();

    rig.assertFree();
    closing.get();
  }

  @Across(sample = true)
  void aHoldThatOutlastsTheGraceIsLostButNotFreedUnderItsOwner(Rig rig) throws Exception {
    rig.configure("shutdown.grace=100ms");
    rig.allowWarnings(LOST);
    DistributedLock lock = rig.lock();
    lock.lock();
    Hold hold = lock.currentHold();

    rig.start(rig.here()::close).get();

    assertLost(hold::ensureValid, Reason.SHUTDOWN);
    assertThat(rig.awaitWarning("left to expire")).contains(rig.name());
    for (String name : hold.names()) {
      assertThat(rig.there().getLock(name).info().holders())
          .extracting(Holder::node)
          .contains("here");
    }
    assertLost(lock::unlock, Reason.SHUTDOWN);
    rig.assertFree();
  }

  @Across(sample = true)
  void anOpenHandleIsLeftToExpire(Rig rig) throws Exception {
    rig.useShortLease();
    rig.allowWarnings(LOST, "left to expire");
    Stopwatch asked = Stopwatch.start();
    LockHandle handle = rig.lock().acquire(LONG);

    rig.here().close();

    assertThat(handle.isValid()).isFalse();
    rig.rival().acquire(LONG).close();
    assertThat(asked.elapsed()).isGreaterThan(SHORT_LEASE.minusMillis(10));
  }

  @Across(sample = true)
  void anOwnerThatLetsGoFromOnLostFreesTheLockWithoutAWarning(Rig rig) throws Exception {
    rig.allowWarnings(LOST);
    LockHandle handle = rig.lock().acquire(LONG);
    CompletableFuture<Throwable> closed = new CompletableFuture<>();
    handle.onLost(() -> closed.complete(catchThrowable(handle::close)));

    rig.here().close();

    assertThat(closed.getNow(null)).isInstanceOf(LockLostException.class);
    rig.assertFree();
  }

  @Across(sample = true)
  void releaseAllFreesWhatIsStillHeld(Rig rig) throws Exception {
    rig.allowWarnings(LOST);
    LockManager manager = rig.newManager("shutdown.release-all=true");
    LockHandle handle = rig.lock(manager).acquire(LONG);

    manager.close();

    rig.assertFree();
    assertLost(handle::close, Reason.SHUTDOWN);
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void allHoldersShareOneGrace(Rig rig) throws Exception {
    rig.allowWarnings(LOST);
    LockManager manager = rig.newManager("shutdown.grace=500ms", "shutdown.release-all=true");
    for (int i = 0; i < 20; i++) {
      manager.getLock(rig.name() + i).acquire(LONG);
    }
    Stopwatch watch = Stopwatch.start();

    manager.close();

    assertThat(watch.elapsed()).isBetween(ofMillis(500), ofSeconds(5));
  }

  @Across(
      kinds = {PLAIN, FAIR, MULTI},
      sample = true)
  void closingUnderTrafficLeavesNothingHeldAndNobodyWaiting(Rig rig) throws Exception {
    rig.configure("shutdown.grace=1h");
    DistributedLock lock = rig.lock();
    CountDownLatch running = new CountDownLatch(20);

    rig.inParallel(
        5,
        worker -> {
          if (worker == 0) {
            running.await();
            rig.here().close();
            return;
          }
          assertThatThrownBy(
                  () -> {
                    while (true) {
                      (worker % 2 == 0 ? lock.acquire(LONG) : resultOf(lock.acquireAsync(LONG)))
                          .close();
                      running.countDown();
                    }
                  })
              .hasMessageContaining("the lock manager is closed");
        });

    rig.assertFree();
  }
}
