package io.holdfast.faults;

import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Backend;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Continuations and loss callbacks that block, by the hundred. */
@LockTests
@Execution(ExecutionMode.SAME_THREAD)
class BlockedCallbacksTest {
  private static final int MANY = 600;

  @Test
  void continuationsMayWaitForFurtherGrants(Rig rig) throws Exception {
    LockHandle firstGate = write(rig.there(), "first").acquire(LONG);
    LockHandle secondGate = write(rig.there(), "second").acquire(LONG);
    AtomicInteger running = new AtomicInteger();
    List<CompletableFuture<Void>> all = new ArrayList<>();
    for (int i = 0; i < MANY; i++) {
      all.add(
          read(rig.here(), "first")
              .acquireAsync(ofMinutes(1))
              .thenAccept(
                  first -> {
                    running.incrementAndGet();
                    read(rig.here(), "second").acquireAsync(ofMinutes(1)).join().close();
                    first.close();
                  }));
    }

    firstGate.close();
    eventually().untilAsserted(() -> assertThat(running).hasValue(MANY));
    secondGate.close();

    for (CompletableFuture<Void> one : all) {
      resultOf(one);
    }
  }

  @Across(
      kinds = {Kind.PLAIN, Kind.MULTI},
      stores = Backend.STANDALONE)
  void futuresAndLossCallbacksGoOnWhileOtherCallbacksAreStuck(Rig rig) throws Exception {
    Semaphore stuck = new Semaphore(0);
    LockHandle lost = rig.lock().acquire(LONG);
    for (int i = 0; i < MANY; i++) {
      lost.onLost(stuck::acquireUninterruptibly);
    }
    CompletableFuture<Void> told = new CompletableFuture<>();
    lost.onLost(() -> told.complete(null));
    try {
      rig.forceUnlock();
      resultOf(told);

      LockHandle held = resultOf(rig.lock().acquireAsync(LONG));
      assertThat(failureOf(rig.lock().acquireAsync(ofMillis(50))))
          .isInstanceOf(LockBusyException.class);
      resultOf(held.closeAsync().toCompletableFuture());
    } finally {
      stuck.release(MANY);
    }
  }

  @Across(
      kinds = {Kind.PLAIN, Kind.MULTI},
      stores = Backend.STANDALONE)
  void closeAsyncDoesNotBlockOnceTheManagerHasClosed(Rig rig) throws Exception {
    rig.allowWarnings("was lost: SHUTDOWN", "left to expire");
    RedisServer server = rig.ownServer();
    LockHandle handle = rig.lock().acquire(LONG);
    rig.here().close();

    server.freeze();
    CompletableFuture<Void> closed = handle.closeAsync().toCompletableFuture();
    assertThat(closed).as("waits for the release, without its caller").isNotDone();
    server.thaw();

    assertThat(failureOf(closed)).hasMessageContaining("SHUTDOWN");
    rig.assertFree();
  }

  private static DistributedLock read(LockManager locks, String name) {
    return locks.getReadWriteLock(name).readLock();
  }

  private static DistributedLock write(LockManager locks, String name) {
    return locks.getReadWriteLock(name).writeLock();
  }
}
