package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One lock as the store has it, against which the reports about it are checked. */
final class LockReading {
  static final LockReading NONE = new LockReading(new Snapshot("", List.of(), 0), List.of(), 0);

  /**
   * How long a blocked writer's manager may take to report it, once a reader wants the lock. Only
   * then is a writer taken to be unreported, since its own wait may be the one to refuse.
   */
  static final long TIME_TO_REPORT_MILLIS = 1_000;

  /** A writer's heartbeats come every second. One that is silent for longer may have crashed. */
  private static final long LONGEST_SILENCE_MILLIS = 1_500;

  private final long readAfter;
  private final Set<String> holders;
  private final Map<String, Integer> places = new HashMap<>();

  private final List<ReportedWait> writersAhead;

  /**
   * @param readAfter a time that the store's clock had shown before this lock was read
   */
  LockReading(Snapshot lock, List<QueuedWaiter> queue, long readAfter) {
    this.readAfter = readAfter;
    holders = lock.holdings().stream().map(Snapshot.Holding::id).collect(toSet());
    queue.forEach(waiter -> places.put(waiter.id(), places.size()));
    int lastReader = queue.stream().map(QueuedWaiter::limit).toList().lastIndexOf(Request.SHARED);
    writersAhead =
        queue.stream()
            .limit(lastReader + 1L)
            .filter(waiter -> waiter.limit() == Request.EXCLUSIVE)
            .filter(writer -> sinceHeartbeat(writer) <= LONGEST_SILENCE_MILLIS)
            .limit(2)
            .map(writer -> asUnreported(lock.name(), writer, readAfter))
            .toList();
  }

  /** A crashed writer keeps its place for a while, so it counts only up to its last heartbeat. */
  private static ReportedWait asUnreported(String lock, QueuedWaiter writer, long readAfter) {
    long lastSeen = readAfter - Math.max(sinceHeartbeat(writer), TIME_TO_REPORT_MILLIS);
    return ReportedWait.unreportedWriter(lock, writer.id(), writer.owner(), lastSeen);
  }

  private static long sinceHeartbeat(QueuedWaiter writer) {
    return Store.SESSION_MILLIS - writer.lapsesInMillis();
  }

  long readAfter() {
    return readAfter;
  }

  boolean isHeldBy(String id) {
    return holders.contains(id);
  }

  /** Its place in the queue, from 0, or {@link WaitGraph#NOT_QUEUED}. */
  int placeOf(ReportedWait wait) {
    return places.getOrDefault(wait.requestId(), WaitGraph.NOT_QUEUED);
  }

  /** A wait in its manager's local queue has no place in the store, so it is believed. */
  boolean stillWaits(ReportedWait wait) {
    return wait.requestId().isEmpty() || places.containsKey(wait.requestId());
  }

  /**
   * The first two live writers that have a reader behind them. One is enough to close a circle, and
   * the second shows that ending the first would not open it.
   */
  List<ReportedWait> writersAhead() {
    return writersAhead;
  }

  int records() {
    return holders.size() + places.size();
  }
}
