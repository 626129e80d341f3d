package io.holdfast.faults;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** For a while the process can start no thread, as when blocked callbacks have used them all. */
@LockTests
class NoMoreThreadsTest {
  private final AtomicInteger refusals = new AtomicInteger();
  private final CompletableFuture<LockLost> event = new CompletableFuture<>();
  private volatile boolean exhausted;
  private volatile boolean factoryFails;

  @Test
  void aGrantReachesItsCallerOnceThereIsAThread(Rig rig) throws Exception {
    try (LockManager locks = manager(rig)) {
      LockHandle rival = rig.rival().acquire(LONG);
      CompletableFuture<LockHandle> waiting = rig.lock(locks).acquireAsync(LONG.multipliedBy(2));
      rig.awaitWaiters(1);

      exhausted = true;
      rival.close();
      eventually().until(() -> refusals.get() > 0);
      exhausted = false;

      resultOf(waiting).close();
      rig.assertFree();
    }
  }

  @Test
  void aLossIsReportedOnceThereIsAThread(Rig rig) throws Exception {
    rig.allowWarnings("was lost");
    try (LockManager locks = manager(rig)) {
      LockHandle lost = rig.lock(locks).acquire(LONG);
      CompletableFuture<Void> told = new CompletableFuture<>();
      lost.onLost(() -> told.complete(null));

      exhausted = true;
      rig.forceUnlock();
      eventually().until(() -> refusals.get() > 0);
      exhausted = false;

      resultOf(told);
      assertThat(resultOf(event).lockName()).isEqualTo(rig.name());
      rig.awaitWarning("was lost");
    }
  }

  /** After a second, a wait needs a thread to look for deadlocks. */
  @Test
  void aLongWaitGoesOnThoughTheThreadFactoryThrows(Rig rig) throws Exception {
    try (LockManager locks = manager(rig)) {
      LockHandle rival = rig.rival().acquire(LONG);
      Task<Void> waiting = rig.startDedicated(() -> rig.lock(locks).acquire(LONG).close());
      rig.awaitWaiters(1);

      factoryFails = true;
      eventually().until(() -> refusals.get() > 1);
      factoryFails = false;
      rival.close();

      waiting.get();
      rig.assertFree();
    }
  }

  private LockManager manager(Rig rig) {
    Host host = new Host(this::newThread, null, event::complete, Observer.NONE, null);
    return Managers.create(Settings.from(rig.settings()), host);
  }

  private Thread newThread(Runnable task) {
    if (factoryFails) {
      refusals.incrementAndGet();
      throw new RejectedExecutionException("no thread");
    }
    return new Thread(task) {
      @Override
      public synchronized void start() {
        if (exhausted) {
          refusals.incrementAndGet();
          throw new OutOfMemoryError("unable to create native thread");
        }
        super.start();
      }
    };
  }
}
