package io.holdfast;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What Redis knew about a lock at one moment. It is for people, and may be stale on arrival. */
public interface LockInfo {

  /** Returns the lock's name, without the key prefix. */
  String name();

  /** Returns the holders in all JVMs; none if the lock is free. */
  List<Holder> holders();

  /**
   * Returns the number of places in the lock's queue in Redis, plus the callers of this manager
   * that wait without one.
   *
   * <p>A waiter has its own place if it waits for a fair lock, a read lock or one of several
   * permits, or if it has its own lease or a minimum hold. All other callers of one manager, such
   * as those of a plain {@code lock()}, share one place. For example, if five such callers wait on
   * each of two nodes, each of those nodes counts six, and any other node counts two. For the true
   * total, add up the metric {@code holdfast.lock.waiting}.
   */
  int waiters();

  /** One holder of a lock. */
  interface Holder {

    /** Returns the holder's {@code holdfast.node}: by default, its host name and process id. */
    String node();

    /** Returns the name of the thread that asked for the lock, or a reservation's owner. */
    String thread();

    /** Returns when the lock was granted, by Redis's clock. */
    Instant since();

    /** Returns how long the hold lasts if it is not renewed again. */
    Duration remaining();

    /** Tells whether this is the only possible holder, rather than a reader or a permit's owner. */
    boolean exclusive();
  }
}
