package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The threads of one store: one for each connection, and one that keeps time. */
final class Threads {
  private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();

  private final List<Thread> made = new ArrayList<>();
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
  synchronized Thread create(String name, Runnable task) {
    Thread thread = new Thread(null, task, "holdfast-redis-".concat(name), 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    made.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    made.add(thread);
    return thread;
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
    List<Thread> others;
    synchronized (this) {
      others = new ArrayList<>(made);
    }
    others.remove(Thread.currentThread());
    others.forEach(Thread::interrupt);
    long deadline = System.nanoTime() + SECONDS.toNanos(10);
    boolean interrupted = false;
    for (Thread thread : others) {
      while (thread.isAlive() && deadline - System.nanoTime() > 0) {
        try {
          NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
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
