package io.holdfast.contract;

import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.REDLOCK_5;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.testing.Across;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** First come, first served. */
@LockTests
class FairLockTest {
  private final List<Integer> served = new CopyOnWriteArrayList<>();

  @Across(kinds = FAIR)
  void waitersOnSeveralNodesAreServedInOrderOfArrival(Rig rig) throws Exception {
    LockHandle holder = rig.lock().acquire(LONG);
    List<Task<?>> waiters = queue(rig, 8);

    holder.close();

    awaitAll(waiters);
    assertThat(served).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
  }

  @Across(kinds = FAIR)
  void waitersThatLeaveDoNotDisturbTheRest(Rig rig) throws Exception {
    LockHandle holder = rig.lock().acquire(LONG);
    List<Task<?>> waiters = queue(rig, 6);
    for (int leaver : List.of(5, 3, 0)) {
      Task<?> waiter = waiters.remove(leaver);
      waiter.interrupt();
      assertThat(waiter.failure()).isInstanceOf(InterruptedException.class);
    }

    holder.close();

    awaitAll(waiters);
    assertThat(served).containsExactly(1, 2, 4);
  }

  @Across(kinds = FAIR)
  void theReleasingThreadCannotJumpTheQueue(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock();
    CompletableFuture<LockHandle> waiting = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    lock.unlock();

    assertThat(lock.tryLock()).isFalse();
    resultOf(waiting).close();
  }

  @Across(kinds = FAIR)
  void aForcedUnlockKeepsTheQueue(Rig rig) throws Exception {
    LockHandle stuck = rig.lock().acquire(LONG);
    List<Task<?>> waiters = queue(rig, 4);

    rig.forceUnlock();

    awaitAll(waiters);
    assertThat(served).containsExactly(0, 1, 2, 3);
    assertLost(stuck::close, Reason.REMOVED);
  }

  @Test
  void aWaiterThatFallsSilentRejoinsAtTheBack(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=500ms");
    rig.allowOutageWarnings();
    DistributedLock there = rig.there().getFairLock(rig.name());
    LockHandle holder = there.acquire(LONG);
    Task<?> silent = join(rig, rig.here().getFairLock(rig.name()), 0);
    Task<?> steady = join(rig, there, 1);

    relay.refuse();
    rig.awaitWaiters(1);
    relay.heal();
    rig.awaitWaiters(2);
    holder.close();

    awaitAll(List.of(silent, steady));
    assertThat(served).containsExactly(1, 0);
  }

  @Across(
      kinds = PLAIN,
      stores = {REDLOCK_3, REDLOCK_5})
  void redlockRefusesFairLocksAndSemaphores(Rig rig) {
    for (Kind kind : List.of(FAIR, SEMAPHORE)) {
      assertThatThrownBy(() -> kind.of(rig.here(), rig.name()))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("redlock");
    }
  }

  /** Two from here, one from there, and so on; every fourth with a fixed lease. */
  private List<Task<?>> queue(Rig rig, int count) {
    List<Task<?>> waiters = new ArrayList<>();
    for (int place = 0; place < count; place++) {
      DistributedLock lock = place % 3 == 2 ? rig.rival() : rig.lock();
      waiters.add(join(rig, place % 4 == 1 ? lock.withLease(LONG) : lock, place));
    }
    return waiters;
  }

  private Task<?> join(Rig rig, DistributedLock lock, int place) {
    Task<?> waiter =
        rig.startNow(
            () -> {
              lock.lockInterruptibly();
              served.add(place);
              lock.unlock();
            });
    rig.awaitWaiters(place + 1);
    return waiter;
  }

  private static void awaitAll(List<Task<?>> waiters) throws Exception {
    for (Task<?> waiter : waiters) {
      waiter.get();
    }
  }
}
