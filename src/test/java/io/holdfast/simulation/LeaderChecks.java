package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.NEVER;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.Hold;
import io.holdfast.LockLost;
import io.holdfast.internal.engine.hold.AbstractHold;
import io.holdfast.internal.engine.hold.HeldLock;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks what is particular to leaders. A leader's hold is also a {@link Held} like any other, so
 * {@link ExclusionChecks} sees to it that there is only one.
 */
final class LeaderChecks {
  /** For a few exchanges with a server and the threads between them. */
  private static final long SLACK = 20 * MILLI;

  /** A pause after a grant that came to nothing, and then a heartbeat. */
  private static final long LONGEST_IDLE = 2_100 * MILLI;

  private static final long LONGEST_PAUSE = 30 * SECOND;

  /** One run of a task. */
  record Reign(Candidacy candidacy, Held held, Fiber fiber) {
    Lease lease() {
      return held.leases[0];
    }

    /** After stepping down, only the engine's own lease shows the deadline. */
    boolean hasExpired() {
      HeldLock lock = ((AbstractHold) held.hold).locks().get(0);
      return held.node.nanoTime() - lock.acquisition().lease().deadline() >= 0;
    }
  }

  private final World world;
  private final List<Candidacy> candidacies = new ArrayList<>();
  private final List<Reign> all = new ArrayList<>();
  private final List<Reign> running = new ArrayList<>();

  LeaderChecks(World world) {
    this.world = world;
  }

  void stands(Candidacy candidacy) {
    candidacies.add(candidacy);
  }

  Reign began(Candidacy candidacy, Hold hold, Fiber fiber) {
    Node node = candidacy.node;
    world.log(candidacy.who, "starts its task");
    if (runningOn(node) != null) {
      world.fail("a node runs one of a task", "{} runs two", node.name);
    } else if (!candidacy.isOpen()) {
      world.fail("a closed election runs no task", "that of {} does", node.name);
    }
    requirePause(candidacy);
    Held held = world.holds.elected(candidacy, hold);
    Reign reign = new Reign(candidacy, held, fiber);
    all.add(reign);
    running.add(reign);
    world.totals.count(Seen.LEADER);
    boolean metOutage = node.network.wasCutSince(candidacy.waiting.start);
    world.totals.add(Seen.LEADER_AFTER_OUTAGE, metOutage ? 1 : 0);
    return reign;
  }

  private void requirePause(Candidacy candidacy) {
    // A grant that is lost before the task can start ends the doubling, and is not seen here.
    long since = candidacy.failingSince;
    boolean exact = !candidacy.node.wasDisturbedSince(since) && !world.store.wasForcedSince(since);
    long pause = exact ? candidacy.pause : Math.min(candidacy.pause, SECOND);
    if (world.now() < candidacy.waiting.start + candidacy.node.clock.timeFor(pause)) {
      world.fail("a leader pauses", "{} leads again within {} ms", candidacy.who, pause / MILLI);
    }
    world.totals.add(Seen.DOUBLED_PAUSE, pause > SECOND ? 1 : 0);
  }

  void ended(Reign reign, boolean failed) {
    Candidacy candidacy = reign.candidacy();
    Held held = reign.held();
    world.log(candidacy.who, failed ? "fails in its task" : "ends its task");
    world.holds.releasing(held);
    if (candidacy.leadership.isLeader() == held.isLost()) {
      world.fail("isLeader() follows the hold", "it is wrong about {}", held);
    }
    running.remove(reign);
    boolean failsAgain = failed && candidacy.failingSince != NEVER;
    candidacy.pause = failsAgain ? Math.min(2 * candidacy.pause, LONGEST_PAUSE) : SECOND;
    candidacy.failingSince = failed ? Math.min(candidacy.failingSince, world.now()) : NEVER;
    candidacy.startWaiting(world);
    if (held.lostToShutdown) {
      world.totals.count(world.now() > graceEnd(reign) ? Seen.OVERDUE_TASK : Seen.STEP_DOWN);
    }
    world.totals.add(Seen.DEPOSED_LEADER, held.isLost() && !held.lostToShutdown ? 1 : 0);
  }

  /** {@code Leadership.close()} has returned, on another thread than the task's. */
  void closed(Candidacy candidacy, Call call) {
    world.calls.end(call);
    Reign reign = runningOn(candidacy.node);
    boolean runsOn = reign != null && reign.candidacy() == candidacy;
    if (candidacy.leadership.isLeader()) {
      world.fail("isLeader() follows the hold", "it is true after {}", call);
    } else if (runsOn && world.now() < graceEnd(reign) - MILLI) {
      world.fail("close() waits for the task", "{} returned within the grace", call);
    }
  }

