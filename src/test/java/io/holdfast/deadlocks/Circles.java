package io.holdfast.deadlocks;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockDeadlockException;
import io.holdfast.LockManager;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.deadlock.Circle;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Threads that each take one lock and then, once all have theirs, ask for another. */
final class Circles {
  /** What a thread does while it holds its first lock. */
  interface Then {
    void run() throws Exception;
  }

  private final Rig rig;
  private final CountDownLatch go = new CountDownLatch(1);
  private final Semaphore holding = new Semaphore(0);
  private int threads;

  Circles(Rig rig) {
    this.rig = rig;
  }

  /** Holds the lock as a thread, and asks once {@link #go} has been called. */
  Task<Void> thread(String name, DistributedLock held, Then then) {
    return holding(
        name,
        () -> {
          held.lock();
          return held::unlock;
        },
        then);
  }

  Task<Void> holding(String name, Callable<AutoCloseable> take, Then then) {
    threads++;
    return rig.startDedicated(
        () -> {
          Thread.currentThread().setName(name);
          try (AutoCloseable unused = take.call()) {
            holding.release();
            go.await();
            then.run();
          }
        });
  }

  void go() throws InterruptedException {
    assertThat(holding.tryAcquire(threads, LONG.toSeconds(), SECONDS)).isTrue();
    go.countDown();
  }

  static Then waitsFor(DistributedLock lock, Duration wait) {
    return () -> lock.acquire(wait).close();
  }

  /** With no limit, but for an interrupt. */
  static Then waitsFor(DistributedLock lock) {
    return () -> {
      lock.lockInterruptibly();
      lock.unlock();
    };
  }

  /** As {@link #waitsFor(DistributedLock)}, once {@code counted} shows so many waiters. */
  static Then waitsBehind(DistributedLock counted, int waiters, DistributedLock lock) {
    return () -> {
      eventually().until(() -> counted.info().waiters() == waiters);
      waitsFor(lock).run();
    };
  }

  static List<Circle> seenBy(LockManager manager) {
    return ((DefaultLockManager) manager).deadlocks();
  }

  static List<String> cycleOf(Task<?> refused) {
    assertThat(refused.failure()).isInstanceOf(LockDeadlockException.class);
    return ((LockDeadlockException) refused.failure()).cycle();
  }

  static void interruptAll(List<Task<Void>> tasks) {
    tasks.forEach(Task::interrupt);
    eventually().until(() -> tasks.stream().allMatch(Task::isDone));
  }
}
