package io.holdfast.internal.concurrent;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The executor of one blocking call: the calling thread itself, which runs that call's tasks while
 * it waits for the result, and nobody else's. So blocking and asynchronous calls can share all
 * code.
 */
public final class CallerThread implements Executor {
  private final Thread thread = Thread.currentThread();
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final LongConsumer park;
  private final Consumer<Thread> unpark;
  private final Timers clock;
  private @Nullable Runnable late;
  private long lateAt;

  CallerThread(LongConsumer park, Consumer<Thread> unpark, Timers clock) {
    this.park = park;
    this.unpark = unpark;
    this.clock = clock;
  }

  /**
   * Has the thread run a task if it is still waiting at that time, in place of any earlier such
   * task. This sets no timer. Only the thread itself may call it.
   */
  public void ifStillWaitingAt(long time, Runnable task) {
    lateAt = time;
    late = task;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (thread != Thread.currentThread()) {
      unpark.accept(thread);
    }
  }

  /** Waits for a result that one of the tasks completes. Keeps the interrupt flag. */
  public void runUntilDone(CompletableFuture<?> result, Runnable onInterrupt) {
    boolean interrupted = false;
    while (!result.isDone()) {
      if (Thread.interrupted()) {
        interrupted = true;
        onInterrupt.run();
      }
      Runnable task = tasks.poll();
      if (task != null) {
        task.run();
      } else if (late == null) {
        park.accept(Timers.NEVER);
      } else {
        parkOrRun(late);
      }
    }
    if (interrupted) {
      thread.interrupt();
    }
  }

  private void parkOrRun(Runnable task) {
    long left = lateAt - clock.now();
    if (left > 0) {
      park.accept(left);
    } else {
      late = null;
      task.run();
    }
  }
}
