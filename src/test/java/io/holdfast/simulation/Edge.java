package io.holdfast.simulation;

/**
 * One blocked thread waits for another.
 *
 * @param blocker holds the lock, or if {@code behindWriter} is queued for it ahead of the waiter
 * @param through null, or the name of a writer that is queued ahead of the waiter, a reader, and
 *     waits for the blocker. That writer need not be a blocked thread.
 */
record Edge(
    Blocked waiter,
    String lock,
    Blocked blocker,
    boolean behindWriter,
    String through,
    Basis basis) {

  /** Whether an edge may be part of a deadlock. Of two that apply, the later one counts. */
  enum Basis {
    /** It must be counted. */
    SURE,
    /** It may be counted: the simulation cannot tell, as of a renewal that is about to stop. */
    UNSURE,
    // These must not be counted.
    HANDLE,
    FIXED_LEASE,
    DETECTION_OFF;

    Basis and(Basis other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  boolean isSure() {
    return basis == Basis.SURE;
  }

  boolean mayCount() {
    return basis == Basis.SURE || basis == Basis.UNSURE;
  }

  int limit() {
    return waiter.call.wish.limit();
  }

  /** The call of a multi-lock has several waits, one after another. */
  record Wait(Blocked blocked, String lock) {}

  Wait asWait() {
    return new Wait(waiter, lock);
  }

  @Override
  public String toString() {
    return waiter.call.who
        + (behindWriter ? " behind " : " on ")
        + lock
        + (through == null ? "" : " through " + through)
        + " of "
        + blocker.call.who;
  }
}
