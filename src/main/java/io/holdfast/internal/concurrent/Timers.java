package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Many short timers on one task of an executor.
 *
 * <p>Nearly every timer is cancelled microseconds after it was set. Keeping them here, and arming
 * the executor only for a time earlier than it is armed for, means that this neither wakes a thread
 * nor piles up cancelled tasks in a container's executor. The monitor guards every field.
 */
public final class Timers implements AutoCloseable {
  /**
   * About 70 years: far enough to be never, near enough for differences of times not to overflow.
   */
  public static final long NEVER = Long.MAX_VALUE / 4;

  private static final long STANDBY_NANOS = 5_000_000;

  private final ScheduledExecutorService executor;
  private final @Nullable ScheduledExecutorService preferred;
  private final LongSupplier clock;
  private final Log log;
  private final TreeSet<Timer> pending = new TreeSet<>();
  private final TreeSet<Timer> urgent = new TreeSet<>();
  private long serial;
  private @Nullable Future<?> alarm;
  private @Nullable Future<?> preferredAlarm;
  private boolean warned;
  private long alarmAt;
  private boolean running;
  private boolean closed;

  public Timers(ScheduledExecutorService executor, LongSupplier clock) {
    this(executor, null, clock, Runnable::run);
  }

  /**
   * Runs the timers on {@code preferred}, with {@code executor} standing in whenever that is late.
   * A container's executor can be blocked, and a suspended server drops its tasks without a word.
   */
  Timers(
      ScheduledExecutorService executor,
      @Nullable ScheduledExecutorService preferred,
      LongSupplier clock,
      Executor logWriter) {
    this.executor = executor;
    this.preferred = preferred;
    this.clock = clock;
    log = new Log(Timers.class.getName(), logWriter);
  }

  /** The monotonic clock, in nanoseconds. */
  public long now() {
    return clock.getAsLong();
  }

  /** Runs a task that never blocks after a delay. Does nothing once closed. */
  public Timer after(long nanos, Runnable task) {
    return at(now() + Math.min(nanos, NEVER), task);
  }

  /** As {@link #after}, for a time on the clock. */
  public Timer at(long time, Runnable task) {
    return add(pending, time, task);
  }

  /** As {@link #at}, but once due the task runs ahead of all ordinary ones, however many wait. */
  public Timer urgentlyAt(long time, Runnable task) {
    return add(urgent, time, task);
  }

  private synchronized Timer add(TreeSet<Timer> queue, long time, Runnable task) {
    Timer timer = new Timer(queue, time, serial++, task);
    if (!closed) {
      queue.add(timer);
      if (!running && (alarm == null || time - alarmAt < 0)) {
        arm(time);
      }
    }
    return timer;
  }

  /** Completes the future with {@code otherwise} if it is not done in time, and returns it. */
  public <T extends @Nullable Object> CompletableFuture<T> atMost(
      long nanos, CompletableFuture<T> future, T otherwise) {
    if (!future.isDone()) {
      Timer limit = after(nanos, () -> future.complete(otherwise));
      Futures.whenDone(future, (result, failure) -> limit.cancel());
    }
    return future;
  }

  @Override
  public synchronized void close() {
    closed = true;
    pending.clear();
    urgent.clear();
    disarm();
  }

  private void arm(long time) {
    disarm();
    long delay = time - now();
    if (preferred != null) {
      preferredAlarm = schedule(preferred, delay);
      delay = Math.max(delay, 0) + STANDBY_NANOS;
    }
    alarm = schedule(executor, delay);
    alarmAt = time;
  }

  private @Nullable Future<?> schedule(ScheduledExecutorService on, long delay) {
    try {
      return on.schedule(this::runDue, delay, NANOSECONDS);
    } catch (RuntimeException e) {
      if (!warned) {
        warned = true;
        log.log(Level.WARNING, "An executor refused the lock watchdog's task", e);
      }
      return null;
    }
  }

  private void disarm() {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
    if (preferredAlarm != null) {
      preferredAlarm.cancel(false);
      preferredAlarm = null;
    }
  }

  /** Runs every timer that is due. The executor calls this, or a test that owns the clock. */
  public void runDue() {
    synchronized (this) {
      if (running) {
        return;
      }
      running = true;
      disarm();
    }
    for (Timer timer = nextDue(); timer != null; timer = nextDue()) {
      try {
        timer.task.run();
      } catch (Throwable e) {
        log.log(Level.ERROR, "A timer failed", e);
      }
    }
  }

  private synchronized @Nullable Timer nextDue() {
    long now = now();
    Timer next = null;
    for (TreeSet<Timer> queue : List.of(urgent, pending)) {
      Timer first = queue.isEmpty() ? null : queue.first();
      if (first != null && first.time - now <= 0) {
        return queue.pollFirst();
      } else if (first != null && (next == null || first.compareTo(next) < 0)) {
        next = first;
      }
    }
    running = false;
    if (next != null) {
      arm(next.time);
    }
    return null;
  }

  /** A task that is waiting for its time. */
  public final class Timer implements Comparable<Timer> {
    private final TreeSet<Timer> queue;
    private final long time;
    private final long order;
    private final Runnable task;

    private Timer(TreeSet<Timer> queue, long time, long order, Runnable task) {
      this.queue = queue;
      this.time = time;
      this.order = order;
      this.task = task;
    }

    /** The task may already have been taken to run, so it has to check that it is still wanted. */
    public void cancel() {
      synchronized (Timers.this) {
        queue.remove(this);
      }
    }

    @Override
    public int compareTo(Timer other) {
      return time != other.time ? Long.signum(time - other.time) : Long.compare(order, other.order);
    }
  }
}
