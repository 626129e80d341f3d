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

  /** Returns how many are waiting for the lock. */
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
