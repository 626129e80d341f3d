package io.holdfast.simulation;

import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.simulation.Edge.Basis;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Who waits for whom at this instant, from the callers' own calls and holds and the servers' state.
 * It shares no code with the detector.
 */
final class WaitsFor {
  /** For a renewal's timer to fire and its thread to run. */
  private static final long SLACK = 20 * Time.MILLI;

  /** A writer whose node has had no fault for this long sends its heartbeats. */
  private static final long STEADY = Time.SECOND;

  private final World world;
  private final List<Blocked> threads;
  private final List<Edge> edges = new ArrayList<>();

  private WaitsFor(World world, List<Blocked> threads) {
    this.world = world;
    this.threads = threads;
  }

  static List<Edge> edges(World world, List<Blocked> threads) {
    WaitsFor graph = new WaitsFor(world, threads);
    threads.forEach(graph::addEdgesOf);
    return graph.edges;
  }

  /** The edges that pass the test and lie on a circle of such edges. */
  static List<Edge> onCircles(List<Edge> all, Predicate<Edge> counts) {
    List<Edge> left = all.stream().filter(counts).toList();
    while (true) {
      List<Edge> edges = left;
      left = edges.stream().filter(edge -> leadsBack(edge, edges) && blocks(edge, edges)).toList();
      if (left.size() == edges.size()) {
        return left;
      }
    }
  }

  /** Of edges that all lie on circles, those of the deadlock that this thread is in. */
  static List<Edge> around(Blocked thread, List<Edge> edges) {
    List<Blocked> reached = reachedFrom(thread, edges);
    return edges.stream().filter(edge -> reached.contains(edge.waiter())).toList();
  }

  private static boolean leadsBack(Edge edge, List<Edge> edges) {
    return reachedFrom(edge.blocker(), edges).contains(edge.waiter());
  }

  /** A semaphore's holders block only if none is left that could free the waiter's permit. */
  private static boolean blocks(Edge edge, List<Edge> edges) {
    return edge.limit() <= Request.EXCLUSIVE
        || edges.stream().filter(other -> other.waiter() == edge.waiter()).count() >= edge.limit();
  }

  private static List<Blocked> reachedFrom(Blocked start, List<Edge> edges) {
    List<Blocked> reached = new ArrayList<>(List.of(start));
    for (int i = 0; i < reached.size(); i++) {
      for (Edge edge : edges) {
        if (edge.waiter() == reached.get(i) && !reached.contains(edge.blocker())) {
          reached.add(edge.blocker());
        }
      }
    }
    return reached;
  }

  private void addEdgesOf(Blocked waiter) {
    List<String> missing = waiter.missing();
    boolean known = knowsWantedName(waiter);
    for (String lock : known && !missing.isEmpty() ? missing.subList(0, 1) : missing) {
      Basis basis = basisOf(waiter).and(known ? Basis.SURE : Basis.UNSURE);
      for (Blocked holder : threads) {
        for (Held held : holder.holds) {
          if (held.isValid()) {
            addIfInTheWay(waiter, lock, holder, held.leaseOf(lock), basis.and(basisOf(held)));
          }
        }
        for (Lease member : holder.members) {
          Basis kept = keepsMembers(holder) ? Basis.SURE : Basis.UNSURE;
          addIfInTheWay(waiter, lock, holder, member, basis.and(kept));
        }
      }
      if (waiter.call.wish.limit() == Request.SHARED && !hasWriter(lock)) {
        addWritersAhead(waiter, lock, basis);
      }
    }
  }

  private boolean knowsWantedName(Blocked thread) {
    return thread.call.wish.names().size() == 1 || (thread.showsMembers && keepsMembers(thread));
  }

  /** A multi-lock that loses a member goes on waiting for a later one, and nothing shows it. */
  private boolean keepsMembers(Blocked thread) {
    return !thread.call.wasDisturbed()
        && !thread.node.config.hasMaxHold()
        && !world.store.wasForcedSince(thread.call.start);
  }

  private Basis basisOf(Blocked waiter) {
    Call call = waiter.call;
    if (!waiter.node.config.detects()) {
      return Basis.DETECTION_OFF;
    }
    boolean ending = world.now() >= call.waitEnd || call.interruptDue || call.interrupted;
    return ending || !waiter.node.isRunning() ? Basis.UNSURE : Basis.SURE;
  }

