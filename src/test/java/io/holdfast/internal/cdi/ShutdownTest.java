package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import io.holdfast.testing.RedisServer;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("counts threads")
class ShutdownTest {
  private final CompletableFuture<Hold> running = new CompletableFuture<>();
  private final CompletableFuture<Void> finish = new CompletableFuture<>();

  @ApplicationScoped
  static class Jobs {
    @Locked(value = "job", waitTime = "forever")
    public <T> T run(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @ApplicationScoped
  static class Leader {
    @Inject LockManager locks;
    @Inject Jobs jobs;
    private LockHandle leadership;
    private List<String> log;

    public void lead(List<String> steps) throws InterruptedException {
      log = steps;
      leadership = locks.getLock("leader").acquire(ZERO);
    }

    @PreDestroy
    void resign() {
      try {
        log.add(jobs.run(() -> "locked " + locks.currentHold().isValid()));
        leadership.close();
        log.add("resigned");
      } catch (Exception e) {
        log.add(e.toString());
      }
    }
  }

  @Test
  void aRunningCallFinishesUnderItsLockAndAWaiterIsWoken() throws Exception {
    try (App app = new App(Jobs.class).start()) {
      Jobs jobs = app.get(Jobs.class);
      LockManager locks = app.locks();
      CompletableFuture<Boolean> call =
          onNewThread(
              () ->
                  jobs.run(
                      () -> {
                        running.complete(locks.currentHold());
                        result(finish);
                        return locks.currentHold().isValid();
                      }));
      result(running);
      CompletableFuture<Integer> waiter = onNewThread(() -> jobs.run(() -> 1));
      until(() -> locks.getLock("job").info().waiters() == 1);

      CompletableFuture<Void> stopped =
          CompletableFuture.runAsync(app::stopContainer, task -> new Thread(task).start());
      assertThatThrownBy(() -> result(waiter)).hasCauseInstanceOf(LockUnavailableException.class);
      assertThat(stopped).isNotDone();
      assertThat(app.isLocked("job")).isTrue();

      finish.complete(null);
      assertThat(result(call)).isTrue();
      result(stopped);
      assertThat(app.isLocked("job")).isFalse();
    }
  }

  @Test
  void aCallThatOutlastsTheGraceLosesItsLockButIsNotOvertaken() throws Exception {
    try (App app =
        new App(Jobs.class)
            .with("holdfast.shutdown.grace", "50ms")
            .with("holdfast.timeout", "100ms")
            .start()) {
      Jobs jobs = app.get(Jobs.class);
      LockManager locks = app.locks();
      CompletableFuture<Void> call =
          onNewThread(
              () ->
                  jobs.run(
                      () -> {
                        running.complete(locks.currentHold());
                        return result(finish);
                      }));
      Hold hold = result(running);
      assertThat(app.isLocked("job")).isTrue();
      app.stopContainer();
      assertThat(hold.isValid()).isFalse();
      assertThat(app.isLocked("job")).isTrue();
      finish.complete(null);
      assertThatThrownBy(() -> result(call)).hasCauseInstanceOf(LockLostException.class);
    }
  }

  @Test
  void preDestroyCanStillLockAndUnlock() throws Exception {
    List<String> log = new CopyOnWriteArrayList<>();
    try (App app = new App(Jobs.class, Leader.class).start()) {
      app.get(Leader.class).lead(log);
      assertThat(app.isLocked("leader")).isTrue();
      app.stopContainer();
      assertThat(log).containsExactly("locked true", "resigned");
      assertThat(app.isLocked("leader")).isFalse();
    }
  }

  @Test
  void tenRedeploysLeaveNoThreadOrConnection() throws Exception {
    try (RedisServer redis = RedisServer.start()) {
      String clients = redis.info("connected_clients");
      Set<Thread> before = ourThreads();
      for (int i = 0; i < 10; i++) {
        App app = new App(Jobs.class).with("holdfast.url", redis.url()).start();
        assertThat(app.get(Jobs.class).run(ShutdownTest::ourThreads)).isNotEqualTo(before);
        app.stopContainer();
      }
      until(() -> before.containsAll(ourThreads()));
      until(() -> redis.info("connected_clients").equals(clients));
    }
  }

  private static Set<Thread> ourThreads() {
    Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
    threads.removeIf(thread -> !thread.getName().startsWith("holdfast"));
    return threads;
  }
}
