package io.holdfast.testing;

import static io.holdfast.testing.Timing.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Work on another thread, which is either dedicated to it or goes on to other work. */
public final class Task<T> {
  private final boolean dedicated;
  private final CompletableFuture<Thread> thread = new CompletableFuture<>();
  private final CompletableFuture<T> future = new CompletableFuture<>();
  private final CountDownLatch ended = new CountDownLatch(1);

  /** Whether the thread has left this work, and must be spared its interrupts. Guarded by this. */
  private boolean left;

  private Task(boolean dedicated) {
    this.dedicated = dedicated;
  }

  static <T> Task<T> start(ThreadFactory threads, Callable<T> work) {
    Task<T> task = new Task<>(true);
    Thread thread = threads.newThread(() -> task.run(work));
    task.thread.complete(thread);
    thread.start();
    return task;
  }

  static <T> Task<T> submit(Executor threads, Callable<T> work) {
    Task<T> task = new Task<>(false);
    threads.execute(() -> task.run(() -> task.borrowThread(work)));
    return task;
  }

  /** Waits until the work has a thread. */
  public Thread thread() {
    return Futures.join(thread);
  }

  public CompletableFuture<T> future() {
    return future;
  }

  /**
   * Waits until the work has ended, and a dedicated thread with it. Returns the result or throws
   * the failure.
   */
  public T get() throws Exception {
    if (!ended.await(Timing.LONG.multipliedBy(3).toMillis(), MILLISECONDS)) {
      if (!thread.isDone()) {
        throw new AssertionError("The task never got a thread");
      }
      AssertionError stuck = new AssertionError(thread() + " is stuck");
      stuck.setStackTrace(thread().getStackTrace());
      throw stuck;
    }
    if (dedicated) {
      thread().join();
    }
    return future.get();
  }

  public Throwable failure() {
    return Futures.failureOf(future);
  }

  public boolean isDone() {
    return future.isDone();
  }

  public void interrupt() {
    Thread running = thread();
    synchronized (this) {
      if (!left) {
        running.interrupt();
      }
    }
  }

  /** Returns once the thread is parked, as it is while it waits for a lock. */
  public Task<T> parked() {
    Set<Thread.State> parked = EnumSet.of(Thread.State.WAITING, Thread.State.TIMED_WAITING);
    eventually().until(() -> parked.contains(thread().getState()) && !isDone());
    return this;
  }

  private void run(Callable<T> work) {
    try {
      future.complete(work.call());
    } catch (Throwable e) {
      future.completeExceptionally(e);
    }
    ended.countDown();
  }

  /** Gives the thread back with its own name and no interrupt. */
  private T borrowThread(Callable<T> work) throws Exception {
    Thread borrowed = Thread.currentThread();
    String name = borrowed.getName();
    thread.complete(borrowed);
    try {
      return work.call();
    } finally {
      synchronized (this) {
        left = true;
      }
      Thread.interrupted();
      borrowed.setName(name);
    }
  }
}
