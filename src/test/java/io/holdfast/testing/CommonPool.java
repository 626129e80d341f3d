package io.holdfast.testing;

import static io.holdfast.testing.Timing.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * The common fork-join pool as a busy application has it: no worker is idle, and a task is queued
 * behind every caller.
 *
 * <p>Each worker stays in one task, or one element of a parallel stream, for the whole test, and
 * runs the test's callers from there. So a library call that needs the pool never finishes. And no
 * worker is free to steal the queued task, so a library call that helps the pool while it waits, as
 * {@code CompletableFuture.join} does, is certain to run it. That fails the test.
 */
final class CommonPool implements SharedThreads {
  private static final int PROCESSORS = 4;
  private static final int WORKERS = PROCESSORS - 1;

  private final TestThreads threads;
  private final int size;

  // Not a BlockingQueue: waiting on one has the pool add a worker, which would steal queued tasks.
  private final Queue<Runnable> callers = new ConcurrentLinkedQueue<>();
  private final Semaphore available = new Semaphore(0);

  private final CountDownLatch occupied;
  private final CountDownLatch vacated;

  private CommonPool(TestThreads threads, int size) {
    assertThat(Runtime.getRuntime().availableProcessors())
        .as("processors; run with -XX:ActiveProcessorCount=" + PROCESSORS)
        .isEqualTo(PROCESSORS);
    assertThat(ForkJoinPool.getCommonPoolParallelism())
        .as("the common pool's parallelism")
        .isEqualTo(WORKERS);
    this.threads = threads;
    this.size = size;
    occupied = new CountDownLatch(size);
    vacated = new CountDownLatch(size);
  }

  static CommonPool inTasks(TestThreads threads) {
    CommonPool pool = new CommonPool(threads, WORKERS);
    return pool.occupy(() -> IntStream.range(0, pool.size).forEach(n -> submit(pool::runCallers)));
  }

  /** The thread that begins a parallel stream takes an element too. */
  static CommonPool inParallelStream(TestThreads threads) {
    CommonPool pool = new CommonPool(threads, WORKERS + 1);
    return pool.occupy(
        () -> IntStream.range(0, pool.size).parallel().forEach(n -> pool.runCallers()));
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public void execute(Runnable caller) {
    callers.add(caller);
    available.release();
  }

  @Override
  public void close() throws InterruptedException {
    callers.clear();
    available.release(size);
    assertThat(vacated.await(Timing.LONG.toSeconds(), SECONDS))
        .as("all callers have ended")
        .isTrue();
  }

  private CommonPool occupy(Runnable takeEveryWorker) {
    threads.newThread(takeEveryWorker).start();
    eventually()
        .alias("every worker of the common pool is free for this test")
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              // The pool may leave a worker asleep, counting on a busy one to come back for more.
              submit(() -> {});
              return occupied.getCount() == 0;
            });
    return this;
  }

  private void runCallers() {
    try {
      occupied.countDown();
      occupied.await();
      for (Runnable caller = next(); caller != null; caller = next()) {
        submit(this::failIfRunByLibrary);
        caller.run();
      }
    } catch (InterruptedException e) {
      threads.fail(new AssertionError("A worker was interrupted between two callers", e));
    } finally {
      vacated.countDown();
    }
  }

  /** Returns null once the test is over. */
  private Runnable next() throws InterruptedException {
    available.acquire();
    return callers.poll();
  }

  private void failIfRunByLibrary() {
    if (CallerKind.isCalledFromLibrary()) {
      threads.fail(new AssertionError("A call ran another queued task on its caller's thread"));
    }
  }

  /** From a worker, this goes to that worker's own queue. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
  private static void submit(Runnable task) {
    CompletableFuture.runAsync(task);
  }
}
