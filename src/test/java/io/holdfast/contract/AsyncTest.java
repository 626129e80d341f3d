package io.holdfast.contract;

import static io.holdfast.testing.Futures.failureOf;
import static io.holdfast.testing.Futures.join;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Acquiring and closing without blocking. */
@LockTests
class AsyncTest {
  @Across
  void twoTasksOfOneThreadExcludeEachOther(Rig rig) throws Exception {
    LockHandle first = resultOf(rig.lock().acquireAsync(LONG));
    CompletableFuture<LockHandle> second = rig.rival(rig.here()).acquireAsync(LONG);
    throughout(ofMillis(40), () -> assertThat(second).isNotDone());

    resultOf(first.closeAsync().toCompletableFuture());

    resultOf(resultOf(second).closeAsync().toCompletableFuture());
    rig.assertFree();
  }

  @Across(sample = true)
  void aWaitThatRunsOutFailsAsBusy(Rig rig) throws Exception {
    LockHandle holder = rig.rival().acquire(LONG);
    Stopwatch watch = Stopwatch.start();

    Throwable failure = failureOf(rig.lock().acquireAsync(ofMillis(100)));

    assertThat(failure).isInstanceOf(LockBusyException.class);
    assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofMillis(100));
    holder.close();
  }

  @Across(sample = true)
  void cancellingOrTimingOutTheFutureEndsTheWait(Rig rig) throws Exception {
    LockHandle holder = rig.rival().acquire(LONG);
    List<Consumer<CompletableFuture<?>>> endings =
        List.of(future -> future.cancel(false), future -> future.orTimeout(1, MILLISECONDS));
    for (var ending : endings) {
      CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(ofMinutes(5));
      rig.awaitWaiters(1);
      ending.accept(waiting);
      rig.awaitWaiters(0);
    }
    holder.close();
    rig.assertFree();
  }

  @Across(sample = true)
  void closeAsyncReportsALoss(Rig rig) throws Exception {
    LockHandle handle = rig.lock().acquire(LONG);
    rig.forceUnlock();
    assertThat(failureOf(handle.closeAsync().toCompletableFuture()))
        .isInstanceOf(LockLostException.class);
  }

  @Across(sample = true)
  void aContinuationThatBlocksStopsNeitherRenewalNorOtherCalls(Rig rig) throws Exception {
    rig.useShortLease();
    LockHandle holder = rig.rival().acquire(LONG);
    DistributedLock other = rig.here().getLock("other");
    CompletableFuture<Void> continuation =
        rig.lock()
            .acquireAsync(LONG)
            .thenAccept(
                handle -> {
                  Stopwatch watch = Stopwatch.start();
                  eventually().until(() -> watch.elapsed().compareTo(SHORT_LEASE) > 0);
                  join(join(other.acquireAsync(LONG)).closeAsync().toCompletableFuture());
                  handle.close();
                });

    holder.close();

    resultOf(continuation);
  }
}
