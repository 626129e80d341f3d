package io.holdfast;

import io.holdfast.internal.engine.MemoryOutage;

/** Causes faults in an application's own tests, which run on {@code holdfast.url=memory:}. */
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
   * <p>The manager behaves as it does when Redis refuses connections. A call keeps trying for as
   * long as it would wait, and then throws {@link LockUnavailableException}. A hold stays valid
   * until its lease runs out. Unlocking returns without an error, and the release is retried. The
   * store keeps its locks, and other managers on the same {@code memory:<name>} go on using it.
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