  /** A server has a new holder. */
  void admitted(Lease lease) {
    Reign reign = runningOn(lease.node);
    if (reign != null && reign.lease() != lease && reign.lease().thread.equals(lease.thread)) {
      world.totals.count(Seen.ELECTED_BESIDE_OWN_TASK);
    }
  }

  /**
   * A manager sends a release. Under a running task, that may only clear a lease that has ended.
   */
  void releasing(Lease lease) {
    for (Reign reign : running) {
      if (reign.lease() == lease && !reign.hasExpired() && !reign.held().mayBeRemoved()) {
        world.fail("a leader's lock is not released under its task", "{} is", reign.held());
      }
    }
  }

  /** A manager announces a loss, as it would with a CDI event. */
  void announced(Node node, LockLost event) {
    for (Reign reign : all) {
      Held held = reign.held();
      boolean isAboutIt =
          held.node == node
              && held.wish.names().contains(event.lockName())
              && held.hold.token() == event.token();
      if (isAboutIt && (held.lostToShutdown || event.reason() == LockLost.Reason.SHUTDOWN)) {
        world.fail("stepping down is no loss", "{} is announced as {}", held, event.reason());
      }
    }
  }

  void check(Node stepped) {
    for (Reign reign : running) {
      Held held = reign.held();
      if (held.node != stepped || !held.isValid() || stepped.hasCrashed()) {
        continue;
      }
      if (!reign.candidacy().isOpen()) {
        world.fail("a leader steps down at once", "{} is still valid", held);
      } else if (!reign.candidacy().leadership.isLeader()) {
        world.fail("isLeader() follows the hold", "it is false under {}", held);
      } else if (reign.fiber().wasInterrupted()) {
        world.fail("a task is interrupted when its hold ends", "{} is still valid", held);
      }
    }
  }

  void timePassed() {
    running.removeIf(reign -> reign.held().node.hasCrashed());
    for (Reign reign : running) {
      Held held = reign.held();
      long toldBy = Math.max(held.lostAt, held.node.stalledUntil()) + SLACK;
      if (world.now() > toldBy && !reign.fiber().wasInterrupted()) {
        world.fail("a task is interrupted when its hold ends", "that of {} is not", held);
      } else if (held.lostToShutdown) {
        requireRenewalForGrace(reign);
      }
    }
    candidacies.removeIf(candidacy -> !candidacy.isOpen());
    candidacies.forEach(this::requireObstacle);
  }

  private void requireRenewalForGrace(Reign reign) {
    Held held = reign.held();
    Node node = held.node;
    long graceEnd = graceEnd(reign);
    long lastRenewal = Math.max(graceEnd, node.disturbedUntil()) + SLACK;
    long since = reign.candidacy().steppedDownAt() - held.renewedLease();
    boolean excused = held.mayBeRemoved() || node.wasDisturbedSince(since);
    if (held.heldUntil() < Math.min(world.now(), graceEnd) && !excused) {
      world.fail("a leader is renewed for the grace", "{} has expired under its task", held);
    } else if (held.heldUntil() > lastRenewal + held.renewedLease() && !held.wasBetrayed()) {
      world.fail("a leader is renewed for the grace", "{} is renewed for longer", held);
    }
  }

  private void requireObstacle(Candidacy candidacy) {
    Node node = candidacy.node;
    long since = Math.max(node.recoveredAt(), node.stalledUntil());
    since = Math.max(since, world.store.lastHeld(candidacy.waiting.nameBits));
    since = Math.max(since, candidacy.waiting.start + node.clock.timeFor(candidacy.pause));
    if (world.now() - since > LONGEST_IDLE && runningOn(node) == null) {
      world.fail(
          "somebody leads", "{} does not, though free since {} ms", candidacy.who, since / MILLI);
    }
  }

  /** No event is left. */
  void checkAtRest() {
    for (Candidacy candidacy : candidacies) {
      if (candidacy.isOpen()) {
        world.fail("somebody leads", "{} has stopped standing", candidacy.who);
      }
    }
  }

  private static long graceEnd(Reign reign) {
    Node node = reign.held().node;
    return reign.candidacy().steppedDownAt() + node.clock.timeFor(node.config.grace());
  }

  private Reign runningOn(Node node) {
    for (Reign reign : running) {
      if (reign.held().node == node) {
        return reign;
      }
    }
    return null;
  }
}
