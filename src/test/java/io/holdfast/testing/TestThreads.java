package io.holdfast.testing;

import static org.assertj.core.api.Assertions.assertThat;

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
 * <p>With {@code -Dtests.virtual=true} the test's own threads are virtual. These have no group to
 * pass on, so managers' threads then go unchecked, and warnings count if they name the test's
 * locks.
 */
final class TestThreads extends ThreadGroup implements ThreadFactory {
  private static final boolean VIRTUAL = Boolean.getBoolean("tests.virtual");
  private static final Set<TestThreads> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    // A test's warnings are its business, and stay off the console.
    for (Handler console : Logger.getLogger("").getHandlers()) {
      if (console instanceof ConsoleHandler) {
        console.setFilter(entry -> RUNNING.stream().noneMatch(test -> test.collect(entry)));
      }
    }
  }

  private final List<String> warnings = Collections.synchronizedList(new ArrayList<>());
  private final Queue<Throwable> uncaught = new ConcurrentLinkedQueue<>();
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
    uncaught.add(failure);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  void assertManagersLeftNone() {
    Thread[] threads = new Thread[activeCount() + 16];
    assertThat(Stream.of(threads).limit(enumerate(threads)).map(Thread::getName))
        .as("threads of closed managers")
        .noneMatch(name -> name.startsWith("holdfast"));
    assertThat(uncaught).as("uncaught exceptions").isEmpty();
  }

  void end() {
    RUNNING.remove(this);
  }

  private boolean collect(LogRecord entry) {
    String text = entry.getMessage() + (entry.getThrown() == null ? "" : ": " + entry.getThrown());
    boolean ours = equals(Thread.currentThread().getThreadGroup()) || text.contains(getName());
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
