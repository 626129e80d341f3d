package io.holdfast.internal.concurrent;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The threads that something has started, kept so that none outlives it. */
public final class OwnedThreads {
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  private volatile int sizeAfterPurge;

  public Thread add(Thread thread) {
    if (threads.size() >= 2 * sizeAfterPurge) {
      threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
      sizeAfterPurge = threads.size();
    }
    threads.add(thread);
    return thread;
  }

  boolean includesCaller() {
    return threads.contains(Thread.currentThread());
  }

  /** Interrupts all but the caller, and waits up to this long for them to end. */
  public void stopAll(long nanos) {
    threads.remove(Thread.currentThread());
    threads.forEach(Thread::interrupt);
    Waits.until(() -> threads.stream().noneMatch(Thread::isAlive), nanos);
    threads.clear();
  }
}
