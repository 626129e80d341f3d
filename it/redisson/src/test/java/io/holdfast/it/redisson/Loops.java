package io.holdfast.it.redisson;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import org.redisson.RedissonWriteLock;

/** Threads that repeat a task without a pause. Closing them reports the first failure. */
final class Loops implements AutoCloseable {
  interface Task {
    void run() throws Exception;
  }

  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private final AtomicLong done = new AtomicLong();
  private volatile boolean stopped;

  Loops(int count, Task task) {
    for (int i = 0; i < count; i++) {
      threads.add(
          inThread(
              () -> {
                while (!stopped) {
                  task.run();
                  done.incrementAndGet();
                }
              }));
    }
  }

  /** Threads that hold the lock for some milliseconds, and ask for it again at once. */
  static Loops hogging(Lock lock, int count) {
    return new Loops(
        count,
        () -> {
          take(lock);
          try {
            Thread.sleep(10);
          } finally {
            lock.unlock();
          }
        });
  }

  /**
   * A Redisson writer can miss the release of another Redisson writer. If that was the last before
   * the loops stop, {@code lock()} would sleep for a whole lease, so writers ask again each second.
   */
  private static void take(Lock lock) throws InterruptedException {
    if (lock instanceof RedissonWriteLock) {
      while (!lock.tryLock(1, TimeUnit.SECONDS)) {}
    } else {
      lock.lock();
    }
  }

  static CompletableFuture<Void> inThread(Task task) {
    CompletableFuture<Void> result = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
                result.complete(null);
              } catch (Exception | AssertionError e) {
                result.completeExceptionally(e);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return result;
  }

  /** Returns once the task has been done this many more times. */
  void awaitMore(int times) {
    long goal = done.get() + times;
    await()
        .atMost(Duration.ofSeconds(20))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> done.get() >= goal || threads.stream().anyMatch(CompletableFuture::isDone));
  }

  @Override
  public void close() {
    stopped = true;
    threads.forEach(thread -> thread.orTimeout(20, TimeUnit.SECONDS).join());
  }
}
