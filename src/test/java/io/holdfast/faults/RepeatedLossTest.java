package io.holdfast.faults;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockLost.Reason;
import io.holdfast.testing.Across;
import io.holdfast.testing.Backend;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;

/** Nested {@code lock()} calls whose holds are each lost. */
@LockTests
class RepeatedLossTest {
  @Across(stores = Backend.MEMORY)
  void eachUnlockReportsItsOwnLoss(Rig rig) {
    DistributedLock lock = rig.lock();
    for (int depth = 0; depth < 3; depth++) {
      lock.lock();
      lose(rig, lock);
    }
    lock.lock();

    lock.unlock();
    for (int depth = 0; depth < 3; depth++) {
      assertLost(lock::unlock, Reason.REMOVED);
    }
    assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(lock::unlock);
  }

  @Across(stores = Backend.MEMORY)
  void aLostHoldThatWasReenteredReportsAtItsLastUnlock(Rig rig) {
    DistributedLock lock = rig.lock();
    lock.lock();
    lose(rig, lock);
    lock.lock();
    lock.lock();
    lose(rig, lock);

    lock.unlock();
    assertLost(lock::unlock, Reason.REMOVED);
    assertLost(lock::unlock, Reason.REMOVED);
  }

  private static void lose(Rig rig, DistributedLock lock) {
    rig.forceUnlock();
    eventually().until(() -> !lock.isHeldByCurrentThread());
  }
}
