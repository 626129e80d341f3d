package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Finds deadlocks in the managers' reports, and checks them against the locks themselves. A manager
 * may not know yet that its hold was removed or its wait granted, and only the store knows the
 * order of a queue. Until they are checked, the waits of such a deadlock are called suspects.
 *
 * <p>A deadlock can last for good, and be large. So the more there is to read, the less often a
 * lock is read again. Until then, its reading confirms no circle with a newer wait. Calls must not
 * overlap.
 */
public final class DeadlockSearch {
  /** The time between two readings of a lock, for each lock that is being read. */
  private static final long PAUSE_PER_LOCK = 25 * Timing.MILLI;

  /** The same, if a new reading could confirm a circle that the last one could not. */
  private static final long PAUSE_PER_LOCK_AFTER_CHANGE = PAUSE_PER_LOCK / 10;

  /** Reading this many holders or waiters costs the store as much as reading another lock. */
  private static final int RECORDS_PER_LOCK = 10;

  private static final String ASSUMED = "assumed";

  /**
   * The latest attempt to read a lock.
   *
   * @param version the suspects' version when it began
   * @param earlier what the attempt before it found
   */
  private record Attempt(
      long version, long start, CompletableFuture<LockReading> result, LockReading earlier) {
    LockReading reading() {
      return result.isCompletedExceptionally() ? LockReading.NONE : result.getNow(earlier);
    }
  }

  private final Store store;
  private final Map<String, Attempt> attempts = new LinkedHashMap<>();

  /** The ids of the latest suspects and their requests. */
  private Set<String> ids = Set.of();

  /** Rises whenever {@link #ids} gains one. */
  private long version;

  DeadlockSearch(Store store) {
    this.store = store;
  }

  /** One circle of each deadlock, for a client that has no blocked threads of its own. */
  public static CompletableFuture<List<Circle>> circles(Store store) {
    DeadlockSearch search = new DeadlockSearch(store);
    return store
        .exchangeReports(new byte[0])
        .thenCompose(
            stored -> {
              List<ReportedWait> suspects = suspects(Report.merge(stored), wait -> true);
              return search
                  .read(suspects, stored.now(), 0)
                  .thenApply(done -> search.confirmed(suspects));
            })
        .thenApply(
            found ->
                found.stream().map(deadlock -> deadlock.circleFrom(deadlock.chosen())).toList());
  }

  /**
   * The waits of each deadlock that has a wait of interest, by the reports alone. They say nothing
   * of queues, so every reader is assumed to be behind every writer, and behind one more.
   */
  static List<ReportedWait> suspects(Report all, Predicate<ReportedWait> ofInterest) {
    if (all.waits().stream().noneMatch(ofInterest)) {
      return List.of();
    }
    List<ReportedWait> waits = new ArrayList<>(all.waits());
    all.waits().stream()
        .filter(ReportedWait::isReader)
        .map(ReportedWait::lock)
        .distinct()
        .forEach(
            lock ->
                waits.add(
                    ReportedWait.unreportedWriter(
                        lock, ASSUMED, new Owner("", ""), Long.MAX_VALUE)));
    return Deadlock.among(waits, wait -> wait.isReader() ? 1 : 0).stream()
        .map(Deadlock::waits)
        .filter(group -> group.stream().anyMatch(ofInterest))
        .flatMap(List::stream)
        .filter(wait -> !wait.requestId().equals(ASSUMED))
        .toList();
  }

  /**
   * Reads those of the suspects' locks that are due, and forgets all others.
   *
   * @param storeTime when the reports were read
   * @param now this JVM's monotonic clock
   */
  CompletableFuture<Void> read(List<ReportedWait> suspects, long storeTime, long now) {
    Set<String> latest =
        suspects.stream().map(wait -> wait.id() + " " + wait.requestId()).collect(toSet());
    version += ids.containsAll(latest) ? 0 : 1;
    ids = latest;
    Set<String> names = new LinkedHashSet<>(suspects.stream().map(ReportedWait::lock).toList());
    attempts.keySet().retainAll(names);
    long newest = suspects.stream().mapToLong(ReportedWait::firstSeen).max().orElse(0);

    List<CompletableFuture<LockReading>> begun = new ArrayList<>();
    for (String name : names) {
      Attempt last = attempts.get(name);
      if (last == null || isDue(last, now, names.size(), newest)) {
        CompletableFuture<LockReading> result =
            store
                .inspect(name)
                .thenCombine(
                    store.queue(name), (lock, queue) -> new LockReading(lock, queue, storeTime));
        attempts.put(
            name,
            new Attempt(version, now, result, last == null ? LockReading.NONE : last.reading()));
        begun.add(result);
      }
    }
    return CompletableFuture.allOf(begun.toArray(CompletableFuture<?>[]::new));
  }

  /**
   * @param newest when the newest suspect was first seen
   */
  private boolean isDue(Attempt last, long now, int locks, long newest) {
    LockReading reading = last.reading();
    boolean outdated =
        last.version() != version
            || reading.writersAhead().stream().anyMatch(writer -> writer.lastSeen() < newest);
    long pause = outdated ? PAUSE_PER_LOCK_AFTER_CHANGE : PAUSE_PER_LOCK;
    return last.result().isDone()
        && now - last.start() >= pause * (locks + reading.records() / RECORDS_PER_LOCK);
  }

  /** The deadlocks among these waits that the readings so far confirm. */
  List<Deadlock> confirmed(List<ReportedWait> suspects) {
    Map<String, LockReading> readings = new LinkedHashMap<>();
    attempts.forEach((name, attempt) -> readings.put(name, attempt.reading()));
    Function<String, LockReading> lock = name -> readings.getOrDefault(name, LockReading.NONE);
    List<ReportedWait> waits = new ArrayList<>();
    for (ReportedWait wait : suspects) {
      List<ReportedWait.Hold> holds =
          wait.holds().stream()
              .filter(hold -> lock.apply(hold.lock()).isHeldBy(hold.id()))
              .toList();
      LockReading wanted = lock.apply(wait.lock());
      if (wanted.stillWaits(wait) || !store.keepsPlaces()) {
        waits.add(wait.asConfirmed(wanted.readAfter(), holds));
      }
    }
    Set<String> reported = waits.stream().map(ReportedWait::requestId).collect(toSet());
    readings.values().stream()
        .flatMap(reading -> reading.writersAhead().stream())
        .filter(writer -> !reported.contains(writer.requestId()))
        .forEach(waits::add);
    return Deadlock.among(waits, wait -> lock.apply(wait.lock()).placeOf(wait));
  }
}