  private Basis basisOf(Held held) {
    if (Nester.isHandle(held)) {
      return Basis.HANDLE;
    } else if (!held.wish.isRenewed()) {
      return Basis.FIXED_LEASE;
    } else if (held.maxHold() == Time.NEVER) {
      return Basis.SURE;
    }
    // The first renewal that is due after max-hold finds that it has to stop.
    Clock clock = held.node.clock;
    long over = Math.max(held.receivedAt + clock.timeFor(held.maxHold()), held.node.recoveredAt());
    boolean stopped = world.now() > over + clock.timeFor(held.renewedLease() / 3) + SLACK;
    return stopped ? Basis.FIXED_LEASE : Basis.UNSURE;
  }

  private void addIfInTheWay(
      Blocked waiter, String lock, Blocked holder, Lease lease, Basis basis) {
    if (lease == null || !lease.name.equals(lock)) {
      return;
    }
    if (lease.heldUntil() <= world.now()) {
      if (!keepsOthersFromMajority(lease)) {
        return;
      }
      basis = basis.and(Basis.UNSURE);
    }
    if (lease.limit != Request.SHARED || waiter.call.wish.limit() != Request.SHARED) {
      edges.add(new Edge(waiter, lock, holder, false, null, basis));
    } else {
      addThroughWriters(waiter, lock, holder, basis);
    }
  }

  /** Under Redlock, a lease left on one server can block others while another server is away. */
  private boolean keepsOthersFromMajority(Lease lease) {
    return world.plan.isRedlock()
        && lease.wasBetrayed()
        && world.servers.stream()
            .anyMatch(
                server -> List.of(world.ledger.holders(server.index, lease.name)).contains(lease));
  }

  /**
   * A reader waits for another reader if any writer is queued ahead, such as a candidate leader.
   */
  private void addThroughWriters(Blocked reader, String lock, Blocked holder, Basis basis) {
    for (Redis server : world.servers) {
      List<QueuedWaiter> queue = server.queue(lock);
      for (QueuedWaiter place : queue) {
        if (place.limit() == Request.EXCLUSIVE && isAhead(queue, place::equals, reader)) {
          Lease writer = world.ledger.lease(place.id());
          boolean steady =
              !world.plan.isRedlock()
                  && writer.releaseFirstSent == Time.NEVER
                  && writer.node.isCalmSince(world.now() - STEADY);
          Basis both = basis.and(steady ? Basis.SURE : Basis.UNSURE);
          edges.add(new Edge(reader, lock, holder, false, place.owner().thread(), both));
        }
      }
    }
  }

  /** Then a reader waits for that holder, whoever is queued. */
  private boolean hasWriter(String lock) {
    for (Redis server : world.servers) {
      for (Lease lease : world.ledger.holders(server.index, lock)) {
        if (lease.limit == Request.EXCLUSIVE && lease.heldUntil() > world.now()) {
          return true;
        }
      }
    }
    return false;
  }

  private void addWritersAhead(Blocked reader, String lock, Basis basis) {
    for (Blocked writer : threads) {
      if (!writer.call.wish.isExclusive() || !writer.missing().contains(lock)) {
        continue;
      }
      boolean maybe = false;
      boolean surely = true;
      for (Redis server : world.servers) {
        List<QueuedWaiter> queue = server.queue(lock);
        maybe |= isAhead(queue, place -> mayHave(writer, place), reader);
        surely &= isAhead(queue, place -> has(writer, place), reader);
      }
      if (maybe) {
        Basis order = surely ? Basis.SURE : Basis.UNSURE;
        edges.add(new Edge(reader, lock, writer, true, null, basis.and(order)));
      }
    }
  }

  private boolean isAhead(List<QueuedWaiter> queue, Predicate<QueuedWaiter> isIt, Blocked reader) {
    boolean passed = false;
    for (QueuedWaiter place : queue) {
      if (passed && has(reader, place)) {
        return true;
      }
      passed |= isIt.test(place);
    }
    return false;
  }

  private boolean has(Blocked thread, QueuedWaiter place) {
    Lease lease = world.ledger.lease(place.id());
    return lease.thread.equals(thread.call.who)
        && lease.firstSent >= thread.call.start
        && lease.releaseFirstSent == Time.NEVER;
  }

  /** A manager's next waiter for a plain lock inherits the place of one that leaves. */
  private boolean mayHave(Blocked writer, QueuedWaiter place) {
    boolean mayInherit =
        writer.call.wish.kind() != Kind.FAIR
            && place.limit() == Request.EXCLUSIVE
            && world.ledger.lease(place.id()).node == writer.node;
    return has(writer, place) || mayInherit;
  }
}
