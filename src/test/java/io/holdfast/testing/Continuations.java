package io.holdfast.testing;

import static io.holdfast.testing.Timing.LONG;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Runs each caller in a continuation of {@code acquireAsync} or, every other time, of {@code
 * closeAsync}, on the thread that completes that future.
 *
 * <p>The futures come from the manager under test, so that callers occupy the very threads that
 * their own calls might need. While the test has no open manager, as when its body starts, they
 * come from a spare one.
 */
final class Continuations implements SharedThreads {
  private final TestThreads threads;
  private final Supplier<LockManager> underTest;
  private final LockManager spare = LockManager.create("memory:");
  private final Set<Thread> used = ConcurrentHashMap.newKeySet();
  private final AtomicInteger count = new AtomicInteger();

  Continuations(TestThreads threads, Supplier<LockManager> underTest) {
    this.threads = threads;
    this.underTest = underTest;
  }

  @Override
  public int size() {
    return Integer.MAX_VALUE;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The last stage handles every outcome.
  public void execute(Runnable caller) {
    int number = count.incrementAndGet();
    LockManager manager = underTest.get();
    DistributedLock gate =
        (manager == null || manager.isClosed() ? spare : manager).getLock("gate-" + number);
    // While the gate is held the future cannot complete, so the continuation is attached in time.
    gate.lock();
    CompletableFuture<LockHandle> granted = gate.acquireAsync(LONG);
    CompletableFuture<Void> closed =
        number % 2 == 0
            ? granted.thenAccept(LockHandle::close)
            : granted.thenCompose(LockHandle::closeAsync);
    closed.whenComplete(
        (nothing, failure) -> {
          if (failure != null) {
            threads.fail(failure);
          }
          used.add(Thread.currentThread());
          caller.run();
        });
    gate.unlock();
  }

  @Override
  public void close() throws InterruptedException {
    spare.close();
    // A manager that is closed from one of its own threads cannot wait for that one.
    Stopwatch watch = Stopwatch.start();
    for (Thread thread : used) {
      thread.join(Math.max(1, LONG.minus(watch.elapsed()).toMillis()));
    }
  }
}
