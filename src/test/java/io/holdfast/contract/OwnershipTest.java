package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;

/** Who has a hold, who may enter it again, and who may end it. */
@LockTests
class OwnershipTest {
  @Across
  void aThreadKeepsOthersOutUntilItsLastUnlock(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock();
    long token = rig.token(lock.currentHold());
    assertThat(lock.tryLock()).isTrue();
    assertThat(rig.lock().tryLock(0, SECONDS)).isTrue();
    lock.lockInterruptibly();

    for (int count = 4; count > 0; count--) {
      assertThat(lock.getHoldCount()).isEqualTo(count);
      assertThat(lock.isHeldByCurrentThread()).isTrue();
      assertThat(rig.token(lock.currentHold())).isEqualTo(token);
      rig.assertTaken();
      lock.unlock();
    }

    assertThat(lock.getHoldCount()).isZero();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    rig.assertFree();
  }

  @Across
  void anotherThreadOfTheSameManagerHasNoPartInAHold(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock();

    rig.start(
            () -> {
              assertThat(lock.isHeldByCurrentThread()).isFalse();
              assertThat(lock.getHoldCount()).isZero();
              assertThat(rig.rival(rig.here()).tryLock()).isFalse();
              assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
              assertThatThrownBy(lock::currentHold)
                  .isInstanceOf(IllegalMonitorStateException.class);
            })
        .get();

    rig.assertTaken();
    lock.unlock();
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Across
  void aHandleBelongsToNoThreadAndAnyMayCloseIt(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle handle = rig.call(() -> lock.acquire(LONG)).get();

    assertThat(handle.names()).containsExactlyElementsOf(rig.kind().names(rig.name()));
    assertThat(handle.isValid()).isTrue();
    handle.ensureValid();
    rig.assertTaken();
    handle.close();

    assertThat(handle.isValid()).isFalse();
    assertThat(handle.remaining()).isZero();
    assertThatThrownBy(handle::ensureValid).isInstanceOf(LockLostException.class);
    rig.assertFree();
  }

  @Across(sample = true)
  void aHandleIsNotReentrant(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    DistributedLock again = rig.rival(rig.here());

    LockHandle handle = lock.acquire(LONG);
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(again.tryAcquire(ZERO)).isEmpty();
    assertThat(again.tryLock()).isFalse();
    handle.close();

    lock.lock();
    assertThat(again.tryAcquire(ZERO)).isEmpty();
    lock.unlock();
  }

  @Across(sample = true)
  void aSecondCloseLeavesTheNextHolderAlone(Rig rig) throws Exception {
    LockHandle first = rig.lock().tryAcquire(LONG).orElseThrow();
    first.close();

    try (LockHandle second = rig.lock().acquire(LONG)) {
      first.close();
      resultOf(first.closeAsync().toCompletableFuture());
      rig.assertTaken();
      assertThat(second.isValid()).isTrue();
    }
  }

  @Across(sample = true)
  void aThreadsHoldCanBeReadFromOtherThreads(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock();
    Hold hold = lock.currentHold();

    assertThat(rig.call(() -> rig.token(hold)).get()).isEqualTo(rig.token(hold));
    assertThat(rig.call(hold::isValid).get()).isTrue();
    assertThat(rig.call(hold::remaining).get()).isBetween(ofSeconds(1), ofSeconds(30));
    lock.unlock();
    assertThat(rig.call(hold::isValid).get()).isFalse();
  }

  @Across(sample = true)
  void anInterruptedThreadStillReleasesAndKeepsItsFlag(Rig rig) {
    DistributedLock lock = rig.lock();
    lock.lock();

    Thread.currentThread().interrupt();
    lock.unlock();

    assertThat(Thread.interrupted()).isTrue();
    rig.assertFree();
  }

  @Across(stores = MEMORY)
  void hasNoConditions(Rig rig) {
    assertThatThrownBy(rig.lock()::newCondition).isInstanceOf(UnsupportedOperationException.class);
  }
}
