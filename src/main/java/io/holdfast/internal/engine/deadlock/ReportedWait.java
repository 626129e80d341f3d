package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import java.util.List;

/**
 * One blocked thread, as its manager tells the others. Times are in milliseconds of the store's
 * clock. The wait and its holds lasted from before {@code firstSeen} until after {@code lastSeen}.
 *
 * @param id differs from that of every other wait
 * @param limit as in {@link Request}
 * @param requestId its id in the lock's queue, or empty if it waits in its manager's local queue
 * @param arrived about when it began to wait for this name
 * @param ends about when its time is up; {@link Long#MAX_VALUE} if it is untimed
 * @param refusable whether its manager would end it to resolve a deadlock
 * @param hasSuccessor whether a caller in its manager's local queue would inherit its place
 * @param holds those of the thread's holds for which some thread may be waiting
 */
record ReportedWait(
    String id,
    Owner owner,
    String lock,
    int limit,
    String requestId,
    long firstSeen,
    long lastSeen,
    long arrived,
    long ends,
    boolean refusable,
    boolean hasSuccessor,
    List<Hold> holds) {

  /** A renewed lease that is not released while the thread is blocked. */
  record Hold(String lock, String id, boolean exclusive) {}

  /**
   * A writer that no report has, since it blocks no thread or its callers wait only briefly. It
   * matters only ahead of a reader, so it has been there for as long as that reader has.
   */
  static ReportedWait unreportedWriter(String lock, String requestId, Owner owner, long lastSeen) {
    return new ReportedWait(
        "writer " + requestId,
        owner,
        lock,
        Request.EXCLUSIVE,
        requestId,
        0,
        lastSeen,
        0,
        Long.MAX_VALUE,
        false,
        false,
        List.of());
  }

  /** The same wait, with only the holds that the store confirmed, and last seen by that time. */
  ReportedWait asConfirmed(long time, List<Hold> confirmed) {
    long until = Math.min(lastSeen, time);
    return new ReportedWait(
        id,
        owner,
        lock,
        limit,
        requestId,
        firstSeen,
        until,
        arrived,
        ends,
        refusable,
        hasSuccessor,
        confirmed);
  }

  boolean isReader() {
    return limit == Request.SHARED;
  }

  /** Whether a reader that is queued after it has to wait for it. */
  boolean isQueuedWriter() {
    return limit == Request.EXCLUSIVE && !requestId.isEmpty();
  }
}
