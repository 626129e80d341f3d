package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.List;

/** What the parts of one run share. It runs the checks around every step. */
final class World implements Events.Watcher {
  /** Far more than a sound run takes. */
  private static final long MOST_STEPS = 500_000;

  final Dice dice;
  final Plan plan;
  final Trace trace;
  final Totals totals;
  final Events events = new Events(this);
  final Parking parking = new Parking(this);
  final Ledger ledger;
  final CallChecks calls = new CallChecks(this);
  final HoldChecks holds = new HoldChecks(this);
  final ExclusionChecks exclusion = new ExclusionChecks(this);
  final LeaderChecks leaders = new LeaderChecks(this);
  final ReservationChecks reservations = new ReservationChecks(this);
  final DeadlockChecks deadlocks = new DeadlockChecks(this);
  final StoreChecks store;
  final Extender extender;
  final List<Fiber> fibers = new ArrayList<>();
  final List<Redis> servers = new ArrayList<>();

  /** Those that have crashed or closed too. */
  final List<Node> nodes = new ArrayList<>();

  private Runnable betweenSteps = () -> {};
  private int callsLeft;
  private Violation violation;

  World(long seed, Trace trace, Totals totals) {
    this.trace = trace;
    this.totals = totals;
    dice = new Dice(seed);
    plan = Plan.random(seed, dice);
    store = new StoreChecks(this);
    extender = new Extender(this);
    ledger = new Ledger(plan.servers());
    callsLeft = plan.calls();
  }

  long now() {
    return events.now();
  }

  void log(String who, String text, Object... values) {
    trace.add(now(), who, text, values);
  }

  /** Whether callers still start acquisitions. Faults stop when they do. */
  boolean isBusy() {
    return callsLeft > 0;
  }

  void spendCall() {
    callsLeft--;
  }

  /** Whether this fault strikes now, as it does one time in {@code rarity} if the run has it. */
  boolean strikes(Fault fault, Dice chance, int rarity) {
    boolean strikes = plan.has(fault) && isBusy() && chance.oneIn(rarity);
    if (strikes) {
      totals.count(fault);
    }
    return strikes;
  }

  void betweenSteps(Runnable task) {
    betweenSteps = task;
  }

  /** Keeps the first violation. It is not thrown, because the engine could swallow it. */
  void fail(String check, String text, Object... values) {
    fail(check, trace.fill(text, values), (Throwable) null);
  }

  void fail(String check, String detail, Throwable cause) {
    if (violation == null) {
      violation = new Violation(check, detail, cause, now());
      trace.note(now(), "VIOLATED", "{}: {}", check, detail);
      trace.stop();
    }
  }

  /** Null while all is well. */
  Violation violation() {
    return violation;
  }

  @Override
  public void timePassed() {
    if (events.steps() > MOST_STEPS || now() > Time.HORIZON) {
      fail("the run ends", "it is still busy after {} steps; open: {}", events.steps(), calls);
    }
    // Each reads what the one before has brought up to date.
    holds.timePassed();
    store.timePassed();
    calls.timePassed();
    leaders.timePassed();
  }

  @Override
  public void stepped(Node node) {
    if (node != null) {
      node.stepped();
      parking.stepped(node);
    }
    check(node);
    betweenSteps.run();
  }

  /** Checks the state that code on this node, or on a server, has left. */
  void check(Node node) {
    holds.check(node);
    exclusion.check();
    reservations.check();
    leaders.check(node);
    deadlocks.check();
  }

  @Override
  public void escaped(Throwable thrown) {
    fail("no exception escapes", thrown.toString(), thrown);
  }
}
