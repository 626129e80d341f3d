package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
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

  private static final long START_CHECK_NANOS = 100_000_000;

  private final ThreadFactory factory;
  private final OwnedThreads owned = new OwnedThreads();
  private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final @Nullable Scheduler given;
  private final ScheduledThreadPoolExecutor ownWatchdog;
  private final Timers timers;
  private final LongConsumer parker;
  private final Consumer<Thread> unparker;
  private final Executor callbacks;
  private final Executor interrupter;
  private final Executor logWriter;
  private final Log log;

  /** No thread starts until it is needed. With a {@code watchdog} given, our own only stands by. */
  public Threads(ThreadFactory factory, @Nullable ScheduledExecutorService watchdog) {
    this(factory, watchdog, null);
  }

  /** Starts no thread at all, and leaves everything to the scheduler. */
  public Threads(Scheduler scheduler) {
    this(Thread::new, null, scheduler);
  }

  private Threads(
      ThreadFactory factory,
      @Nullable ScheduledExecutorService watchdog,
      @Nullable Scheduler given) {
    this.factory = factory;
    this.given = given;
    parker = given != null ? given::park : Threads::park;
    unparker = given != null ? given::unpark : LockSupport::unpark;
    ownWatchdog = new ScheduledThreadPoolExecutor(1, named("holdfast-watchdog"));
    ownWatchdog.setRemoveOnCancelPolicy(true);
    interrupter = newSerial(Integer.MAX_VALUE);
    logWriter = newSerial(MOST_QUEUED);
    log = log(Threads.class.getName());
    callbacks = given != null ? given : new CallbackPool(newPool(CallbackPool.FEW), newPool(1));
    timers =
        given != null
            ? given.timers()
            : new Timers(ownWatchdog, watchdog, System::nanoTime, logWriter);
  }

  public Timers timers() {
    return timers;
  }

  /** If the system has no thread to give, this throws, where a timer could only fail in silence. */
  public void startWatchdog() {
    if (given == null) {
      ownWatchdog.prestartCoreThread();
    }
  }

  public RandomGenerator random() {
    return given != null ? given.random() : ThreadLocalRandom.current();
  }

  /** A name for this manager that no other has. */
  public String newClientId() {
    return HexFormat.of().formatHex(unguessable(10));
  }

  /** Random bytes that are fit for a secret. With a {@link Scheduler}, they come from its seed. */
  public byte[] unguessable(int length) {
    byte[] bytes = new byte[length];
    (given != null ? given.random() : new SecureRandom()).nextBytes(bytes);
    return bytes;
  }

  /** For the calling thread to wait on, while it runs the tasks of its own call. */
  public CallerThread callerThread() {
    return new CallerThread(parker, unparker, timers);
  }

  /** {@link Futures#await}, but parks through the {@link Scheduler}, if one was given. */
  public <T extends @Nullable Object> T await(CompletableFuture<T> future) {
    if (!future.isDone()) {
      CallerThread caller = callerThread();
      Futures.whenDone(future, (result, failure) -> caller.execute(() -> {}));
      caller.runUntilDone(future, () -> {});
    }
    return Futures.resultOf(future);
  }

  /** Polls until the condition holds or the time is up. Keeps the interrupt flag. */
  public void waitUntil(BooleanSupplier condition, long nanos) {
    Waits.until(condition, nanos, timers::now, parker);
  }

  public Log log(String name) {
    return new Log(name, logWriter);
  }

  /** Runs a task that may block or throw. */
  public void callBack(Runnable task) {
    submit(callbacks, () -> runCallback(task));
  }

  /**
   * Runs users' long-lived code on a new thread, and returns what interrupts it. {@link #close}
   * waits for that thread only once it has gone on to {@code afterwards}.
   *
   * @param afterwards is called once: with null after the task, or with why the task never began
   */
  public Runnable start(String name, Runnable task, Consumer<@Nullable Throwable> afterwards) {
    if (given != null) {
      return given.start(
          () -> {
            task.run();
            afterwards.accept(null);
          });
    }
    AtomicBoolean begun = new AtomicBoolean();
    Runnable body =
        () -> {
          begun.set(true);
          task.run();
          owned.add(Thread.currentThread());
          afterwards.accept(null);
        };
    try {
      Thread thread = factory.newThread(body);
      thread.setName(name);
      thread.start();
      watchStart(thread, begun, afterwards);
      return thread::interrupt;
    } catch (RuntimeException | Error noThread) {
      afterwards.accept(noThread);
      return () -> {};
    }
  }

  /** A managed thread first sets up its context, and ends without a word to us if that fails. */
  private void watchStart(Thread thread, AtomicBoolean begun, Consumer<Throwable> failed) {
    boolean alive = thread.isAlive();
    if (!begun.get() && alive) {
      timers.after(START_CHECK_NANOS, () -> watchStart(thread, begun, failed));
    } else if (!begun.get()) {
      callBack(
          () -> failed.accept(new IllegalStateException("Its thread ended before the task began")));
    }
  }

  /** Runs a task that interrupts a thread. That can block, and must not wait behind callbacks. */
  public void interrupt(Runnable interruption) {
    interrupter.execute(interruption);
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
  public void runCallback(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      log.log(Level.WARNING, "A lock callback failed", e);
    }
  }

  /** Whether no task is left to run, apart from the one that may be asking. */
  public boolean idle() {
    return unfinished.get() <= (owned.includesCaller() ? 1 : 0);
  }

  /** Interrupts tasks that still run, and waits a little for every thread to end. */
  public void close(long nanos) {
    timers.close();
    ownWatchdog.shutdownNow();
    pools.forEach(pool -> pool.setKeepAliveTime(1, NANOSECONDS));
    owned.stopAll(nanos);
  }

  private static void park(long nanos) {
    if (nanos >= Timers.NEVER) {
      LockSupport.park();
    } else {
      LockSupport.parkNanos(nanos);
    }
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
      return owned.add(thread);
    };
  }
}
