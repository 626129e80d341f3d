package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Owner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for whom among some blocked threads. A wait has an edge to another only if it cannot be
 * granted while these threads stay blocked.
 */
final class WaitGraph {
  /** From a wait to the thread at this index. */
  private record Edge(int to, boolean behindWriter) {}

  private record Holder(int index, ReportedWait.Hold hold) {}

  private final List<ReportedWait> waits;
  private final List<List<Edge>> edges = new ArrayList<>();

  /**
   * @param isAhead whether the first, a writer, is ahead of the second, a reader, in their queue
   */
  WaitGraph(List<ReportedWait> waits, BiPredicate<ReportedWait, ReportedWait> isAhead) {
    this.waits = waits;
    Map<String, List<Holder>> holders = new HashMap<>();
    Map<String, List<Integer>> writers = new HashMap<>();
    for (int i = 0; i < waits.size(); i++) {
      ReportedWait wait = waits.get(i);
      for (ReportedWait.Hold hold : wait.holds()) {
        holders.computeIfAbsent(hold.lock(), name -> new ArrayList<>()).add(new Holder(i, hold));
      }
      if (wait.isQueuedWriter()) {
        writers.computeIfAbsent(wait.lock(), name -> new ArrayList<>()).add(i);
      }
    }
    for (ReportedWait wait : waits) {
      List<Edge> out = new ArrayList<>();
      for (Holder holder : inTheWay(wait, holders.getOrDefault(wait.lock(), List.of()))) {
        out.add(new Edge(holder.index(), false));
      }
      // With an exclusive holder in the way, the writers in between are beside the point.
      if (wait.isReader() && out.isEmpty()) {
        writers.getOrDefault(wait.lock(), List.of()).stream()
            .filter(writer -> isAhead.test(waits.get(writer), wait))
            .forEach(writer -> out.add(new Edge(writer, true)));
      }
      edges.add(out);
    }
  }

  /** A semaphore's holders are in the way only if they have all the permits between them. */
  private static List<Holder> inTheWay(ReportedWait wait, List<Holder> holders) {
    boolean full =
        !wait.isReader()
            && holders.stream().map(holder -> holder.hold().id()).distinct().count()
                >= wait.limit();
    return full ? holders : holders.stream().filter(holder -> holder.hold().exclusive()).toList();
  }

  List<ReportedWait> waits() {
    return waits;
  }

  /**
   * The largest groups in which every wait leads to every other, and back to itself. These are the
   * strongly connected components that have a cycle, found by Kosaraju's algorithm.
   */
  List<List<ReportedWait>> groups() {
    List<List<Edge>> reversed = new ArrayList<>();
    waits.forEach(wait -> reversed.add(new ArrayList<>()));
    List<Integer> finished = new ArrayList<>();
    BitSet seen = new BitSet();
    for (int from = 0; from < waits.size(); from++) {
      Edge back = new Edge(from, false);
      edges.get(from).forEach(edge -> reversed.get(edge.to()).add(back));
      finished.addAll(visit(from, edges, seen));
    }
    Collections.reverse(finished);
    seen.clear();
    List<List<ReportedWait>> groups = new ArrayList<>();
    for (int start : finished) {
      List<Integer> group = visit(start, reversed, seen);
      if (group.size() > 1 || (group.size() == 1 && waitsForItself(start))) {
        groups.add(group.stream().sorted().map(waits::get).toList());
      }
    }
    return groups;
  }

  private boolean waitsForItself(int index) {
    return edges.get(index).stream().anyMatch(edge -> edge.to() == index);
  }

  /** A depth-first search. Returns the indexes that it is the first to see, as it finishes them. */
  private static List<Integer> visit(int start, List<List<Edge>> edges, BitSet seen) {
    record Visit(int index, Iterator<Edge> rest) {}
    List<Integer> finished = new ArrayList<>();
    Deque<Visit> path = new ArrayDeque<>();
    if (!seen.get(start)) {
      seen.set(start);
      path.push(new Visit(start, edges.get(start).iterator()));
    }
    while (!path.isEmpty()) {
      Iterator<Edge> rest = path.element().rest();
      if (!rest.hasNext()) {
        finished.add(path.pop().index());
        continue;
      }
      int next = rest.next().to();
      if (!seen.get(next)) {
        seen.set(next);
        path.push(new Visit(next, edges.get(next).iterator()));
      }
    }
    return finished;
  }

  /** A shortest circle that starts with this wait, which must be in one. */
  Circle circleFrom(ReportedWait first) {
    record Step(int from, Edge edge, @Nullable Step before) {}
    int start = waits.stream().map(ReportedWait::id).toList().indexOf(first.id());
    Deque<Step> open = new ArrayDeque<>();
    BitSet seen = new BitSet();
    Step last = null;
    int at = start;
    do {
      for (Edge edge : edges.get(at)) {
        if (!seen.get(edge.to())) {
          seen.set(edge.to());
          open.add(new Step(at, edge, last));
        }
      }
      last = open.remove();
      at = last.edge().to();
    } while (at != start);

    Deque<Circle.Link> links = new ArrayDeque<>();
    for (Step step = last; step != null; step = step.before()) {
      ReportedWait wait = waits.get(step.from());
      Owner blocker = waits.get(step.edge().to()).owner();
      links.addFirst(
          new Circle.Link(
              wait.owner(), wait.lock(), wait.limit(), blocker, step.edge().behindWriter()));
    }
    return new Circle(List.copyOf(links));
  }
}
