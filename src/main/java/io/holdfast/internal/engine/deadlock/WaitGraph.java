package io.holdfast.internal.engine.deadlock;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * Who waits for whom among some blocked threads. One wait leads to another only if it cannot be
 * granted while these threads stay blocked.
 *
 * <p>The first nodes are the waits. Each further node stands for several of them, such as the
 * holders of one lock, so that many waiters for many holders need few edges.
 */
final class WaitGraph {
  static final int NOT_QUEUED = -1;

  private record Holder(int node, ReportedWait.Hold hold) {}

  private final List<ReportedWait> waits;
  private final ToIntFunction<ReportedWait> place;
  private final List<List<Integer>> edges = new ArrayList<>();

  /** The nodes that stand for the writers up to some place in a queue. */
  private final BitSet queuedWriters = new BitSet();

  /**
   * @param place where a wait is in its lock's queue, lowest first, or {@link #NOT_QUEUED}
   */
  WaitGraph(List<ReportedWait> waits, ToIntFunction<ReportedWait> place) {
    this.waits = waits;
    this.place = place;
    Map<String, List<Integer>> waiters = new LinkedHashMap<>();
    Map<String, List<Holder>> holders = new HashMap<>();
    for (ReportedWait wait : waits) {
      int node = addNode(new ArrayList<>(1));
      waiters.computeIfAbsent(wait.lock(), name -> new ArrayList<>()).add(node);
      for (ReportedWait.Hold hold : wait.holds()) {
        holders.computeIfAbsent(hold.lock(), name -> new ArrayList<>()).add(new Holder(node, hold));
      }
    }
    waiters.forEach((name, nodes) -> connect(nodes, holders.getOrDefault(name, List.of())));
  }

  /** Leads one lock's waiters to those who are in their way. */
  private void connect(List<Integer> waiters, List<Holder> holders) {
    long taken = holders.stream().map(holder -> holder.hold().id()).distinct().count();
    int all = addNode(holders.stream().map(Holder::node).toList());
    int exclusive =
        addNode(
            holders.stream()
                .filter(holder -> holder.hold().exclusive())
                .map(Holder::node)
                .toList());
    int writersAhead = addNode(List.of());
    waiters.sort(Comparator.comparingInt(node -> place.applyAsInt(waits.get(node))));
    for (int node : waiters) {
      ReportedWait wait = waits.get(node);
      if (wait.isReader()) {
        edges.get(node).add(edges.get(exclusive).isEmpty() ? writersAhead : exclusive);
      } else {
        // A semaphore's holders are in the way only if they have all the permits between them.
        edges.get(node).add(taken >= wait.limit() ? all : exclusive);
      }
      if (wait.isQueuedWriter() && place.applyAsInt(wait) != NOT_QUEUED) {
        writersAhead = addNode(List.of(node, writersAhead));
        queuedWriters.set(writersAhead);
      }
    }
  }

  private int addNode(List<Integer> leadsTo) {
    edges.add(leadsTo);
    return edges.size() - 1;
  }

  List<ReportedWait> waits() {
    return waits;
  }

  /**
   * The largest groups in which every wait leads to every other, and back to itself. These are the
   * strongly connected components that have a cycle, found by Kosaraju's algorithm.
   */
  List<List<ReportedWait>> groups() {
    List<List<Integer>> reversed = new ArrayList<>();
    edges.forEach(unused -> reversed.add(new ArrayList<>()));
    List<Integer> finished = new ArrayList<>();
    BitSet seen = new BitSet();
    for (int from = 0; from < edges.size(); from++) {
      for (int to : edges.get(from)) {
        reversed.get(to).add(from);
      }
      finished.addAll(visit(from, edges, seen));
    }
    Collections.reverse(finished);
    seen.clear();
    List<List<ReportedWait>> groups = new ArrayList<>();
    for (int start : finished) {
      List<Integer> nodes = visit(start, reversed, seen);
      // Even a thread that waits for itself does so through a second node.
      if (nodes.size() > 1) {
        groups.add(nodes.stream().filter(this::isWait).sorted().map(waits::get).toList());
      }
    }
    return groups;
  }

  private boolean isWait(int node) {
    return node < waits.size();
  }

  /** A depth-first search. Returns the nodes that it is the first to see, as it finishes them. */
  private static List<Integer> visit(int start, List<List<Integer>> edges, BitSet seen) {
    record Visit(int node, Iterator<Integer> rest) {}
    List<Integer> finished = new ArrayList<>();
    Deque<Visit> path = new ArrayDeque<>();
    if (!seen.get(start)) {
      seen.set(start);
      path.push(new Visit(start, edges.get(start).iterator()));
    }
    while (!path.isEmpty()) {
      Iterator<Integer> rest = path.element().rest();
      if (!rest.hasNext()) {
        finished.add(path.pop().node());
        continue;
      }
      int next = rest.next();
      if (!seen.get(next)) {
        seen.set(next);
        path.push(new Visit(next, edges.get(next).iterator()));
      }
    }
    return finished;
  }

  /** A short circle that starts with this wait, which must be in one. */
  Circle circleFrom(ReportedWait first) {
    int start = waits.stream().map(ReportedWait::id).toList().indexOf(first.id());
    Map<Integer, Integer> cameFrom = new HashMap<>();
    Deque<Integer> open = new ArrayDeque<>(List.of(start));
    while (!cameFrom.containsKey(start)) {
      int node = open.remove();
      edges.get(node).stream()
          .filter(next -> cameFrom.putIfAbsent(next, node) == null)
          .forEach(open::add);
    }

    Deque<Circle.Link> links = new ArrayDeque<>();
    int blocker = start;
    do {
      int node = requireNonNull(cameFrom.get(blocker));
      boolean behindWriter = queuedWriters.get(node);
      while (!isWait(node)) {
        node = requireNonNull(cameFrom.get(node));
      }
      ReportedWait wait = waits.get(node);
      links.addFirst(
          new Circle.Link(
              wait.owner(), wait.lock(), wait.limit(), waits.get(blocker).owner(), behindWriter));
      blocker = node;
    } while (blocker != start);
    return new Circle(List.copyOf(links));
  }
}
