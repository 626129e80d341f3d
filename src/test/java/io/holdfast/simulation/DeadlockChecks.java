package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.LockBusyException;
import io.holdfast.LockDeadlockException;
import io.holdfast.internal.engine.deadlock.Circle;
import io.holdfast.internal.store.Request;
import io.holdfast.simulation.Edge.Basis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds what the managers say about deadlocks against {@link WaitsFor}, in both directions: each
 * reported circle existed shortly before, and each circle that lasts is reported.
 */
final class DeadlockChecks {
  /** The contract's time to find a circle, if no fault touches its nodes meanwhile. */
  private static final long FOUND_WITHIN = 3 * SECOND;

  /** Two rounds of a manager whose blocked threads hold nothing, and their exchanges. */
  private static final long RECENTLY = 1_050 * MILLI;

  /** After a fault: a report's life, and then that of the findings drawn from it. */
  private static final long AT_WORST = 4_050 * MILLI;

  /** How well managers can compare times: by the way to the store, and its whole milliseconds. */
  private static final long PRECISION = 5 * MILLI;

  /** For a while, exactly these edges lay on circles. */
  private static final class Period {
    final List<Edge> edges;
    long end = Time.NEVER;

    Period(List<Edge> edges) {
      this.edges = edges;
    }
  }

  /** A circle that fits a report, and the whole deadlock that it was part of. */
  private record Match(List<Edge> circle, List<Edge> deadlock) {}

  private final World world;
  private final List<Blocked> blocked = new ArrayList<>();
  private final List<Blocked> ended = new ArrayList<>();
  private final List<Period> history = new ArrayList<>(List.of(new Period(List.of())));
  private final List<Match> warnedOf = new ArrayList<>();
  private final Set<Set<Edge.Wait>> circlesLogged = new HashSet<>();
  private final Set<Set<Edge.Wait>> counted = new HashSet<>();
  private final Set<Node> withReport = new HashSet<>();
  private List<Edge> edges = List.of();
  private Map<Edge, Long> since = Map.of();

  /** The edges of the circles that must have been found by now. */
  private List<Edge> lasting = List.of();

  DeadlockChecks(World world) {
    this.world = world;
  }

  List<Blocked> blocked() {
    return blocked;
  }

  List<Edge> lasting() {
    return lasting;
  }

  /** Its place in the queue can then be gone before its thread knows. */
  boolean mayBeRefused(Call call) {
    return blocked.stream()
        .anyMatch(each -> each.call == call && each.isRefusable() && each.longFrom() < world.now());
  }

  void began(Blocked thread) {
    blocked.add(thread);
  }

  /** The failure is null after a grant, or if a {@code try…} method has returned without one. */
  void ended(Blocked thread, Throwable failure) {
    if (failure instanceof LockDeadlockException deadlock) {
      thrown(thread, deadlock);
    } else if (failure instanceof LockBusyException
        && thread.mustNameDeadlock
        && thread.node.isCalmSince(thread.call.waitEnd)) {
      world.fail("a wait that ends in a deadlock says so", thread + " did not", failure);
    }
    if (world.now() > thread.call.start + FOUND_WITHIN) {
      countCirclesThatMustNotCount(thread);
    }
    boolean waitedItsTime = thread.trying && world.now() >= thread.call.waitEnd;
    boolean spared = waitedItsTime && thread.mustNameDeadlock && thread.node.config.refuses();
    world.totals.add(Seen.TRY_SPARED_IN_DEADLOCK, spared ? 1 : 0);
    thread.endedAt = world.now();
    blocked.remove(thread);
    ended.add(thread);
    check();
  }

