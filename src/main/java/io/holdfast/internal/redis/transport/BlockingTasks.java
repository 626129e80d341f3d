package io.holdfast.internal.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Runs tasks that may never return, such as a name look-up or an application's credentials
 * provider, each on a thread of its own.
 *
 * <p>A task that is stuck does not prevent the next, which may well succeed. But each stuck task
 * doubles the pause before the next may start, so an hour's stall costs about a dozen threads.
 */
final class BlockingTasks {
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(250);

  /**
   * A stuck task is interrupted only after this long, because a provider may need its slow first
   * call to finish.
   */
  private static final long INTERRUPT_NANOS = SECONDS.toNanos(30);

  private record Task(Thread thread, long startedAt, BooleanSupplier overdue) {}

  private final IoThreads threads;
  private final String name;

  /** Oldest first. Guarded by this. */
  private final List<Task> running = new ArrayList<>();

  BlockingTasks(IoThreads threads, String name) {
    this.threads = threads;
    this.name = name;
  }

  /**
   * Starts the task, unless it is too soon after a stuck one or the store has closed.
   *
   * @param overdue whether the task has had its time; must not block
   */
  synchronized boolean tryStart(Runnable task, BooleanSupplier overdue) {
    long now = System.nanoTime();
    running.removeIf(old -> !old.thread.isAlive());
    List<Task> stuck = running.stream().filter(old -> old.overdue.getAsBoolean()).toList();
    if (!stuck.isEmpty()) {
      long pause = PAUSE_NANOS << Math.min(stuck.size(), 20);
      if (now - running.get(running.size() - 1).startedAt < pause) {
        return false;
      }
    }
    for (Task old : stuck) {
      if (now - old.startedAt > INTERRUPT_NANOS) {
        old.thread.interrupt();
      }
    }
    Thread thread = threads.startBlocking(name, () -> run(task, overdue));
    return thread != null && running.add(new Task(thread, now, overdue));
  }

  private void run(Runnable task, BooleanSupplier overdue) {
    task.run();
    if (!overdue.getAsBoolean()) {
      synchronized (this) {
        // This task ended in time, so older stuck ones need no longer delay the next.
        running.removeIf(old -> old.overdue.getAsBoolean());
      }
    }
  }
}
