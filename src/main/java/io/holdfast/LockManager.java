package io.holdfast;

import io.holdfast.internal.Managers;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Hands out locks by name, and owns the connections and threads behind them. One manager serves a
 * whole application from any number of threads. In a CDI container, inject it; elsewhere, {@link
 * #create(String) create} it and close it at exit.
 *
 * <p>A name is any well-formed, non-blank text of up to 1,024 UTF-8 bytes; anything else is an
 * {@link IllegalArgumentException}. The {@code get…} methods are cheap and do not contact Redis, so
 * there is no need to keep what they return.
 *
 * <p>For one name, {@link #getLock}, {@link #getFairLock}, the write side of {@link
 * #getReadWriteLock} and a {@linkplain #getSemaphore semaphore} of one permit are the same lock.
 */
public interface LockManager extends AutoCloseable {

  /**
   * Creates a manager with default settings. It needs no Jakarta or MicroProfile jar, and succeeds
   * even while Redis is down.
   *
   * @param url {@code redis://host:port}, {@code rediss://…} for TLS, or {@code memory:} in tests
   * @throws IllegalArgumentException if the URL is malformed
   */
  static LockManager create(String url) {
    return create(Collections.singletonMap("holdfast.url", url));
  }

  /**
   * Creates a manager as {@link #create(String)} does, from any number of settings.
   *
   * @param settings values by their full keys, such as {@code holdfast.url} and {@code
   *     holdfast.lease}
   * @throws IllegalArgumentException if a setting is missing or bad; the message names its key
   */
  static LockManager create(Map<String, String> settings) {
    return Managers.create(settings);
  }

  /** Returns the exclusive lock of this name. It starves no waiter, but promises no order. */
  DistributedLock getLock(String name);

  /** Is {@link #getLock} under Redisson's name for it: every lock has fencing tokens. */
  DistributedLock getFencedLock(String name);

  /**
   * Returns the exclusive lock of this name, taken first come, first served across JVMs. A waiter
   * that falls silent for some seconds rejoins at the back.
   *
   * @throws UnsupportedOperationException under Redlock
   */
  DistributedLock getFairLock(String name);

  /** Returns the lock of this name as a pair: many readers, or one writer. */
  DistributedReadWriteLock getReadWriteLock(String name);

  /**
   * Returns a lock that up to {@code permits} owners hold at once, each with a lease and a token of
   * its own. Re-entry takes no further permit. Acquiring it while the name is in use as another
   * kind of lock, or with another count, throws {@link IllegalStateException}. To change a count
   * while it is in use, set {@code holdfast.semaphore.mixed-counts} on every node first.
   *
   * @throws IllegalArgumentException if {@code permits} is less than one
   * @throws UnsupportedOperationException under Redlock or {@code holdfast.redisson.interop}
   */
  DistributedLock getSemaphore(String name, int permits);

  /**
   * Returns a lock that is held when all the named locks are. Members are taken in one global
   * order, so callers that hold nothing else cannot deadlock. Duplicates are removed, and losing
   * one member loses the hold.
   *
   * @throws IllegalArgumentException unless there are 1 to 1,000 members
   */
  DistributedLock getMultiLock(String... names);

  /** Is {@link #getMultiLock(String...)} for a collection of names. */
  DistributedLock getMultiLock(Collection<String> names);

  /**
   * Is {@link #getMultiLock(String...)} for locks of any kind, which may belong to other managers.
   * Members are identified by manager and name, and a write lock subsumes the read lock of its
   * name.
   */
  DistributedLock getMultiLock(DistributedLock... locks);

  /**
   * Stands for election, and returns at once. While this manager holds the fair lock of this name,
   * the task runs on a thread of its own. The lease is the shorter of 10 s and {@code
   * holdfast.lease}. It is renewed, and {@code holdfast.max-hold} does not apply. Under Redlock,
   * candidates are elected in no particular order.
   *
   * @throws LockUnavailableException if the manager is closed, or its shutdown has begun
   */
  default Leadership lead(String name, Leadership.Task task) {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement lead");
  }

  /**
   * Is {@link #lead(String, Leadership.Task)} with another lease, which is how long a crashed
   * leader goes without a successor.
   *
   * @throws IllegalArgumentException if the lease is shorter than 100 ms
   */
  default Leadership lead(String name, Duration lease, Leadership.Task task) {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement lead");
  }

  /**
   * Returns the hold of the innermost {@link Locked} call on this thread. In an asynchronous
   * method, call this in the method's body and keep the result for the later stages.
   *
   * @throws IllegalStateException if this thread is in no such call
   */
  Hold currentHold();

  /**
   * Describes the locks in use, in any JVM, whose names start with a prefix. It scans Redis's keys,
   * so it is meant for operators rather than for every request.
   *
   * @param namePrefix plain text, not a pattern; empty for all locks
   * @param limit the most locks to return
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed
   */
  List<LockInfo> list(String namePrefix, int limit);

  /** Tells whether the manager has been closed, and so grants no more locks. */
  boolean isClosed();

  /**
   * Wakes all waiters with {@link LockUnavailableException}, gives holders up to {@code
   * holdfast.shutdown.grace} to finish, and then stops every thread and connection.
   *
   * <p>Locks held by the closing thread, or by a dead one, are released with no wait. A hold that
   * outlasts the grace is declared lost, and is left to expire unless its owner lets go or {@code
   * holdfast.shutdown.release-all} is set. The injected manager refuses this call, because the
   * container owns it.
   *
   * @throws IllegalStateException on the injected manager
   */
  @Override
  void close();
}