  /** Brings the knowledge of who waits for whom up to date, and looks for a missed deadlock. */
  void check() {
    if (blocked.isEmpty() && edges.isEmpty()) {
      return;
    }
    blocked.removeIf(this::hasCrashed);
    List<Edge> next = WaitsFor.edges(world, blocked);
    if (!next.equals(edges)) {
      record(next);
    }
    long formedBy = world.now() - FOUND_WITHIN;
    lasting = List.of();
    if (present().edges.stream().anyMatch(edge -> since.get(edge) <= formedBy)) {
      List<Edge> old = WaitsFor.onCircles(edges, e -> e.isSure() && since.get(e) <= formedBy);
      lasting = old.stream().filter(edge -> isCalmAround(edge.waiter(), formedBy)).toList();
    }
    for (Blocked thread : blocked) {
      List<Edge> deadlock = lasting.isEmpty() ? lasting : WaitsFor.around(thread, lasting);
      if (!deadlock.isEmpty()) {
        requireFound(deadlock);
      }
      if (world.now() < thread.call.waitEnd) {
        thread.mustNameDeadlock = !deadlock.isEmpty() && outlast(thread, deadlock);
      }
    }
  }

  private boolean hasCrashed(Blocked thread) {
    return thread.node.hasCrashed();
  }

  private Period present() {
    return history.get(history.size() - 1);
  }

  private void record(List<Edge> next) {
    Map<Edge, Long> times = new HashMap<>();
    next.forEach(edge -> times.put(edge, since.getOrDefault(edge, world.now())));
    since = times;
    edges = next;
    List<Edge> circles = WaitsFor.onCircles(edges, Edge::mayCount);
    if (!circles.equals(present().edges)) {
      present().end = world.now();
      history.add(new Period(circles));
      world.trace.note(world.now(), "circles", "{}", circles);
    }
  }

  /** Whether no fault has touched a node that was in a deadlock with this thread since then. */
  private boolean isCalmAround(Blocked thread, long time) {
    for (int i = history.size() - 1; i >= 0 && history.get(i).end >= time; i--) {
      for (Edge edge : WaitsFor.around(thread, history.get(i).edges)) {
        if (!edge.waiter().node.isCalmSince(time)) {
          return false;
        }
      }
    }
    return true;
  }

  private void requireFound(List<Edge> deadlock) {
    Set<Edge.Wait> waits = waitsOf(deadlock);
    if (deadlock.stream()
        .anyMatch(e -> e.waiter().isRefusable() && !mayBePassedOver(e, deadlock))) {
      world.fail("refuse ends a deadlock", "{} has lasted 3 s", deadlock);
    } else if (counted.add(waits)) {
      world.totals.count(Seen.LASTING_DEADLOCK);
      // Of circles that overlap, one warning shows one.
      List<Edge> whole = WaitsFor.around(deadlock.get(0).waiter(), present().edges);
      if (warnedOf.stream()
          .noneMatch(
              match ->
                  waitsOf(whole).containsAll(waitsOf(match.circle()))
                      || waitsOf(match.deadlock()).containsAll(waits))) {
        world.fail("a deadlock is logged", "{} has lasted 3 s", deadlock);
      }
    }
  }

  /** Whether the other waits go on for long enough that the managers know them to end later. */
  private static boolean outlast(Blocked thread, List<Edge> deadlock) {
    return deadlock.stream()
        .map(Edge::waiter)
        .allMatch(other -> other == thread || isSurelyEarlier(thread, other, true));
  }

  /** Compares the ends of two waits, or else their starts, as far as clocks that drift can. */
  private static boolean isSurelyEarlier(Blocked first, Blocked second, boolean byEnd) {
    long one = byEnd ? first.call.waitEnd : first.call.start;
    long other = byEnd ? second.call.waitEnd : second.call.start;
    return one != Time.NEVER && one + PRECISION + driftOf(first) + driftOf(second) < other;
  }

  private static long driftOf(Blocked thread) {
    Call call = thread.call;
    long length = call.wish.isTimed() ? call.wish.maxWait() : call.age();
    return Math.abs(thread.node.clock.timeFor(length) - length);
  }

  private static Set<Edge.Wait> waitsOf(List<Edge> edges) {
    return new HashSet<>(edges.stream().map(Edge::asWait).toList());
  }

