package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A limited number of holders. */
@LockTests
class SemaphoreTest {
  @Across(kinds = SEMAPHORE)
  void admitsExactlyItsPermitsAcrossNodes(Rig rig) throws Exception {
    DistributedLock here = rig.here().getSemaphore(rig.name(), 3);
    DistributedLock there = rig.there().getSemaphore(rig.name(), 3);
    here.lock();
    here.lock();
    LockHandle second = here.acquire(ZERO);
    LockHandle third = there.acquire(ZERO);

    assertThat(there.tryAcquire(ZERO)).isEmpty();
    assertThat(List.of(here.currentHold().token(), second.token(), third.token()))
        .doesNotHaveDuplicates();
    second.close();
    there.acquire(ZERO).close();

    third.close();
    here.unlock();
    here.unlock();
  }

  @Across(kinds = SEMAPHORE)
  void contendersNeverExceedThePermits(Rig rig) throws Exception {
    List<LockManager> managers = List.of(rig.here(), rig.there());
    AtomicInteger inside = new AtomicInteger();

    rig.inParallel(
        8,
        worker -> {
          DistributedLock semaphore = managers.get(worker % 2).getSemaphore(rig.name(), 3);
          for (int round = 0; round < 10; round++) {
            semaphore.lock();
            assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(3);
            LockSupport.parkNanos(1_000_000);
            inside.decrementAndGet();
            semaphore.unlock();
          }
        });
  }

  @Across(kinds = SEMAPHORE)
  void aNameHasOneKindAndCountAtATime(Rig rig) throws Exception {
    LockHandle permit = rig.here().getSemaphore(rig.name(), 3).acquire(LONG);
    for (LockManager manager : List.of(rig.here(), rig.there())) {
      for (Kind other : Kind.values()) {
        assertRefused(other.of(manager, rig.name()), rig);
      }
    }
    permit.close();

    for (Kind other : Kind.values()) {
      LockHandle held = other.of(rig.here(), rig.name()).acquire(ZERO);
      assertRefused(rig.here().getSemaphore(rig.name(), 3), rig);
      assertRefused(rig.there().getSemaphore(rig.name(), 3), rig);
      held.close();
    }
  }

  @Across(
      kinds = SEMAPHORE,
      stores = {MEMORY, STANDALONE})
  void theCountIsAnyPositiveNumber(Rig rig) throws Exception {
    assertThatIllegalArgumentException().isThrownBy(() -> rig.here().getSemaphore("s", 0));
    assertThatIllegalArgumentException().isThrownBy(() -> rig.here().getSemaphore("s", -1));
    DistributedLock vast = rig.here().getSemaphore("s", Integer.MAX_VALUE);
    List.of(vast.acquire(ZERO), vast.acquire(ZERO), vast.acquire(ZERO)).forEach(LockHandle::close);
  }

  private static void assertRefused(DistributedLock lock, Rig rig) {
    assertThatIllegalStateException()
        .isThrownBy(() -> lock.tryLock(LONG.toSeconds(), SECONDS))
        .withMessageContainingAll(rig.name(), "semaphore");
  }
}
