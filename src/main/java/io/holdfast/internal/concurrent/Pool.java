package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A pool that keeps a task when the system or the container has no thread to give, and asks again
 * until it has. The JDK's pool would drop the task and throw, and the task may be all that leads to
 * a lock's release.
 */
final class Pool extends ThreadPoolExecutor {
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(50);

  private final Supplier<Timers> timers;
  private final AtomicBoolean retrying = new AtomicBoolean();

  /** It grows by its core size, and keeps no idle thread for long. */
  Pool(int size, ThreadFactory factory, Supplier<Timers> timers) {
    super(size, Integer.MAX_VALUE, 30, SECONDS, new LinkedBlockingQueue<>(), factory);
    this.timers = timers;
    allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable task) {
    getQueue().add(task);
    startThread();
  }

  private void startThread() {
    try {
      prestartCoreThread();
    } catch (OutOfMemoryError | RuntimeException noThread) {
      if (retrying.compareAndSet(false, true)) {
        timers.get().after(RETRY_NANOS, this::retry);
      }
    }
  }

  private void retry() {
    retrying.set(false);
    if (!getQueue().isEmpty()) {
      startThread();
    }
  }
}
