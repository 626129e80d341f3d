package io.holdfast.contract;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.SENTINEL;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.testing.Across;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import redis.clients.jedis.HostAndPort;

/** A hold that ends before its owner releases it. */
@LockTests
class LossTest {
  @Across(sample = true)
  void aRemovedHoldIsReportedEverywhereAndSparesItsSuccessor(Rig rig) throws Exception {
    rig.useShortLease();
    DistributedLock lock = rig.lock();
    lock.lock();
    lock.lock();
    Hold hold = lock.currentHold();
    AtomicInteger callbacks = new AtomicInteger();
    hold.onLost(callbacks::incrementAndGet);

    rig.forceUnlock();
    try (LockHandle successor = rig.rival().acquire(LONG)) {
      eventually().until(() -> callbacks.get() > 0);

      assertThat(hold.isValid()).isFalse();
      assertThat(hold.remaining()).isZero();
      assertThat(lock.isHeldByCurrentThread()).isFalse();
      assertLost(hold::ensureValid, Reason.REMOVED);
      lock.unlock();
      assertLost(lock::unlock, Reason.REMOVED);
      assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
      assertThat(lock.tryLock()).isFalse();
      assertThat(successor.isValid()).isTrue();
    }
    assertThat(callbacks).hasValue(1);
  }

  @Across
  void theFirstCloseOfARemovedHandleThrows(Rig rig) throws Exception {
    LockHandle handle = rig.lock().acquire(LONG);
    rig.forceUnlock();

    assertThatExceptionOfType(LockLostException.class)
        .isThrownBy(handle::close)
        .withMessageContaining(rig.name())
        .satisfies(lost -> assertThat(lost.lockName()).isIn(handle.names()));
    handle.close();
    rig.assertFree();
  }

  @Across(
      stores = {STANDALONE, SENTINEL, CLUSTER, REDLOCK_3},
      kinds = {PLAIN, FAIR, READ, MULTI},
      sample = true)
  void aDeletedKeyIsNoticedByTheNextRenewalAndNotPutBack(Rig rig) throws Exception {
    rig.configure("lease=3s");
    rig.allowWarnings("was lost: REMOVED");
    LockHandle handle = rig.lock().acquire(LONG);
    String key = rig.prefix() + rig.name();
    // On Redlock the grant may still be on its way to the last server.
    for (HostAndPort server : rig.servers()) {
      if (rig.store().isRedlock()) {
        eventually().until(() -> Keys.call(server, redis -> redis.exists(key)));
      }
      Keys.call(server, redis -> redis.keys(key).stream().map(redis::del).toList());
    }

    eventually().until(() -> !handle.isValid());

    // Had it gone unnoticed until the lease ran out, the reason would be another.
    assertLost(handle::ensureValid, Reason.REMOVED);
    eventually().until(() -> !rig.lock().isLocked());
    assertThat(handle.isValid()).isFalse();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void inMemoryAForcedUnlockIsNoticedAtOnce(Rig rig) throws Exception {
    LockHandle handle = rig.lock().acquire(LONG);
    rig.forceUnlock();
    assertThat(handle.isValid()).isFalse();
  }

  @Across(sample = true)
  void anOwnerThatSkipsTheUnlockStartsANewHold(Rig rig) throws Exception {
    rig.useShortLease();
    DistributedLock lock = rig.lock();
    lock.lock();
    lock.lock();
    Hold lost = lock.currentHold();
    rig.forceUnlock();
    eventually().until(() -> !lock.isHeldByCurrentThread());

    lock.lock();

    assertThat(lock.getHoldCount()).isOne();
    assertThat(rig.token(lock.currentHold())).isNotEqualTo(rig.token(lost));
    assertThat(lost.isValid()).isFalse();
    rig.assertTaken();
    lock.unlock();
    rig.assertFree();
  }

  @Across(sample = true)
  void aLostHoldKeepsNoLocalWaiterOut(Rig rig) throws Exception {
    rig.useShortLease();
    rig.lock().lock();
    CompletableFuture<LockHandle> waiting = rig.rival(rig.here()).acquireAsync(LONG);

    rig.forceUnlock();

    resultOf(waiting).close();
    assertLost(rig.lock()::unlock, Reason.REMOVED);
  }

  @Across(stores = MEMORY)
  void aCallbackRunsAtOnceAfterALossAndNeverAfterARelease(Rig rig) throws Exception {
    AtomicInteger calls = new AtomicInteger();
    LockHandle released = rig.lock().withLease(ofMinutes(1)).acquire(LONG);
    released.onLost(() -> calls.addAndGet(100));
    released.close();
    released.onLost(() -> calls.addAndGet(100));
    LockHandle lost = rig.lock().acquire(LONG);
    rig.forceUnlock();

    lost.onLost(calls::incrementAndGet);

    assertThat(calls).hasValue(1);
    rig.here().close();
    assertThat(calls).hasValue(1);
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void callbacksThatBlockOrThrowDelayNeitherRenewalNorEachOther(Rig rig) throws Exception {
    rig.useShortLease();
    Semaphore gate = new Semaphore(0);
    AtomicInteger started = new AtomicInteger();
    LockHandle doomed = rig.lock().acquire(LONG);
    doomed.onLost(
        () -> {
          throw new IllegalStateException("a bug in " + rig.name());
        });
    for (int i = 0; i < 10; i++) {
      doomed.onLost(
          () -> {
            started.incrementAndGet();
            gate.acquireUninterruptibly();
          });
    }

    try (LockHandle bystander = rig.here().getLock("bystander").acquire(LONG)) {
      rig.forceUnlock();
      eventually().until(() -> started.get() == 10);
      throughout(SHORT_LEASE.plusMillis(300), bystander::ensureValid);
    } finally {
      gate.release(10);
    }
    rig.allowWarnings("a bug in");
  }
}
