package io.holdfast.internal.concurrent;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * The executor of one blocking call: the calling thread itself, which runs that call's steps while
 * it waits for the result, and nobody else's. So blocking and asynchronous calls can share all
 * code.
 */
public final class CallerThread implements Executor {
  private final Thread thread = Thread.currentThread();
  private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
  private final LongConsumer park;

  CallerThread(LongConsumer park) {
    this.park = park;
  }

  @Override
  public void execute(Runnable step) {
    steps.add(step);
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }

  /** Waits for a result that one of the steps completes. Keeps the interrupt flag. */
  public void runUntilDone(CompletableFuture<?> result, Runnable onInterrupt) {
    boolean interrupted = false;
    while (!result.isDone()) {
      if (Thread.interrupted()) {
        interrupted = true;
        onInterrupt.run();
      }
      Runnable step = steps.poll();
      if (step != null) {
        step.run();
      } else {
        park.accept(Timers.NEVER);
      }
    }
    if (interrupted) {
      thread.interrupt();
    }
  }
}
