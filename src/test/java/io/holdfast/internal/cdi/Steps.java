package io.holdfast.internal.cdi;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.Hold;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;

/** Small steps that the container tests share. */
final class Steps {
  private Steps() {}

  static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  static <T> CompletableFuture<T> onNewThread(Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    new Thread(
            () -> {
              try {
                result.complete(work.call());
              } catch (Throwable e) {
                result.completeExceptionally(e);
              }
            })
        .start();
    return result;
  }

  static <T> T result(Future<T> future) throws Exception {
    return future.get(20, SECONDS);
  }

  /** Has another node force the lock open, and waits until the holder knows. */
  static void lose(App app, Hold hold) {
    app.other().getLock(hold.names().get(0)).forceUnlock();
    until(() -> !hold.isValid());
  }
}
