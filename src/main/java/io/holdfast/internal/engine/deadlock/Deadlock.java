package io.holdfast.internal.engine.deadlock;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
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
   */
  ReportedWait chosen() {
    // Queued writers that hold nothing may come and go, and each would log the deadlock again.
    List<ReportedWait> holders = waits().stream().filter(wait -> !wait.holds().isEmpty()).toList();
    return waits().stream()
        .filter(ReportedWait::refusable)
        .min(FIRST_TO_END)
        .orElseGet(() -> Collections.min(holders, LAST_TO_ARRIVE));
  }

  Circle circleFrom(ReportedWait wait) {
    return graph.circleFrom(wait);
  }
}
