package io.holdfast.internal.concurrent;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("keeps every processor busy")
class CallbackPoolTest {
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

  private final Threads threads = new Threads(Thread::new, null);

  @AfterEach
  void close() {
    threads.close(LONG.toNanos());
  }

  /** Hundreds of them would keep renewal from the processors until leases ran out. */
  @Test
  void tasksThatComputeDoNotGetAThreadEach() {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    for (int i = 0; i < 500 * PROCESSORS; i++) {
      threads.callBack(
          () -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            long end = clock.getCurrentThreadCpuTime() + MILLISECONDS.toNanos(5);
            while (clock.getCurrentThreadCpuTime() < end) {
              Thread.onSpinWait();
            }
            running.decrementAndGet();
          });
    }

    eventually().until(threads::idle);
    assertThat(most).hasValueLessThan(48 * PROCESSORS);
  }

  @Test
  void tasksThatSpinForALaterOneStillLetItRun() throws Exception {
    CompletableFuture<Void> ran = new CompletableFuture<>();
    try {
      for (int i = 0; i < 2 * Workload.MOST_COMPUTING + 4; i++) {
        threads.callBack(
            () -> {
              while (!ran.isDone()) {
                Thread.onSpinWait();
              }
            });
      }
      threads.callBack(() -> ran.complete(null));

      resultOf(ran);
    } finally {
      ran.complete(null);
    }
  }

  /** Such threads count as runnable, just like those that compute. */
  @Test
  void tasksThatBlockInNativeCodeGetAThreadEach() throws Exception {
    int many = 2 * Workload.MOST_COMPUTING + 300;
    CompletableFuture<Void> ran = new CompletableFuture<>();
    List<Selector> selectors = new ArrayList<>();
    try {
      for (int i = 0; i < many; i++) {
        Selector selector = Selector.open();
        selectors.add(selector);
        threads.callBack(() -> assertThatCode(selector::select).doesNotThrowAnyException());
      }
      threads.callBack(() -> ran.complete(null));

      resultOf(ran);
    } finally {
      selectors.forEach(Selector::wakeup);
      eventually().until(threads::idle);
      for (Selector selector : selectors) {
        selector.close();
      }
    }
  }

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
