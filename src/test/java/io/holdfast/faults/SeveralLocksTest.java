package io.holdfast.faults;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Where multi-locks go wrong. */
@LockTests
class SeveralLocksTest {
  @Across(kinds = MULTI)
  void oppositeOrdersDoNotDeadlock(Rig rig) throws Exception {
    List<DistributedLock> locks =
        List.of(rig.here().getMultiLock("x", "y"), rig.there().getMultiLock("y", "x"));
    AtomicInteger inside = new AtomicInteger();

    rig.inParallel(
        4,
        worker -> {
          for (int round = 0; round < 10; round++) {
            LockHandle handle = locks.get(worker % 2).acquire(LONG);
            assertThat(inside.incrementAndGet()).isOne();
            inside.decrementAndGet();
            handle.close();
          }
        });
  }

  @Test
  void oppositeOrdersAcrossTwoServersDoNotDeadlock(Rig rig) throws Exception {
    String second = "url=" + rig.closeLater(RedisServer.start()).url();
    DistributedLock a1 = rig.newManager().getLock("x");
    DistributedLock a2 = rig.newManager(second).getLock("x");
    DistributedLock b2 = rig.newManager(second).getLock("x");
    DistributedLock b1 = rig.newManager().getLock("x");
    List<DistributedLock> locks =
        List.of(rig.here().getMultiLock(a1, a2), rig.there().getMultiLock(b2, b1));

    rig.inParallel(
        2,
        worker -> {
          for (int round = 0; round < 50; round++) {
            locks.get(worker).acquire(LONG).close();
          }
        });
  }

  @Across(kinds = MULTI)
  void anInterruptBetweenMembersFreesThoseAlreadyTaken(Rig rig) throws Exception {
    DistributedLock x = rig.there().getLock("x");
    LockHandle y = rig.there().getLock("y").acquire(LONG);
    Task<?> caller = rig.start(rig.here().getMultiLock("y", "x")::lockInterruptibly);
    eventually().until(x::isLocked);

    caller.interrupt();

    assertThat(caller.failure()).isInstanceOf(InterruptedException.class);
    x.acquire(ZERO).close();
    y.close();
  }

  @Across(
      kinds = MULTI,
      stores = {MEMORY, STANDALONE})
  void aMemberLostWhileTheRestAreGatheredIsTakenAgain(Rig rig) throws Exception {
    rig.allowWarnings("was lost: REMOVED");
    rig.useShortLease();
    DistributedLock x = rig.there().getLock(rig.name());
    LockHandle y = rig.there().getLock(rig.name() + "+").acquire(LONG);
    CompletableFuture<LockHandle> acquiring = rig.lock().acquireAsync(LONG);
    eventually().until(x::forceUnlock);
    rig.awaitWarning("was lost");

    y.close();

    try (LockHandle handle = resultOf(acquiring)) {
      assertThat(handle.isValid()).isTrue();
      assertThat(x.tryLock()).isFalse();
    }
  }
}
