package io.holdfast.internal.redis.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.OwnedThreads;
import io.holdfast.internal.concurrent.Threads;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one store: one for each connection, one that keeps time, and short-lived ones for
 * the log and for {@link BlockingTasks}.
 */
public final class IoThreads {
  private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();

  private final OwnedThreads owned = new OwnedThreads();
  private final OwnedThreads blocking = new OwnedThreads();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, task -> create("timer", task));
  private final ThreadPoolExecutor logWriter =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(Threads.MOST_QUEUED),
          task -> blocking.add(daemon("log", task)),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Whether this is a virtual thread, whose interruption would close a socket that it uses. */
  public static boolean isVirtual() {
    try {
      return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
    } catch (Throwable e) {
      return true;
    }
  }

  /** A daemon thread that inherits neither thread-locals nor a class loader from its creator. */
  Thread create(String name, Runnable task) {
    return owned.add(daemon(name, task));
  }

  public Log log(Class<?> source) {
    return new Log(source.getName(), logWriter);
  }

  /** Starts a task that may never return. Returns null if the store has closed. */
  synchronized @Nullable Thread startBlocking(String name, Runnable task) {
    if (timer.isShutdown()) {
      return null;
    }
    Thread thread = daemon(name, task);
    thread.start();
    return blocking.add(thread);
  }

  /** Runs a task that never blocks after a delay. Returns false if the store has closed. */
  public boolean after(long nanos, Runnable task) {
    try {
      Future<?> unused = timer.schedule(() -> runAndLog(task), nanos, NANOSECONDS);
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    }
  }

  /**
   * Waits for the threads, whose sockets are closed by now. One may still take a moment, as when it
   * is setting up TLS for the first time. A thread that is stuck in a look-up or in the
   * application's code, and ignores its interrupt, is left to end when that returns.
   */
  public void close() {
    synchronized (this) {
      timer.shutdownNow();
    }
    owned.stopAll(SECONDS.toNanos(10));
    logWriter.shutdown();
    blocking.stopAll(SECONDS.toNanos(1));
  }

  /** The timer would hide a task's exception in a future that nobody reads. */
  private void runAndLog(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException e) {
      log(IoThreads.class).log(Level.ERROR, "Holdfast has a bug", e);
    }
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, "holdfast-redis-".concat(name), 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    return thread;
  }

  private static @Nullable MethodHandle findIsVirtual() {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException beforeJava21) {
      return null;
    }
  }
}
