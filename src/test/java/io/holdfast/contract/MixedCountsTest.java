package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.Futures;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A semaphore whose count changes while it is in use. */
@LockTests
class MixedCountsTest {
  private static final String MIXED = "semaphore.mixed-counts=true";

  @Across(kinds = SEMAPHORE)
  void eachCallerIsAdmittedInTurnWhileThereAreFewerHoldersThanItsOwnCount(Rig rig)
      throws Exception {
    rig.configure(MIXED);
    DistributedLock two = rig.here().getSemaphore(rig.name(), 2);
    DistributedLock four = rig.there().getSemaphore(rig.name(), 4);
    LockHandle first = two.acquire(ZERO);
    LockHandle second = four.acquire(ZERO);
    assertThat(two.tryAcquire(ZERO)).isEmpty();
    LockHandle third = four.acquire(ZERO);

    CompletableFuture<LockHandle> small = two.acquireAsync(LONG);
    rig.awaitWaiters(1);
    CompletableFuture<LockHandle> large = four.acquireAsync(LONG);
    rig.awaitWaiters(2);
    first.close();
    assertThat(four.info().waiters()).isEqualTo(2);
    second.close();

    List.of(Futures.join(small), Futures.join(large), third).forEach(LockHandle::close);
  }

  @Across(
      kinds = SEMAPHORE,
      stores = {MEMORY, STANDALONE})
  void aCountOfOneAndOtherKindsNeverMix(Rig rig) throws Exception {
    rig.configure(MIXED);
    DistributedLock three = rig.here().getSemaphore(rig.name(), 3);

    for (DistributedLock other :
        List.of(rig.there().getSemaphore(rig.name(), 1), READ.of(rig.there(), rig.name()))) {
      LockHandle permit = three.acquire(ZERO);
      assertThatIllegalStateException()
          .isThrownBy(other::tryLock)
          .withMessageNotContaining("mixed-counts");
      permit.close();
      LockHandle held = other.acquire(ZERO);
      assertThatIllegalStateException().isThrownBy(three::tryLock);
      held.close();
    }
  }

  @Across(
      kinds = SEMAPHORE,
      stores = {MEMORY, STANDALONE})
  void withoutTheSettingTheRefusalNamesIt(Rig rig) throws Exception {
    LockHandle permit = rig.newManager(MIXED).getSemaphore(rig.name(), 3).acquire(ZERO);

    assertThatIllegalStateException()
        .isThrownBy(rig.here().getSemaphore(rig.name(), 2)::tryLock)
        .withMessageContainingAll("3 permits", "2 permits", "holdfast.semaphore.mixed-counts=true");
    permit.close();
  }

  @Across(kinds = SEMAPHORE, stores = MEMORY)
  void aThreadReentersAndUnlocksWithAnyCount(Rig rig) throws Exception {
    rig.configure(MIXED);
    DistributedLock before = rig.here().getSemaphore(rig.name(), 2);
    DistributedLock after = rig.here().getSemaphore(rig.name(), 5);

    before.lock();
    after.lock();

    assertThat(after.info().holders()).hasSize(1);
    after.unlock();
    after.unlock();
    assertThat(after.isLocked()).isFalse();
  }

  @Across(kinds = SEMAPHORE, stores = MEMORY)
  void aMultiLockWithBothCountsKeepsToTheSmaller(Rig rig) throws Exception {
    rig.configure(MIXED);
    DistributedLock five = rig.here().getSemaphore(rig.name(), 5);
    DistributedLock both = rig.here().getMultiLock(five, rig.here().getSemaphore(rig.name(), 2));
    List<LockHandle> held = List.of(five.acquire(ZERO), both.acquire(ZERO));

    assertThat(both.tryAcquire(ZERO)).isEmpty();
    held.forEach(LockHandle::close);
  }
}
