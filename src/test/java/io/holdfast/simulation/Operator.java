package io.holdfast.simulation;

import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.deadlock.Circle;
import java.util.List;

/**
 * The person on call, at a node that has no callers. Lists deadlocks now and then, and forces a
 * lock open if a {@code lock()} has long waited for it, since nothing else may ever end that wait.
 */
final class Operator {
  private static final long PATIENCE = 8 * SECOND;

  private final World world;
  private final Node node;
  private final Incidents incidents;
  private final Dice dice;
  private long forcedAt = Time.LONG_AGO;

  Operator(World world, Node node, Incidents incidents) {
    this.world = world;
    this.node = node;
    this.incidents = incidents;
    dice = world.dice.split();
  }

  void lookSoon() {
    world.events.after(dice.nextLong(3 * SECOND), node, this::look);
  }

  private void look() {
    if (!node.isRunning()) {
      return;
    }
    listDeadlocks();
    for (Blocked thread : List.copyOf(world.deadlocks.blocked())) {
      long stuckSince = Math.max(thread.call.start, forcedAt - PATIENCE / 2);
      if (Nester.ignoresInterrupts(thread.call) && world.now() > stuckSince + PATIENCE) {
        forcedAt = world.now();
        thread.call.wish.names().forEach(name -> incidents.forceUnlock(node, name));
      }
    }
    if (world.isBusy() || world.fibers.stream().anyMatch(Fiber::isAlive)) {
      lookSoon();
    }
  }

  private void listDeadlocks() {
    // It reads the reports and then the locks, and may try both a second time.
    Call call = world.calls.begin(node, node.name, "deadlocks", 3 * node.config.timeout());
    List<Edge> due = world.deadlocks.lasting();
    try {
      List<Circle> circles = world.parking.block(call, node.manager::deadlocks);
      world.log(node.name, "finds {} deadlocks", circles.size());
      world.deadlocks.listed(call, circles, due);
    } catch (LockUnavailableException e) {
      if (!call.wasDisturbed() && node.isRunning()) {
        world.fail("unavailable only in an outage", call + " met no fault", e);
      }
    } catch (InterruptedException e) {
      world.escaped(e);
    }
    world.calls.end(call);
  }
}
