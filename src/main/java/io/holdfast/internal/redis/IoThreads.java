package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Crew;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The threads of one store: one for each connection, and one that keeps time. */
final class IoThreads {
  private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();

  private final Crew crew = new Crew();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, task -> create("timer", task));

  /** Whether this is a virtual thread, whose interruption would close a socket that it uses. */
  static boolean isVirtual() {
    try {
      return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
    } catch (Throwable e) {
      return true;
    }
  }

  /** A daemon thread that inherits neither thread-locals nor a class loader from its creator. */
  Thread create(String name, Runnable task) {
    Thread thread = new Thread(null, task, "holdfast-redis-".concat(name), 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    return crew.add(thread);
  }

  /** Runs a task that never blocks after a delay. Returns false if the store has closed. */
  boolean after(long nanos, Runnable task) {
    try {
      timer.schedule(task, nanos, NANOSECONDS);
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    }
  }

  /**
   * Waits for the threads, whose sockets are closed by now. One may still take a moment, as when it
   * is setting up TLS for the first time. The limit is for a name look-up that hangs.
   */
  void close() {
    timer.shutdownNow();
    crew.dismiss(SECONDS.toNanos(10));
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
