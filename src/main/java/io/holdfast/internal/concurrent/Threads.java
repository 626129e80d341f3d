package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A manager's threads: the watchdog, which runs timers and nothing else, and others for users'
 * code. Callbacks, observers and log handlers may each block, so they share no thread.
 *
 * <p>No task ever runs on the thread that submits it. One that comes after {@link #close} gets a
 * thread that ends with it.
 */
public final class Threads {
  /** How many log lines or observations wait for a stuck thread before further ones are dropped. */
  public static final int MOST_QUEUED = 100_000;

  private final ThreadFactory factory;
  private final Crew crew = new Crew();
  private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final @Nullable Executor given;
  private final ScheduledThreadPoolExecutor ownWatchdog;
  private final Timers timers;
  private final Executor callbacks;
  private final Executor logWriter;
  private final Log log;

  /** No thread starts until it is needed. With a {@code watchdog} given, our own only stands by. */
  public Threads(ThreadFactory factory, @Nullable ScheduledExecutorService watchdog) {
    this(factory, watchdog, null, null);
  }

  /** For a caller that owns the clock, and decides where every other task runs. */
  public Threads(ThreadFactory factory, Timers timers, Executor tasks) {
    this(factory, null, timers, tasks);
  }

  private Threads(
      ThreadFactory factory,
      @Nullable ScheduledExecutorService watchdog,
      @Nullable Timers timers,
      @Nullable Executor given) {
    this.factory = factory;
    this.given = given;
    ownWatchdog = new ScheduledThreadPoolExecutor(1, named("holdfast-watchdog"));
    ownWatchdog.setRemoveOnCancelPolicy(true);
    logWriter = newSerial(MOST_QUEUED);
    log = log(Threads.class.getName());
    callbacks = given != null ? given : new CallbackPool(newPool(CallbackPool.FEW), newPool(1));
    this.timers =
        timers != null ? timers : new Timers(ownWatchdog, watchdog, System::nanoTime, logWriter);
  }

  public Timers timers() {
    return timers;
  }

  public Log log(String name) {
    return new Log(name, logWriter);
  }

  /** Runs a task that may block or throw. */
  public void callBack(Runnable task) {
    submit(callbacks, () -> runLogged(task));
  }

  /** Runs tasks in order on a thread of their own, and drops those that exceed its capacity. */
  public Executor newSerial(int capacity) {
    if (given != null) {
      return given;
    }
    ThreadPoolExecutor one = newPool(1);
    return task -> {
      if (one.getQueue().size() < capacity) {
        submit(one, task);
      }
    };
  }

  /** Runs users' code here and now. Its failure is no reason for ours to stop. */
  public void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      log.log(Level.WARNING, "A lock callback failed", e);
    }
  }

  /** Whether no task is left to run, apart from the one that may be asking. */
  public boolean idle() {
    return unfinished.get() <= (crew.includesCaller() ? 1 : 0);
  }

  /** Interrupts tasks that still run, and waits a little for every thread to end. */
  public void close(long nanos) {
    timers.close();
    ownWatchdog.shutdownNow();
    pools.forEach(pool -> pool.setKeepAliveTime(1, NANOSECONDS));
    crew.dismiss(nanos);
  }

  private void submit(Executor executor, Runnable task) {
    unfinished.incrementAndGet();
    executor.execute(
        () -> {
          try {
            task.run();
          } finally {
            unfinished.decrementAndGet();
          }
        });
  }

  private ThreadPoolExecutor newPool(int size) {
    ThreadPoolExecutor pool = new Pool(size, named("holdfast-callback"), this::timers);
    pools.add(pool);
    return pool;
  }

  private ThreadFactory named(String name) {
    return task -> {
      Thread thread = factory.newThread(task);
      thread.setName(name);
      return crew.add(thread);
    };
  }
}
