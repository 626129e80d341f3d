package io.holdfast.testing;

import static io.holdfast.testing.Timing.eventually;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;

/** Work on a thread of its own. */
public record Task<T>(Thread thread, CompletableFuture<T> future) {
  static <T> Task<T> start(ThreadFactory threads, Callable<T> work) {
    CompletableFuture<T> future = new CompletableFuture<>();
    Thread thread =
        threads.newThread(
            () -> {
              try {
                future.complete(work.call());
              } catch (Throwable e) {
                future.completeExceptionally(e);
              }
            });
    thread.start();
    return new Task<>(thread, future);
  }

  /** Waits until the thread has ended, and returns the result or throws the failure. */
  public T get() throws Exception {
    thread.join(Timing.LONG.multipliedBy(3).toMillis());
    if (thread.isAlive()) {
      AssertionError stuck = new AssertionError(thread + " is stuck");
      stuck.setStackTrace(thread.getStackTrace());
      throw stuck;
    }
    return future.get();
  }

  public Throwable failure() {
    return Outcomes.failureOf(future);
  }

  public boolean isDone() {
    return future.isDone();
  }

  public void interrupt() {
    thread.interrupt();
  }

  /** Returns once the thread is parked, as it is while it waits for a lock. */
  public Task<T> parked() {
    Set<Thread.State> parked = EnumSet.of(Thread.State.WAITING, Thread.State.TIMED_WAITING);
    eventually().until(() -> parked.contains(thread.getState()));
    return this;
  }
}
