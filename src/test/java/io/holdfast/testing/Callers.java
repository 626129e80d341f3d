package io.holdfast.testing;

import io.holdfast.LockManager;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Starts the callers of one test on threads of the chosen {@link CallerKind}. It fails the test if
 * a caller finds itself on another kind of thread, or in the middle of another caller.
 */
final class Callers implements AutoCloseable {
  private static final ThreadLocal<Boolean> IN_CALLER = new ThreadLocal<>();

  private final TestThreads threads;
  private final AtomicInteger unfinished = new AtomicInteger();

  /** Null if every caller gets a new thread. */
  private final SharedThreads shared;

  Callers(TestThreads threads, Supplier<LockManager> underTest) {
    this.threads = threads;
    shared =
        switch (CallerKind.CHOSEN) {
          case PLATFORM, VIRTUAL -> null;
          case COMMON_POOL -> CommonPool.inTasks(threads);
          case PARALLEL_STREAM -> CommonPool.inParallelStream(threads);
          case FIXED_POOL -> new FixedPool(threads);
          case CONTINUATION -> new Continuations(threads, underTest);
        };
  }

  <T> Task<T> start(Callable<T> work) {
    unfinished.incrementAndGet();
    Callable<T> checked = () -> runChecked(work);
    return shared == null ? Task.start(threads, checked) : Task.submit(shared, checked);
  }

  /** The same, but on a dedicated thread if the caller would have to queue. */
  <T> Task<T> startNow(Callable<T> work) {
    boolean full = shared != null && unfinished.get() >= shared.size();
    return full ? Task.start(threads, work) : start(work);
  }

  @Override
  public void close() throws InterruptedException {
    if (shared != null) {
      shared.close();
    }
  }

  private <T> T runChecked(Callable<T> work) throws Exception {
    Thread thread = Thread.currentThread();
    if (!CallerKind.CHOSEN.includesCurrentThread()) {
      threads.fail(new AssertionError(thread + " is not of the kind " + CallerKind.CHOSEN));
    }
    if (IN_CALLER.get() != null) {
      threads.fail(new AssertionError("A caller started in the middle of another, on " + thread));
    }
    IN_CALLER.set(true);
    try {
      return work.call();
    } finally {
      IN_CALLER.remove();
      unfinished.decrementAndGet();
    }
  }
}
