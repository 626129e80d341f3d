package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Waits that all went on at one moment, and that all lead to each other by one or more circles. */
final class Deadlock {
  private static final Comparator<ReportedWait> LAST_TO_ARRIVE =
      Comparator.comparingLong(ReportedWait::arrived).reversed().thenComparing(ReportedWait::id);

  private static final Comparator<ReportedWait> FIRST_TO_END =
      Comparator.comparingLong(ReportedWait::ends).thenComparing(LAST_TO_ARRIVE);

  private final WaitGraph graph;

  private Deadlock(WaitGraph graph) {
    this.graph = graph;
  }

  /**
   * Each group is examined again on its own until it stays whole. So a semaphore counts only if all
   * its permits are held within the group, since any other holder may yet free one.
   *
   * @param place as for {@link WaitGraph}
   */
  static List<Deadlock> among(List<ReportedWait> waits, ToIntFunction<ReportedWait> place) {
    List<Deadlock> found = new ArrayList<>();
    Deque<List<ReportedWait>> open = new ArrayDeque<>(List.of(waits));
    while (!open.isEmpty()) {
      WaitGraph graph = new WaitGraph(open.remove(), place);
      for (List<ReportedWait> group : graph.groups()) {
        List<ReportedWait> together = atOneMoment(group);
        if (together.size() == graph.waits().size()) {
          found.add(new Deadlock(graph));
        } else {
          open.add(together);
        }
      }
    }
    return found;
  }

  /**
   * Managers report at different times, so their reports can show a circle that never was. These
   * waits did overlap: each was seen once, and all were seen again after that.
   */
  private static List<ReportedWait> atOneMoment(List<ReportedWait> waits) {
    long moment = waits.stream().mapToLong(ReportedWait::lastSeen).min().orElseThrow();
    return waits.stream().filter(wait -> wait.firstSeen() <= moment).toList();
  }

  List<ReportedWait> waits() {
    return graph.waits();
  }

  /**
   * The wait whose manager logs the deadlock, and ends that wait if it is refusable. Every manager
   * picks the same: of the refusable waits the first to end, and otherwise the last to arrive.
   *
   * <p>A wait that is here only as a queued writer is refused last if another writer would take its
   * place. It logs only if refused, since such writers come and go, and each would log the deadlock
   * again.
   */
  ReportedWait chosen() {
    Set<String> wanted = waits().stream().map(ReportedWait::lock).collect(toSet());
    Predicate<ReportedWait> holder =
        wait -> wait.holds().stream().anyMatch(hold -> wanted.contains(hold.lock()));
    Map<String, Long> writers =
        waits().stream()
            .filter(ReportedWait::isQueuedWriter)
            .collect(groupingBy(ReportedWait::lock, counting()));
    Function<ReportedWait, Boolean> replaceable =
        wait ->
            !holder.test(wait)
                && (wait.hasSuccessor() || writers.getOrDefault(wait.lock(), 0L) > 1);
    return waits().stream()
        .filter(ReportedWait::refusable)
        .min(Comparator.comparing(replaceable).thenComparing(FIRST_TO_END))
        .or(() -> waits().stream().filter(holder).min(LAST_TO_ARRIVE))
        .orElseThrow();
  }

  Circle circleFrom(ReportedWait wait) {
    return graph.circleFrom(wait);
  }
}
