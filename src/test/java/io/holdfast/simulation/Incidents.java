package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.LockUnavailableException;
import java.util.List;

/**
 * Starts the faults that strike a whole node or server. They come by the count of steps and not by
 * the clock, so that they land where much is going on.
 */
final class Incidents {
  private static final List<Fault> FAULTS =
      List.of(
          Fault.PARTITION,
          Fault.CONGESTION,
          Fault.PAUSE,
          Fault.CRASH,
          Fault.SHUTDOWN,
          Fault.FAILOVER,
          Fault.FORCE_UNLOCK);

  private static final int MOST = 12;

  private final World world;
  private final Runnable startNode;
  private final Dice dice;
  private final List<Fault> faults;
  private final int rarity;
  private int started;

  Incidents(World world, Runnable startNode) {
    this.world = world;
    this.startNode = startNode;
    dice = world.dice.split();
    faults = FAULTS.stream().filter(world.plan::has).toList();
    // Nearly all steps of a run with deadlocks are heartbeats and reports.
    rarity = (int) dice.oneOf(50, 100, 200) * (world.plan.nests() ? 3 : 1);
  }

  void maybeStart() {
    if (!faults.isEmpty() && world.isBusy() && started < MOST && dice.oneIn(rarity)) {
      started++;
      world.events.after(dice.nextLong(dice.oneOf(1, MILLI, 50 * MILLI)), null, this::start);
    }
  }

  /** Some nodes are congested from their start, since one episode meets few calls. */
  void nodeStarted(Node node) {
    if (world.strikes(Fault.CONGESTION, dice, 3)) {
      congest(node);
    }
  }

  private void start() {
    List<Node> running = world.nodes.stream().filter(Node::isRunning).toList();
    if (running.isEmpty() || !world.isBusy()) {
      return;
    }
    Node node = dice.oneOf(running);
    Fault fault = dice.oneOf(faults);
    world.totals.count(fault);
    switch (fault) {
      case PARTITION -> partition(node);
      case CONGESTION -> congest(node);
      case PAUSE -> node.pause(duration());
      case CRASH -> crash(node);
      case SHUTDOWN -> world.events.after(0, node, () -> shutDown(node));
      case FAILOVER -> failOver();
      case FORCE_UNLOCK -> world.events.after(0, node, () -> forceUnlock(node));
      default -> throw new AssertionError(fault);
    }
  }

  /** On the scale of a local pass, a timeout, a lease or a waiter's session. */
  private long duration() {
    Plan plan = world.plan;
    return dice.nextLong(
        dice.oneOf(10 * MILLI, 2 * plan.timeout(), plan.lease(), 2 * plan.lease(), 6 * SECOND));
  }

  private void partition(Node node) {
    long time = duration();
    boolean refuse = dice.oneIn(3);
    boolean fromAll = !world.plan.isRedlock() || dice.oneIn(3);
    for (Redis server : world.servers) {
      if (fromAll || dice.oneIn(2)) {
        world.log(
            node.name,
            "is {} {} for {} ms",
            refuse ? "refused by" : "cut off from",
            server.name,
            time / MILLI);
        node.network.cut(server, world.now() + time, refuse);
      }
    }
  }

  private void congest(Node node) {
    long time = dice.nextLong(6 * SECOND);
    long delay = dice.oneOf(10 * MILLI, 40 * MILLI, node.config.timeout() / 2);
    world.log(node.name, "has delays of up to {} ms for {} ms", delay / MILLI, time / MILLI);
    node.network.congest(world.now() + time, delay);
  }

  private void crash(Node node) {
    world.log(node.name, "crashes");
    node.crash();
    world.calls.crashed(node);
    replace();
  }

  private void replace() {
    world.events.after(dice.nextLong(100 * MILLI), null, startNode);
  }

  private void failOver() {
    long backAt = world.now() + Redis.SHORTEST_FAILOVER + (dice.oneIn(2) ? 0 : duration());
    Redis server = dice.oneOf(world.servers);
    server.failOver((int) dice.oneOf(1, 2, 5, 20, Integer.MAX_VALUE), backAt);
    for (Node node : world.nodes) {
      node.network.cut(server, backAt, dice.oneIn(2));
    }
  }

  private void forceUnlock(Node node) {
    forceUnlock(node, dice.oneIn(5) ? Plan.SEMAPHORE : dice.oneOf(world.plan.lockNames()));
  }

  void forceUnlock(Node node, String name) {
    // It reads and then evicts, and may try each a second time.
    Call call =
        world.calls.begin(node, node.name, "forceUnlock of " + name, 3 * node.config.timeout());
    try {
      boolean removed = world.parking.block(call, () -> node.manager.getLock(name).forceUnlock());
      world.log(node.name, "forceUnlock returns {}", removed);
    } catch (LockUnavailableException e) {
      if (!call.wasDisturbed() && node.isRunning()) {
        world.fail("unavailable only in an outage", call + " met no fault", e);
      }
    } catch (InterruptedException e) {
      world.escaped(e);
    }
    world.calls.end(call);
  }

  private void shutDown(Node node) {
    if (!node.isRunning()) {
      return;
    }
    replace();
    if (dice.oneIn(3)) {
      node.stoppingSince = world.now();
      stop(node, "drain", node.shutdown::drain);
      world.events.after(dice.nextLong(20 * MILLI), node, () -> close(node));
    } else {
      close(node);
    }
  }

  void close(Node node) {
    node.stoppingSince = Math.min(node.stoppingSince, world.now());
    node.closingSince = world.now();
    stop(node, "manager.close", node.shutdown::close);
    node.closed = true;
  }

  /** After the grace, it may wait a timeout for the last releases, and one for its threads. */
  private void stop(Node node, String method, Runnable body) {
    long limit = node.config.grace() + 2 * node.config.timeout() + Network.CLOSING_GRACE;
    Call call = world.calls.begin(node, node.name, method, limit);
    world.parking.run(call, body);
    world.log(node.name, "{} returns", method);
    world.calls.end(call);
  }
}
