package io.holdfast.simulation;

import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import java.util.List;

/**
 * One run. {@link Caller}s on several {@link Node}s take locks under the faults of a {@link Plan},
 * until they have made their calls. Then the faults stop, every lock is taken once more, and
 * nothing may be left. The {@link World} runs the checks around every step.
 */
final class Simulation {
  /** Of any run. No tombstone lasts longer. */
  private static final long LONGEST_LEASE = 30 * SECOND;

  /** How long dead waiters may delay the others. */
  private static final long DEAD_WAITERS = 5 * SECOND;

  private final World world;
  private final Incidents incidents;

  Simulation(long seed, Trace trace, Totals totals) {
    world = new World(seed, trace, totals);
    incidents = new Incidents(world, this::startNode);
    world.betweenSteps(incidents::maybeStart);
  }

  World world() {
    return world;
  }

  /** Returns the first violation, or null. */
  Violation run() {
    Plan plan = world.plan;
    world.trace.note(0, "plan", "{}", plan);
    for (int i = 0; i < plan.servers(); i++) {
      world.servers.add(new Redis(world, i));
    }
    phase(
        "callers and faults start",
        () -> {
          for (int i = 0; i < plan.nodes() + (plan.nests() ? 1 : 0); i++) {
            startNode();
          }
        });
    phase("every lock is taken once more", this::takeEveryLock);
    phase("the managers close", this::closeManagers);
    phase(
        "the tombstones expire",
        () -> world.events.after(LONGEST_LEASE + SECOND, null, this::checkAtEnd));
    count();
    Violation violation = world.violation();
    world.trace.stop();
    world.fibers.forEach(Fiber::abandon);
    return violation;
  }

  /** Runs a task, and all that follows from it. */
  private void phase(String title, Runnable start) {
    if (world.violation() != null) {
      return;
    }
    world.log("phase", title);
    world.events.after(0, null, start);
    while (world.violation() == null && world.events.runNext(Time.NEVER)) {}
    if (!world.calls.open().isEmpty()) {
      world.fail("every call ends", "nothing is left that could end {}", world.calls);
    }
    world.leaders.checkAtRest();
    world.deadlocks.checkAtRest();
  }

  private void startNode() {
    boolean operates = world.plan.nests() && running().stream().noneMatch(each -> each.operates);
    Node node = new Node(world, operates);
    world.nodes.add(node);
    incidents.nodeStarted(node);
    if (operates) {
      new Operator(world, node, incidents).lookSoon();
      return;
    }
    if (world.plan.nests()) {
      startNesters(node);
    } else {
      startCallers(node);
    }
    if (world.plan.reservations()) {
      new Reserver(world, node, node.name + ".res").rest();
    }
    if (world.plan.leaders()) {
      new Candidate(world, node).standSoon();
    }
  }

  private void startNesters(Node node) {
    for (int i = 1; i <= world.plan.callers(); i++) {
      new Nester(world, node, node.name + ".t" + i).rest();
    }
    if (world.dice.oneIn(3)) {
      new HandleCaller(world, node, node.name + ".1").rest();
    }
  }

  private void startCallers(Node node) {
    boolean hasThread = world.dice.oneIn(2);
    for (int i = 1; i <= world.plan.callers(); i++) {
      String name = node.name + "." + i;
      Caller caller =
          i == 1 && hasThread
              ? new ThreadCaller(world, node, name)
              : new HandleCaller(world, node, name);
      caller.rest();
    }
  }

  private List<Node> running() {
    return world.nodes.stream().filter(Node::isRunning).toList();
  }

  private void takeEveryLock() {
    requireIdleManagers();
    Node node = world.dice.oneOf(running());
    long maxWait = LONGEST_LEASE + DEAD_WAITERS;
    for (String name : world.plan.lockNames()) {
      take(node, Wish.of(Kind.PLAIN, name, Request.EXCLUSIVE, maxWait));
    }
    if (world.plan.kinds().contains(Kind.SEMAPHORE)) {
      take(node, Wish.of(Kind.SEMAPHORE, Plan.SEMAPHORE, world.plan.permits(), maxWait));
    }
  }

  private void take(Node node, Wish wish) {
    world.events.after(
        0,
        node,
        () -> {
          Call call = world.calls.beginAcquire(node, node.name, "acquireAsync", wish);
          Futures.whenDone(
              wish.lock(node.manager).acquireAsync(wish.waitTime()),
              (handle, failure) -> {
                if (failure != null) {
                  world.fail("locks are usable after faults", call + " failed", failure);
                  return;
                }
                Held held = world.holds.received(call, handle, false, null);
                world.holds.releasing(held);
                Call close =
                    world.calls.begin(node, node.name, "closeAsync", node.config.timeout());
                Futures.whenDone(
                    handle.closeAsync(), (unused, lost) -> world.holds.released(held, close, lost));
              });
        });
  }

  private void requireIdleManagers() {
    for (Node node : running()) {
      if (!node.manager.isIdle()) {
        world.fail("nothing is left in a manager", "{} has no caller, but is not idle", node.name);
      }
    }
  }

  private void closeManagers() {
    requireIdleManagers();
    for (Node node : running()) {
      world.events.after(0, node, () -> incidents.close(node));
    }
  }

  private void checkAtEnd() {
    world.holds.checkAtEnd();
    for (Node node : world.nodes) {
      if (!node.hasCrashed() && node.network.hasOpenConnection()) {
        world.fail("no connection outlives its manager", "{} has one open", node.name);
      }
    }
    for (Redis server : world.servers) {
      if (!server.isEmpty()) {
        List<Snapshot> locks = world.plan.names().stream().map(server::inspect).toList();
        world.fail("nothing is left in the store", "{} has {}", server.name, locks);
      }
    }
  }

  private void count() {
    world.totals.add(Seen.STEP, world.events.steps());
    world.totals.add(Seen.FAULT_FREE_RUN, world.plan.faults().isEmpty() ? 1 : 0);
    for (Node node : world.nodes) {
      world.totals.add(Seen.CLOCK_OVERFLOW, node.clock.origin() > 0 && node.nanoTime() < 0 ? 1 : 0);
    }
  }
}