  /** A node has logged a warning that starts with "Deadlock". */
  void warned(Node node, String text) {
    List<Match> matches = matches(node, CircleText.parse(text), world.now(), null);
    if (matches.isEmpty()) {
      world.fail("no false warning", text, (Throwable) null);
      return;
    }
    world.log(node.name, "warns of a deadlock");
    warnedOf.addAll(matches);
    countWarning(matches.get(matches.size() - 1).circle());
    // The same threads may have formed the circle again, and then each time has its warning.
    for (Match match : matches) {
      List<Edge> circle = match.circle();
      if (circlesLogged.add(waitsOf(circle))
          || mayHaveStartedOver(circle)
          || mayBeRetimed(circle)) {
        return;
      }
    }
    world.fail("a deadlock is logged once", text, (Throwable) null);
  }

  /** A multi-lock that has lost a member waits for the same names again. */
  private boolean mayHaveStartedOver(List<Edge> circle) {
    return circle.stream().anyMatch(edge -> edge.waiter().call.wish.isMulti() && !edge.isSure());
  }

  /**
   * A late reply skews a wait's times. Once they are put right, another may be the last to arrive.
   */
  private static boolean mayBeRetimed(List<Edge> circle) {
    return circle.stream().anyMatch(edge -> edge.waiter().call.wasDisturbed());
  }

  private void countWarning(List<Edge> circle) {
    Totals totals = world.totals;
    totals.count(Seen.DEADLOCK_WARNING);
    totals.add(Seen.DEADLOCK_OF_ONE_THREAD, circle.size() == 1 ? 1 : 0);
    totals.add(Seen.DEADLOCK_OF_THREE_OR_MORE, circle.size() > 2 ? 1 : 0);
    totals.add(Seen.DEADLOCK_UNDER_REDLOCK, world.plan.isRedlock() ? 1 : 0);
    totals.add(Seen.WARNING_AFTER_CIRCLE_ENDED, edges.containsAll(circle) ? 0 : 1);
    for (Edge edge : circle) {
      totals.add(Seen.DEADLOCK_BEHIND_WRITER, edge.behindWriter() ? 1 : 0);
      totals.add(Seen.DEADLOCK_BEHIND_UNREPORTED_WRITER, edge.through() != null ? 1 : 0);
      totals.add(Seen.DEADLOCK_ON_SEMAPHORE, edge.limit() > Request.EXCLUSIVE ? 1 : 0);
      boolean member = edge.blocker().members.stream().anyMatch(m -> m.name.equals(edge.lock()));
      totals.add(Seen.DEADLOCK_ON_MEMBER, member ? 1 : 0);
    }
  }

  private void countCirclesThatMustNotCount(Blocked thread) {
    if (!WaitsFor.around(thread, present().edges).isEmpty()) {
      return;
    }
    countCircle(thread, Basis.HANDLE, Seen.CIRCLE_THROUGH_HANDLE);
    countCircle(thread, Basis.FIXED_LEASE, Seen.CIRCLE_THROUGH_FIXED_LEASE);
    countCircle(thread, Basis.DETECTION_OFF, Seen.CIRCLE_WITH_DETECTION_OFF);
    for (Edge edge : edges) {
      if (edge.waiter() == thread && edge.limit() > Request.EXCLUSIVE && edge.isSure()) {
        boolean back =
            edges.stream()
                .anyMatch(e -> e.isSure() && e.blocker() == thread && e.waiter() == edge.blocker());
        world.totals.add(Seen.CIRCLE_WITH_PERMIT_OUTSIDE, back ? 1 : 0);
      }
    }
  }

  private void countCircle(Blocked thread, Basis basis, Seen seen) {
    List<Edge> circles = WaitsFor.onCircles(edges, e -> e.mayCount() || e.basis() == basis);
    world.totals.add(seen, WaitsFor.around(thread, circles).isEmpty() ? 0 : 1);
  }

