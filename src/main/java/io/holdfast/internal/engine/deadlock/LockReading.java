package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One lock as the store has it, against which the reports about it are checked. */
final class LockReading {
  static final LockReading NONE = new LockReading(new Snapshot("", List.of(), 0), List.of(), 0);

  private final String name;
  private final long readAfter;
  private final Set<String> holders;
  private final Map<String, Integer> places = new HashMap<>();

  /** The writers that have a reader behind them. */
  private final List<QueuedWaiter> writersAhead;

  /**
   * @param readAfter the time of a reading of the reports that came before this one
   */
  LockReading(Snapshot lock, List<QueuedWaiter> queue, long readAfter) {
    this.readAfter = readAfter;
    name = lock.name();
    holders = lock.holdings().stream().map(Snapshot.Holding::id).collect(toSet());
    queue.forEach(waiter -> places.put(waiter.id(), places.size()));
    int lastReader = queue.stream().map(QueuedWaiter::limit).toList().lastIndexOf(Request.SHARED);
    writersAhead =
        queue.stream()
            .limit(lastReader + 1L)
            .filter(waiter -> waiter.limit() == Request.EXCLUSIVE)
            .toList();
  }

  boolean isHeldBy(String id) {
    return holders.contains(id);
  }

  /** As {@link WaitGraph} wants it. */
  int placeOf(ReportedWait wait) {
    return places.getOrDefault(wait.requestId(), WaitGraph.NOT_QUEUED);
  }

  /** A wait in its manager's local queue has no place in the store, so it is believed. */
  boolean stillWaits(ReportedWait wait) {
    return wait.requestId().isEmpty() || places.containsKey(wait.requestId());
  }

  /** Whether readers would still be behind a writer if one writer left. */
  boolean hasSeveralWritersAhead() {
    return writersAhead.size() > 1;
  }

  /** The first writer that holds up a reader, as last seen at its manager's latest heartbeat. */
  Optional<ReportedWait> firstWriterAhead() {
    return writersAhead.stream()
        .findFirst()
        .map(
            writer -> {
              long heartbeat = readAfter - (Store.SESSION_MILLIS - writer.lapsesInMillis());
              return ReportedWait.unreportedWriter(name, writer.id(), writer.owner(), heartbeat);
            });
  }

  int records() {
    return holders.size() + places.size();
  }
}
