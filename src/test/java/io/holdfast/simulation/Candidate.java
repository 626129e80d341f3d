package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.internal.store.Request;
import java.time.Duration;
import java.util.List;

/**
 * An application that stands for leader, at times steps down, and then stands again with the same
 * task. Once the faults have stopped, it waits to lead again, and then gives up.
 */
final class Candidate implements Leadership.Task {
  /** What a task throws on purpose. */
  static final class TaskFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TaskFailure() {
      super("simulated failure of a task", null, false, false);
    }
  }

  private final World world;
  private final Node node;
  private final String name;
  private final Dice dice;
  private final boolean mostlyFails;
  private Candidacy latest;
  private int runsSinceFaults;

  Candidate(World world, Node node) {
    this.world = world;
    this.node = node;
    name = node.name + ".lead";
    dice = world.dice.split();
    mostlyFails = dice.oneIn(4);
  }

  void standSoon() {
    world.events.after(dice.nextLong(dice.oneOf(MILLI, 50 * MILLI)), node, this::stand);
  }

  private void stand() {
    if (!world.isBusy() || !node.isRunning()) {
      return;
    }
    String lock = world.plan.lockNames().get(0);
    long own = dice.oneIn(2) ? 0 : Wish.anyRenewedLease(dice);
    long lease = own > 0 ? own : Math.min(10 * SECOND, node.config.lease());
    world.log(name, "stands for {} with a lease of {} ms", lock, lease / MILLI);
    Wish wish = new Wish(Kind.FAIR, List.of(lock), Request.EXCLUSIVE, 0, lease, 0, Time.NEVER);
    Candidacy candidacy = new Candidacy(world, node, name, wish);
    latest = candidacy;
    candidacy.leadership =
        own > 0
            ? node.manager.lead(lock, Duration.ofNanos(own), this)
            : node.manager.lead(lock, this);
    world.leaders.stands(candidacy);
    maybeClose(candidacy, dice.oneOf(MILLI, 100 * MILLI, 2 * SECOND));
  }

  private void maybeClose(Candidacy candidacy, long within) {
    if (dice.oneIn(4)) {
      world.events.after(dice.nextLong(within), node, () -> close(candidacy));
    }
  }

  private void close(Candidacy candidacy) {
    if (!candidacy.isOpen() || !world.isBusy() || world.parking.depth() > 1) {
      return;
    }
    Call call = world.calls.begin(node, name, "leadership.close", node.config.grace());
    candidacy.closedAt = world.now();
    world.parking.run(call, candidacy.leadership::close);
    world.leaders.closed(candidacy, call);
    standSoon();
  }

  @Override
  public void run(Hold hold) throws InterruptedException {
    Candidacy candidacy = latest;
    Fiber fiber = Fiber.current();
    // It takes three runs to see a pause double.
    boolean isLast = !world.isBusy() && ++runsSinceFaults >= (mostlyFails ? 3 : 1);
    LeaderChecks.Reign reign = world.leaders.began(candidacy, hold, fiber);
    long lease = Math.min(candidacy.wish.renewedLease(), 2 * SECOND);
    long length = dice.oneOf(MILLI, 50 * MILLI, lease, 3 * lease);
    maybeClose(candidacy, length);
    fiber.sleep(dice.nextLong(length));
    if (candidacy.isOpen() && (isLast || dice.oneIn(10))) {
      world.log(name, "closes its own leadership");
      world.totals.count(Seen.CLOSE_BY_TASK);
      candidacy.closedAt = world.now();
      candidacy.leadership.close();
      standSoon();
    }
    if (fiber.wasInterrupted() || !candidacy.isOpen()) {
      // Some tasks take longer than the grace, and than the lease after that.
      long slowest = node.config.grace() + 3 * lease;
      fiber.sleepUninterruptibly(dice.nextLong(dice.oneOf(MILLI, 40 * MILLI, lease, slowest)));
    }
    boolean fails = dice.nextInt(8) < (mostlyFails ? 7 : 1);
    world.leaders.ended(reign, fails);
    if (fails) {
      throw new TaskFailure();
    } else if (fiber.wasInterrupted() && dice.oneIn(2)) {
      throw new InterruptedException();
    }
  }
}