  private void thrown(Blocked thread, LockDeadlockException thrown) {
    List<Circle.Link> links = CircleText.parse(thrown.getMessage());
    List<Match> matches = matches(thread.node, links, world.now(), thread);
    List<String> locks = links.stream().map(Circle.Link::lock).distinct().toList();
    if (matches.isEmpty()) {
      world.fail("no false LockDeadlockException", thread + " got one", thrown);
    } else if (!thrown.cycle().equals(locks) || !thrown.lockName().equals(locks.get(0))) {
      world.fail("cycle() starts with the lock asked for", thread + ": " + thrown.cycle(), thrown);
    } else if (world.now() >= thread.call.waitEnd - 1) {
      world.totals.count(Seen.WAIT_RAN_OUT_IN_DEADLOCK);
    } else if (!thread.isRefusable()) {
      world.fail("only refuse ends a wait early", thread + " was ended", thrown);
    } else if (matches.stream().allMatch(match -> hasBetterVictim(thread, match.circle()))) {
      world.fail("the right wait is refused", thread + " was", thrown);
    } else {
      world.totals.count(thread.call.wish.isTimed() ? Seen.TIMED_VICTIM : Seen.UNTIMED_VICTIM);
    }
  }

  private boolean hasBetterVictim(Blocked victim, List<Edge> circle) {
    for (Edge edge : circle) {
      Blocked other = edge.waiter();
      boolean untimed = !victim.call.wish.isTimed() && !other.call.wish.isTimed();
      // A multi-lock arrives anew at each of its members.
      boolean goesFirst =
          untimed
              ? isSurelyEarlier(victim, other, false) && !victim.call.wish.isMulti()
              : isSurelyEarlier(other, victim, true);
      // A late reply skews the times that a manager reports, but not whether a wait is timed.
      boolean comparable =
          !(victim.call.wasDisturbed() || other.call.wasDisturbed())
              || victim.call.wish.isTimed() != other.call.wish.isTimed();
      if (other.isRefusable() && goesFirst && comparable && !mayBePassedOver(edge, circle)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether this waiter is in the circle as a queued writer, and another could take its place, or a
   * fault may have kept its report away.
   */
  private boolean mayBePassedOver(Edge wait, List<Edge> circle) {
    Blocked writer = wait.waiter();
    return circle.stream().anyMatch(e -> e.behindWriter() && e.blocker() == writer)
        && (world.plan.leaders()
            || !writer.node.isCalmSince(world.now() - FOUND_WITHIN)
            || world.calls.open().stream()
                .anyMatch(call -> call != writer.call && wantsToWrite(call, wait.lock())));
  }

  private static boolean wantsToWrite(Call call, String lock) {
    return call.wish != null && call.wish.isExclusive() && call.wish.names().contains(lock);
  }

  /** {@code deadlocks()} has returned. {@code due} were {@link #lasting} when it was called. */
  void listed(Call call, List<Circle> circles, List<Edge> due) {
    Set<String> threads = new HashSet<>();
    for (Circle circle : circles) {
      world.totals.count(Seen.DEADLOCK_LISTED);
      circle.links().forEach(link -> threads.add(link.waiter().thread()));
      if (matches(call.node, circle.links(), call.start, null).isEmpty()) {
        world.fail("deadlocks() lists no false circle", "it has {}", circle.lines());
      }
    }
    for (Edge edge : lasting) {
      List<Edge> whole = WaitsFor.around(edge.waiter(), present().edges);
      boolean shown = whole.stream().anyMatch(each -> threads.contains(each.waiter().call.who));
      boolean ending = whole.stream().anyMatch(each -> mayCountAsOver(each.waiter()));
      if (!shown && !ending && due.containsAll(whole) && !call.wasDisturbed()) {
        world.fail("deadlocks() lists every deadlock", "it lacks {}", whole);
      }
    }
  }

  private boolean mayCountAsOver(Blocked thread) {
    return thread.call.waitEnd - PRECISION - driftOf(thread) <= world.now();
  }

  /**
   * The times, oldest first, at which all these links were true at once, shortly before a node
   * reported them. If {@code first} is given, the first link must be that very call's.
   */
  private List<Match> matches(Node node, List<Circle.Link> links, long time, Blocked first) {
    boolean calm = node.isCalmSince(time - RECENTLY);
    // A multi-lock that is refused gives its members back before it throws.
    long undo = first != null && first.call.wish.isMulti() ? node.config.timeout() : 0;
    long earliest = node.ranSince(time, AT_WORST + undo);
    List<Match> matches = new ArrayList<>();
    for (Period period : history) {
      List<Edge> circle = period.end < earliest ? List.of() : find(links, period, first);
      boolean recent = period.end >= time - RECENTLY;
      if (!circle.isEmpty() && (recent || !calm || wasDisturbed(circle, period, time))) {
        matches.add(new Match(circle, WaitsFor.around(circle.get(0).waiter(), period.edges)));
      }
    }
    return matches;
  }

  private static boolean wasDisturbed(List<Edge> circle, Period period, long time) {
    return WaitsFor.around(circle.get(0).waiter(), period.edges).stream()
        .anyMatch(edge -> !edge.waiter().node.isCalmSince(time - RECENTLY));
  }

  /** Empty unless the links form a circle, and the period has an edge for each. */
  private List<Edge> find(List<Circle.Link> links, Period period, Blocked first) {
    List<Edge> circle = new ArrayList<>();
    long end = Math.min(period.end, world.now());
    List<Edge> old = period.edges.stream().filter(e -> e.waiter().longFrom() <= end).toList();
    for (int i = 0; i < links.size(); i++) {
      Circle.Link link = links.get(i);
      Circle.Link next = links.get((i + 1) % links.size());
      Optional<Edge> edge = old.stream().filter(each -> describes(link, each)).findFirst();
      if (edge.isEmpty()
          || (link.behindWriter() && old.stream().noneMatch(each -> describes(next, each)))) {
        // If the writer has no edge of its own, one edge through it stands for both links.
        edge = old.stream().filter(each -> describesThroughWriter(link, next, each)).findFirst();
        i++;
      }
      if (edge.isEmpty()) {
        return List.of();
      }
      circle.add(edge.get());
    }
    boolean closed = true;
    for (int i = 0; closed && i < circle.size(); i++) {
      closed = circle.get(i).blocker() == circle.get((i + 1) % circle.size()).waiter();
    }
    boolean fits = closed && !circle.isEmpty();
    return fits && (first == null || circle.get(0).waiter() == first) ? circle : List.of();
  }

  private static boolean describes(Circle.Link link, Edge edge) {
    return link.waiter().thread().equals(edge.waiter().call.who)
        && link.lock().equals(edge.lock())
        && Math.min(link.limit(), CircleText.PERMIT) == Math.min(edge.limit(), CircleText.PERMIT)
        && link.blocker().thread().equals(edge.blocker().call.who)
        && link.behindWriter() == edge.behindWriter()
        && edge.through() == null;
  }

  private static boolean describesThroughWriter(Circle.Link reader, Circle.Link writer, Edge edge) {
    return reader.behindWriter()
        && reader.waiter().thread().equals(edge.waiter().call.who)
        && reader.blocker().thread().equals(edge.through())
        && writer.waiter().equals(reader.blocker())
        && writer.blocker().thread().equals(edge.blocker().call.who)
        && reader.lock().equals(edge.lock())
        && writer.lock().equals(edge.lock());
  }

  /** A manager sends its report. One more round follows its last long wait, to withdraw that. */
  void exchanging(Node node, byte[] report) {
    if (node.operates) {
      return;
    }
    world.totals.count(Seen.EXCHANGE_OF_REPORTS);
    long now = world.now();
    long lastRound =
        node.isCalmSince(now - RECENTLY)
            ? now - RECENTLY / 2
            : node.ranSince(now, RECENTLY + 2 * node.config.timeout());
    boolean needed = false;
    for (List<Blocked> threads : List.of(blocked, ended)) {
      for (Blocked thread : threads) {
        long last = Math.min(thread.endedAt, now);
        needed |= thread.node == node && thread.longFrom() <= last && last >= lastRound;
      }
    }
    if (!needed || !node.config.detects()) {
      world.fail("only long waits cost an exchange", "{} sends a report", node.name);
    } else if (report.length > 0) {
      withReport.add(node);
    } else {
      withReport.remove(node);
    }
  }

  /** No event is left, and so no timer of a detector. */
  void checkAtRest() {
    for (Node node : world.nodes) {
      if (node.isRunning() && withReport.contains(node)) {
        world.fail("a report is withdrawn", "{} has no waiter, but left one", node.name);
      }
    }
  }
}
