package io.holdfast.internal.engine.deadlock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Finds deadlocks in the managers' reports, and checks them against the locks themselves. A manager
 * may not know yet that its hold was removed or its wait granted, and only the store knows the
 * order of a queue.
 *
 * <p>A deadlock can last for good, and be large. So a lock is read again at once only if other
 * waits now concern it, and otherwise the less often the more there is to read. Calls must not
 * overlap.
 */
public final class DeadlockSearch {
  /** The time between two readings of a lock, for each lock that is being read. */
  private static final long PAUSE_PER_LOCK = 25 * Timing.MILLI;

  /** Reading this many holders or waiters costs the store as much as reading another lock. */
  private static final int RECORDS_PER_LOCK = 10;

  /** A lock as the store has it: the ids of its holders, and the place of each id in its queue. */
  private record Facts(Set<String> holders, Map<String, Integer> places) {
    static final Facts UNKNOWN = new Facts(Set.of(), Map.of());

    static Facts of(Snapshot lock, List<QueuedWaiter> queue) {
      Map<String, Integer> places = new HashMap<>();
      queue.forEach(waiter -> places.put(waiter.id(), places.size()));
      return new Facts(lock.holdings().stream().map(Holding::id).collect(toSet()), places);
    }
  }

  /**
   * @param concerned the ids of the waits that want or hold the lock
   * @param earlier what an earlier reading for the same waits found
   */
  private record Reading(
      List<String> concerned, long start, CompletableFuture<Facts> result, Facts earlier) {
    Facts facts() {
      return result.isCompletedExceptionally() ? Facts.UNKNOWN : result.getNow(earlier);
    }

    boolean isDue(long now, int locks) {
      int records = facts().holders().size() + facts().places().size();
      return result.isDone()
          && now - start >= PAUSE_PER_LOCK * (locks + records / RECORDS_PER_LOCK);
    }
  }

  private final Store store;
  private final Map<String, Reading> readings = new HashMap<>();

  DeadlockSearch(Store store) {
    this.store = store;
  }

  /** One circle of each deadlock, for a client that has no blocked threads of its own. */
  public static CompletableFuture<List<Circle>> circles(Store store) {
    DeadlockSearch search = new DeadlockSearch(store);
    return store
        .exchangeReports(new byte[0])
        .thenApply(stored -> suspects(Report.merge(stored), wait -> true))
        .thenCompose(
            suspects -> search.read(suspects, 0).thenApply(done -> search.confirmed(suspects)))
        .thenApply(
            found ->
                found.stream().map(deadlock -> deadlock.circleFrom(deadlock.chosen())).toList());
  }

  /**
   * The waits of each deadlock that has a wait of interest, by the reports alone. That is as if
   * every writer were queued ahead of every reader.
   */
  static List<ReportedWait> suspects(Report all, Predicate<ReportedWait> ofInterest) {
    if (all.waits().stream().noneMatch(ofInterest)) {
      return List.of();
    }
    return Deadlock.among(all.waits(), wait -> wait.isReader() ? 1 : 0).stream()
        .map(Deadlock::waits)
        .filter(waits -> waits.stream().anyMatch(ofInterest))
        .flatMap(List::stream)
        .toList();
  }

  /** Reads those of the suspects' locks that are due, and forgets all others. */
  CompletableFuture<Void> read(List<ReportedWait> suspects, long now) {
    Map<String, List<String>> concerned = new LinkedHashMap<>();
    Set<String> withReaders = new HashSet<>();
    for (ReportedWait wait : suspects) {
      concerned
          .computeIfAbsent(wait.lock(), name -> new ArrayList<>())
          .add(wait.id() + " " + wait.requestId());
      if (wait.isReader()) {
        withReaders.add(wait.lock());
      }
    }
    for (ReportedWait wait : suspects) {
      wait.holds().stream()
          .map(hold -> concerned.get(hold.lock()))
          .filter(Objects::nonNull)
          .forEach(ids -> ids.add(wait.id()));
    }
    readings
        .entrySet()
        .removeIf(old -> !old.getValue().concerned().equals(concerned.get(old.getKey())));
    List<CompletableFuture<Facts>> begun = new ArrayList<>();
    concerned.forEach(
        (name, ids) -> {
          Reading last = readings.get(name);
          if (last == null || last.isDue(now, concerned.size())) {
            CompletableFuture<Facts> result =
                store
                    .inspect(name)
                    .thenCombine(
                        withReaders.contains(name) ? store.queue(name) : completedFuture(List.of()),
                        Facts::of);
            readings.put(name, new Reading(ids, now, result, factsOf(name)));
            begun.add(result);
          }
        });
    return CompletableFuture.allOf(begun.toArray(CompletableFuture<?>[]::new));
  }

  /** The deadlocks among these waits that what has been read so far confirms. */
  List<Deadlock> confirmed(List<ReportedWait> suspects) {
    Map<String, Facts> facts = new HashMap<>();
    readings.forEach((name, reading) -> facts.put(name, reading.facts()));
    Function<String, Facts> of = name -> facts.getOrDefault(name, Facts.UNKNOWN);
    List<ReportedWait> waits = new ArrayList<>();
    for (ReportedWait wait : suspects) {
      if (!of.apply(wait.lock()).holders().contains(wait.requestId())) {
        waits.add(
            wait.withHolds(
                wait.holds().stream()
                    .filter(hold -> of.apply(hold.lock()).holders().contains(hold.id()))
                    .toList()));
      }
    }
    return Deadlock.among(
        waits,
        wait ->
            of.apply(wait.lock()).places().getOrDefault(wait.requestId(), WaitGraph.NOT_QUEUED));
  }

  private Facts factsOf(String name) {
    Reading reading = readings.get(name);
    return reading == null ? Facts.UNKNOWN : reading.facts();
  }
}
