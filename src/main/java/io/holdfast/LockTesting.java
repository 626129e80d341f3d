package io.holdfast;

import io.holdfast.internal.engine.MemoryOutage;

/**
 * Causes faults in an application's own tests, which run on {@code holdfast.url=memory:}. Holdfast
 * never chooses that store by itself, so a missing URL cannot turn into a local lock in production.
 *
 * <p>To make a holder lose its lock, call {@link DistributedLock#forceUnlock}. On this store the
 * holder notices at once.
 */
public final class LockTesting {
  private LockTesting() {}

  /**
   * Makes the store unreachable for this manager until the result is closed.
   *
   * <pre>{@code
   * try (LockTesting.Outage outage = LockTesting.outage(locks)) {
   *   assertThrows(LockUnavailableException.class, () -> orders.place(order));
   * }
   * }</pre>
   *
   * <p>The manager behaves as it does when Redis refuses connections:
   *
   * <ul>
   *   <li>An acquisition keeps trying for as long as it would wait, and then throws {@link
   *       LockUnavailableException}. An untimed {@code lock()} tries for one {@code
   *       holdfast.lease}. Re-entry still works.
   *   <li>{@code isLocked}, {@code info}, {@code forceUnlock} and {@code list} throw that exception
   *       at once.
   *   <li>A hold stays valid until its lease runs out. A renewed one is then lost as {@link
   *       LockLost.Reason#UNREACHABLE}.
   *   <li>Unlocking returns without an error. The release is retried, so the lock can stay taken
   *       for a second after the outage.
   *   <li>If another manager hands a lock to this one or forces it open, this manager notices only
   *       after the outage.
   *   <li>Closing the manager waits up to {@code holdfast.timeout} for its releases, and then
   *       leaves those locks to expire.
   *   <li>The log, the readiness check and {@code holdfast.outage.shed-after} work as on Redis.
   * </ul>
   *
   * <p>The store keeps its locks, and other managers on the same {@code memory:<name>} go on using
   * it.
   *
   * <p>Outages may overlap, and the store is reachable again once all of them are closed.
   *
   * @param manager one that was created or injected, or a wrapper that hands out its locks
   * @throws IllegalArgumentException if the manager is on Redis, or is a mock
   */
  public static Outage outage(LockManager manager) {
    return MemoryOutage.begin(manager);
  }

  /** A time in which one manager cannot reach its store. */
  public interface Outage extends AutoCloseable {
    /**
     * Ends this outage. Any thread may call it, also after the manager has closed. A second close
     * does nothing.
     */
    @Override
    void close();
  }
}
