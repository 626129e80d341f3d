package io.holdfast;

/**
 * The CDI event for a hold that ended before its owner released it. It reaches {@code @Observes}
 * and {@code @ObservesAsync} methods alike, and not on the holder's thread.
 */
public interface LockLost {

  /** Returns the name of the lock that was lost. */
  String lockName();

  /** Returns the fencing token of the lost hold. */
  long token();

  /** Returns why the hold ended. */
  Reason reason();

  /** Returns the name of the lock's manager, which is empty for the default manager. */
  default String manager() {
    return "";
  }

  /** Why a hold ended. */
  enum Reason {
    /** Its lease ran out: it was fixed, renewal had stopped, or the JVM was paused. */
    EXPIRED,
    /** Redis no longer had it: it was forced open or deleted, or Redis lost its data. */
    REMOVED,
    /** Redis confirmed no renewal before the lease ran out. */
    UNREACHABLE,
    /**
     * The manager closed while it was held. A leader's hold also has this reason after stepping
     * down, with no event.
     */
    SHUTDOWN
  }
}
