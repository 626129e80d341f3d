package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A manager's threads: the watchdog, which runs timers and nothing else, and a pool for whatever
 * may block, such as users' callbacks and logging.
 *
 * <p>The pool is small, and grows only while its tasks are stuck. So a burst of callbacks starts no
 * burst of threads, and a callback that blocks holds up no other for long.
 */
public final class Threads {
  private static final System.Logger LOG = System.getLogger(Threads.class.getName());
  private static final int FEW = 2;
  private static final int MOST = 256;
  private static final long STALL_NANOS = MILLISECONDS.toNanos(10);

  private final ThreadFactory factory;
  private final Crew crew = new Crew();
  private final ScheduledThreadPoolExecutor ownWatchdog;
  private final Timers timers;
  private final ThreadPoolExecutor pool;
  private final Executor callbacks;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicBoolean watched = new AtomicBoolean();

  /** No thread starts until it is needed. With a {@code watchdog} given, our own only stands by. */
  public Threads(ThreadFactory factory, @Nullable ScheduledExecutorService watchdog) {
    this(factory, own -> new Timers(own, watchdog, System::nanoTime), null);
  }

  /** For a caller that owns the clock, and decides where callbacks run. */
  public Threads(ThreadFactory factory, Timers timers, @Nullable Executor callbacks) {
    this(factory, own -> timers, callbacks);
  }

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // It grows by its core size.
  private Threads(
      ThreadFactory factory,
      Function<ScheduledExecutorService, Timers> timers,
      @Nullable Executor callbacks) {
    this.factory = factory;
    ownWatchdog = new ScheduledThreadPoolExecutor(1, named("holdfast-watchdog"));
    ownWatchdog.setRemoveOnCancelPolicy(true);
    this.timers = timers.apply(ownWatchdog);
    pool =
        new ThreadPoolExecutor(
            FEW, MOST, 30, SECONDS, new LinkedBlockingQueue<>(), named("holdfast-callback"));
    pool.allowCoreThreadTimeOut(true);
    this.callbacks = callbacks != null ? callbacks : pool;
  }

  public Timers timers() {
    return timers;
  }

  /** Runs a task that may block or throw. Once closed, runs it on the caller's thread. */
  public void callBack(Runnable task) {
    unfinished.incrementAndGet();
    Runnable counted =
        () -> {
          try {
            runLogged(task);
          } finally {
            unfinished.decrementAndGet();
          }
        };
    try {
      callbacks.execute(counted);
    } catch (RejectedExecutionException closed) {
      counted.run();
    }
    if (unfinished.get() > FEW && watched.compareAndSet(false, true)) {
      watch();
    }
  }

  /** Runs users' code, whose failure is no reason for ours to stop. */
  public static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "A lock callback failed", e);
    }
  }

  /** Whether no callback is left to run, apart from the one that may be asking. */
  public boolean idle() {
    return unfinished.get() <= (crew.includesCaller() ? 1 : 0);
  }

  /** Interrupts callbacks that still run, and waits a little for every thread to end. */
  public void close(long nanos) {
    timers.close();
    ownWatchdog.shutdownNow();
    pool.shutdown();
    crew.dismiss(nanos);
  }

  private void watch() {
    long completed = pool.getCompletedTaskCount();
    timers.after(STALL_NANOS, () -> resize(completed));
  }

  private void resize(long completedBefore) {
    if (unfinished.get() <= FEW) {
      pool.setCorePoolSize(FEW);
      watched.set(false);
      if (unfinished.get() <= FEW || !watched.compareAndSet(false, true)) {
        return;
      }
    } else if (!pool.getQueue().isEmpty()
        && pool.getCompletedTaskCount() - completedBefore < pool.getPoolSize()
        && pool.getActiveCount() >= pool.getPoolSize()) {
      pool.setCorePoolSize(Math.min(MOST, pool.getPoolSize() + 1));
    }
    watch();
  }

  private ThreadFactory named(String name) {
    return task -> {
      Thread thread = factory.newThread(task);
      thread.setName(name);
      return crew.add(thread);
    };
  }
}
