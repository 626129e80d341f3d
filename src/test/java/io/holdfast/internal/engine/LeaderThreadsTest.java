package io.holdfast.internal.engine;

import static io.holdfast.testing.Timing.LONG;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Leaders on threads that fail, and beside callbacks that occupy the pool. */
class LeaderThreadsTest {
  private static LockManager managerOn(ThreadFactory threads) {
    Host host = new Host(threads, null, lost -> {}, Observer.NONE, null);
    return Managers.create(Settings.from(Map.of("holdfast.url", "memory:")), host);
  }

  @Test
  void aThreadThatEndsBeforeTheTaskBeginsCostsOneTurn() throws Exception {
    AtomicBoolean failedOnce = new AtomicBoolean();
    ThreadFactory failingSetUp =
        work ->
            new Thread(
                () -> {
                  boolean leader = Thread.currentThread().getName().startsWith("holdfast-leader");
                  if (!leader || failedOnce.getAndSet(true)) {
                    work.run();
                  }
                });
    CountDownLatch ran = new CountDownLatch(1);

    try (LockManager locks = managerOn(failingSetUp)) {
      locks.lead("outbox", hold -> ran.countDown());

      assertThat(ran.await(LONG.toSeconds(), SECONDS)).isTrue();
    }
  }

  @Test
  void aLostLeadersInterruptDoesNotQueueBehindBusyCallbacks() throws Exception {
    CountDownLatch leading = new CountDownLatch(1);
    CountDownLatch interrupted = new CountDownLatch(1);
    AtomicBoolean busy = new AtomicBoolean(true);
    try (LockManager locks = LockManager.create("memory:")) {
      locks.lead(
          "outbox",
          hold -> {
            try {
              leading.countDown();
              new CountDownLatch(1).await();
            } finally {
              interrupted.countDown();
            }
          });
      leading.await();
      LockHandle other = locks.getLock("other").acquire(LONG);
      for (int i = 0; i < 300; i++) {
        other.onLost(
            () -> {
              while (busy.get()) {
                Thread.onSpinWait();
              }
            });
      }
      locks.getLock("other").forceUnlock();

      locks.getLock("outbox").forceUnlock();

      boolean inTime = interrupted.await(10, SECONDS);
      busy.set(false);
      assertThat(inTime).isTrue();
    }
  }
}
