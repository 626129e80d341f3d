package io.holdfast.faults;

import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Callers that go away: interrupted, cancelled, or dead. */
@LockTests
class InterruptTest {
  @Across(stores = STANDALONE)
  void anInterruptThatCrossesTheGrantGivesTheLockOrFreesIt(Rig rig) throws Exception {
    Trap grant = holdTheGrant(rig);
    DistributedLock lock = rig.lock();
    Task<?> caller = rig.start(() -> lockAndUnlockUnlessInterrupted(lock));
    grant.awaitSprung();

    caller.interrupt();
    grant.deliver();

    caller.get();
    rig.assertFree();
  }

  @Across(stores = STANDALONE)
  void aCancelThatCrossesTheGrantFreesTheLock(Rig rig) throws Exception {
    Trap grant = holdTheGrant(rig);
    CompletableFuture<LockHandle> acquiring = rig.lock().acquireAsync(LONG);
    grant.awaitSprung();

    assertThat(acquiring.cancel(true)).isTrue();
    grant.deliver();

    rig.rival().acquire(LONG).close();
  }

  /** From the greeting on a new connection to the release. */
  @Across(
      kinds = {PLAIN, FAIR, MULTI},
      stores = STANDALONE)
  void anInterruptAtAnyStepLeavesNothingHeld(Rig rig) throws Exception {
    Trap trap;
    int step = 0;
    do {
      AtomicInteger untilHeld = new AtomicInteger(++step);
      Trap held = rig.relayHere().holdNextReply(request -> untilHeld.decrementAndGet() == 0);
      DistributedLock lock = rig.lock();
      Task<?> caller = rig.start(() -> lockAndUnlockUnlessInterrupted(lock));
      // The request may be on another connection, and be answered only after the caller is done.
      eventually().until(() -> held.isSprung() || (caller.isDone() && untilHeld.get() > 0));
      trap = held.isSprung() ? held : null;

      if (trap != null) {
        caller.interrupt();
        trap.deliver();
      }

      caller.get();
      rig.assertFree();
    } while (trap != null);
    assertThat(step).isGreaterThan(2);
  }

  @Across(sample = true)
  void aStormOfInterruptsAndCancelsBreaksNothing(Rig rig) throws Exception {
    List<DistributedLock> locks = List.of(rig.lock(), rig.rival());
    AtomicBoolean calm = new AtomicBoolean();
    List<Task<Void>> workers = new ArrayList<>();
    for (int n = 0; n < 4; n++) {
      DistributedLock lock = locks.get(n % 2);
      workers.add(
          rig.start(
              () -> {
                while (!calm.get()) {
                  lockAndUnlockUnlessInterrupted(lock);
                  LockSupport.parkNanos(1_000_000);
                }
              }));
    }

    Random random = new Random(6);
    for (int round = 0; round < 100; round++) {
      CompletableFuture<LockHandle> acquiring = locks.get(round % 2).acquireAsync(LONG);
      workers.get(random.nextInt(4)).interrupt();
      LockSupport.parkNanos(random.nextInt(2_000_000));
      if (!acquiring.cancel(false)) {
        acquiring.join().close();
      }
    }
    calm.set(true);

    for (Task<?> worker : workers) {
      worker.get();
    }
    rig.rival().acquire(LONG).close();
  }

  @Across(sample = true)
  void aThreadThatEndsWithoutUnlockingLosesItsLockToTheWaiters(Rig rig) throws Exception {
    rig.useShortLease();
    rig.allowWarnings("was lost: EXPIRED");
    Task<?> forgetful = rig.start(rig.lock()::lock);
    forgetful.get();

    var local = rig.rival(rig.here()).acquireAsync(LONG).thenAccept(LockHandle::close);
    var remote = rig.rival().acquireAsync(LONG).thenAccept(LockHandle::close);

    resultOf(CompletableFuture.allOf(local, remote));
    assertThat(rig.awaitWarning("without unlocking"))
        .contains(rig.name(), forgetful.thread().getName());
  }

  private static Trap holdTheGrant(Rig rig) throws InterruptedException {
    Relay relay = rig.relayHere();
    rig.here().getLock("warm-up").acquire(LONG).close();
    return relay.holdNextReply(Relay.script(rig.name()));
  }

  private static void lockAndUnlockUnlessInterrupted(DistributedLock lock) {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      assertThat(lock.isHeldByCurrentThread()).isFalse();
      return;
    }
    lock.unlock();
  }
}
