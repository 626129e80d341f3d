package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Finds deadlocks in the managers' reports, and checks them against the locks themselves. A manager
 * may not know yet that its hold was removed or its wait granted, and only the store knows the
 * order of a queue.
 */
public final class DeadlockSearch {
  private final Map<String, Set<String>> holders = new ConcurrentHashMap<>();
  private final Map<String, Integer> placesInQueue = new ConcurrentHashMap<>();

  private DeadlockSearch() {}

  /** One circle of each deadlock, for a client that has no blocked threads of its own. */
  public static CompletableFuture<List<Circle>> circles(Store store) {
    return store
        .exchangeReports(new byte[0])
        .thenCompose(
            stored -> {
              List<ReportedWait> suspects =
                  suspected(Report.merge(stored)).stream()
                      .flatMap(deadlock -> deadlock.waits().stream())
                      .toList();
              DeadlockSearch search = new DeadlockSearch();
              return search.read(store, suspects).thenApply(done -> search.confirmed(suspects));
            })
        .thenApply(
            found ->
                found.stream().map(deadlock -> deadlock.circleFrom(deadlock.chosen())).toList());
  }

  /** What the reports alone suggest, if every queued writer is ahead of every reader. */
  static List<Deadlock> suspected(Report all) {
    return Deadlock.among(all.waits(), (writer, reader) -> true);
  }

  /**
   * The deadlocks among these waits that the store confirms. A lock that cannot be read confirms
   * nothing, and does not keep deadlocks on other locks from being found.
   *
   * @param executor works out the result
   */
  static CompletableFuture<List<Deadlock>> confirm(
      Store store, List<ReportedWait> suspects, Executor executor) {
    DeadlockSearch search = new DeadlockSearch();
    return search
        .read(store, suspects)
        .handleAsync((done, failure) -> search.confirmed(suspects), executor);
  }

  private CompletableFuture<Void> read(Store store, List<ReportedWait> suspects) {
    List<CompletableFuture<Void>> reads = new ArrayList<>();
    for (String name : locksOf(suspects.stream())) {
      reads.add(
          store
              .inspect(name)
              .thenAccept(
                  lock ->
                      holders.put(
                          name, lock.holdings().stream().map(Holding::id).collect(toSet()))));
    }
    for (String name : locksOf(suspects.stream().filter(ReportedWait::isReader))) {
      reads.add(store.queue(name).thenAccept(this::notePlaces));
    }
    return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new));
  }

  private static List<String> locksOf(Stream<ReportedWait> waits) {
    return waits.map(ReportedWait::lock).distinct().toList();
  }

  private void notePlaces(List<QueuedWaiter> queue) {
    for (int place = 0; place < queue.size(); place++) {
      placesInQueue.put(queue.get(place).id(), place);
    }
  }

  private List<Deadlock> confirmed(List<ReportedWait> suspects) {
    List<ReportedWait> waits = new ArrayList<>();
    for (ReportedWait wait : suspects) {
      if (!holds(wait.lock(), wait.requestId())) {
        waits.add(
            wait.withHolds(
                wait.holds().stream().filter(hold -> holds(hold.lock(), hold.id())).toList()));
      }
    }
    return Deadlock.among(waits, this::isAhead);
  }

  private boolean holds(String name, String id) {
    return holders.getOrDefault(name, Set.of()).contains(id);
  }

  private boolean isAhead(ReportedWait writer, ReportedWait reader) {
    Integer writers = placesInQueue.get(writer.requestId());
    Integer readers = placesInQueue.get(reader.requestId());
    return writers != null && readers != null && writers < readers;
  }
}
