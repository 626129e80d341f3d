package io.holdfast.contract;

import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockDeadlockException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;

/**
 * A circle through each kind of lock, on each store. The package {@code deadlocks} has the rest.
 */
@LockTests
class DeadlockTest {
  @Across(
      kinds = {PLAIN, FAIR, READ, WRITE, MULTI},
      sample = true)
  void theLastUntimedWaitToArriveIsRefusedAndTheOtherGoesOn(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    String other = rig.name() + "-other";
    DistributedLock first = rig.lock();
    DistributedLock second = rig.there().getLock(other);
    DistributedLock secondHere = rig.here().getLock(other);
    second.lock();
    Task<Void> survivor =
        rig.startNow(
            () -> {
              first.lock();
              secondHere.lock();
              secondHere.unlock();
              first.unlock();
            });
    eventually().until(() -> second.info().waiters() == 1);
    Thread.sleep(SLACK.toMillis() / 3); // Managers compare arrivals to within a round trip.

    assertThatExceptionOfType(LockDeadlockException.class)
        .isThrownBy(rig.rival()::lock)
        .satisfies(e -> assertThat(e.cycle()).containsExactly(rig.name(), other))
        .satisfies(e -> assertThat(e.lockName()).isEqualTo(rig.name()));

    assertThat(second.isHeldByCurrentThread()).isTrue();
    assertThat(survivor.isDone()).isFalse();
    second.unlock();
    survivor.get();
    assertThat(rig.awaitWarning("Deadlock")).contains("here", "there", other);
    assertThat(rig.warnings()).hasSize(1);
  }
}
