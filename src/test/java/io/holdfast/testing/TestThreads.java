package io.holdfast.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.concurrent.Waits;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * The threads of one test, and the warnings that they log. A manager's threads join the group of
 * the thread that starts them, which tells them apart from those of the tests running alongside.
 *
 * <p>Virtual threads and the common pool's workers cannot join the group. A test with such callers
 * runs alone, and answers for every new thread, warning and uncaught exception in the JVM.
 */
final class TestThreads extends ThreadGroup implements ThreadFactory {
  private static final boolean VIRTUAL = CallerKind.CHOSEN == CallerKind.VIRTUAL;
  private static final boolean ALONE = CallerKind.CHOSEN.runsAlone();
  private static final Set<TestThreads> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    // A test's warnings are its business, and stay off the console.
    for (Handler console : Logger.getLogger("").getHandlers()) {
      if (console instanceof ConsoleHandler) {
        console.setFilter(entry -> RUNNING.stream().noneMatch(test -> test.collect(entry)));
      }
    }
    if (ALONE) {
      Thread.setDefaultUncaughtExceptionHandler(
          (thread, failure) -> RUNNING.forEach(test -> test.fail(failure)));
    }
  }

  private final Set<Thread> earlier = ALONE ? Thread.getAllStackTraces().keySet() : Set.of();
  private final List<String> warnings = Collections.synchronizedList(new ArrayList<>());
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  TestThreads(String testId) {
    super(testId);
    RUNNING.add(this);
  }

  @Override
  public Thread newThread(Runnable task) {
    return newThread(task, VIRTUAL);
  }

  Thread newThread(Runnable task, boolean virtual) {
    Thread thread = virtual ? newVirtualThread(task) : new Thread(this, task);
    thread.setName("test-" + count.incrementAndGet());
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    fail(failure);
  }

  /** Fails the test once it has ended, from any thread. */
  void fail(Throwable failure) {
    failures.add(failure);
  }

  void assertNoneFailed() {
    Throwable first = failures.peek();
    if (first != null) {
      throw new AssertionError("On one of the test's threads: " + first, first);
    }
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** A future of a closed manager completes on a thread that ends a moment later. */
  void assertManagersLeftNone() {
    Waits.until(
        () -> alive().noneMatch(thread -> thread.getName().startsWith("holdfast")),
        SECONDS.toNanos(1));
    assertThat(alive().map(Thread::getName))
        .as("threads of closed managers")
        .noneMatch(name -> name.startsWith("holdfast"));
  }

  void end() {
    RUNNING.remove(this);
  }

  private Stream<Thread> alive() {
    if (ALONE) {
      return Thread.getAllStackTraces().keySet().stream().filter(t -> !earlier.contains(t));
    }
    Thread[] threads = new Thread[activeCount() + 16];
    return Stream.of(threads).limit(enumerate(threads));
  }

  private boolean collect(LogRecord entry) {
    String text = entry.getMessage() + (entry.getThrown() == null ? "" : ": " + entry.getThrown());
    boolean ours =
        ALONE || equals(Thread.currentThread().getThreadGroup()) || text.contains(getName());
    if (ours && entry.getLevel().intValue() >= Level.WARNING.intValue()) {
      warnings.add(text);
    }
    return ours;
  }

  private static Thread newVirtualThread(Runnable task) {
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Method unstarted =
          Class.forName("java.lang.Thread$Builder").getMethod("unstarted", Runnable.class);
      return (Thread) unstarted.invoke(builder, task);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Virtual threads need JDK 21 or later", e);
    }
  }
}
