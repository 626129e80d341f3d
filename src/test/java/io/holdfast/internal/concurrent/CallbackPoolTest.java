package io.holdfast.internal.concurrent;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class CallbackPoolTest {
  @Test
  void aTaskRunsAlthoughLaterOnesOvertookItAndBlockedEveryThread() throws Exception {
    AtomicReference<Runnable> beforeNextTask = new AtomicReference<>();
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(CallbackPool.FEW, 10, 1, SECONDS, new LinkedBlockingQueue<>()) {
          @Override
          public void execute(Runnable task) {
            beforeNextTask.getAndSet(() -> {}).run();
            super.execute(task);
          }
        };
    CallbackPool pool = new CallbackPool(workers, task -> new Thread(task).start());
    CompletableFuture<Void> ran = new CompletableFuture<>();
    beforeNextTask.set(
        () -> {
          for (int i = 0; i < CallbackPool.FEW; i++) {
            pool.execute(ran::join);
          }
          eventually().until(() -> workers.getActiveCount() == CallbackPool.FEW);
        });
    try {
      pool.execute(() -> ran.complete(null));

      resultOf(ran);
    } finally {
      ran.complete(null);
      workers.shutdown();
    }
  }
}
