package io.holdfast.simulation;

import static io.holdfast.simulation.Time.LONG_AGO;
import static io.holdfast.simulation.Time.MICRO;
import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.NEVER;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.Shutdown;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import java.util.ArrayList;
import java.util.List;

/**
 * One JVM with one manager, and what has gone wrong for it.
 *
 * <p>A node is <em>disturbed</em> while a fault affects it, as from the sending of a request that
 * gets lost until its timeout. It is <em>stalled</em>, and disturbed too, while its own code is
 * kept from running. The checks allow a failure or a delay only near such a time.
 */
final class Node {
  /** How long after a disturbance the slowest retry or heartbeat has been sent and answered. */
  private static final long RECOVERY = 1_200 * MILLI;

  private record StepTask(long step, Runnable task) {}

  private record Stall(long start, long end) {}

  final String name;
  final NodeConfig config;
  final Clock clock;
  final Network network;
  final DefaultLockManager manager;
  final Shutdown shutdown;

  /** Whether it is the {@link Operator}'s, and has no callers. */
  final boolean operates;

  private final World world;
  private final Dice dice;
  private final List<StepTask> stepTasks = new ArrayList<>();
  private final List<Stall> stalls = new ArrayList<>();
  private long steps;
  private long pausedUntil = LONG_AGO;
  private long stalledUntil = LONG_AGO;
  private long disturbedUntil = LONG_AGO;
  private int burials;
  private boolean crashed;

  /** When {@code drain()} or {@code close()} was first called. */
  long stoppingSince = NEVER;

  long closingSince = NEVER;
  boolean closed;

  Node(World world, boolean operates) {
    this.operates = operates;
    this.world = world;
    int number = world.nodes.size();
    name = Character.toString('A' + number % 26).repeat(number / 26 + 1);
    dice = world.dice.split();
    config = NodeConfig.random(world.plan, dice);
    clock = Clock.random(dice, world.strikes(Fault.CLOCK_DRIFT, dice, 1), world.now());
    network = new Network(world, this);
    Threads threads = new Threads(new NodeScheduler(world, this));
    Host host =
        new Host(
            Thread::new, null, lost -> world.leaders.announced(this, lost), Observer.NONE, null);
    manager = new DefaultLockManager(config.settings(), host, threads, network::open);
    shutdown = DefaultLockManager.shutdownOf(List.of(manager));
    world.log(name, "starts with a clock drift of {} ppm", clock.driftPpm());
    world.trace.note(world.now(), name, "{}", config);
  }

  /** What the JVM's own clock reads. */
  long nanoTime() {
    return clock.read(world.now());
  }

  /** How long a thread takes to start on a task or to wake. */
  long threadDelay() {
    return dice.between(MICRO, 50 * MICRO);
  }

  /** Runs the task just after this node's next few steps, ahead of most of what they set off. */
  void afterSteps(int count, Runnable task) {
    stepTasks.add(new StepTask(steps + count, task));
  }

  void stepped() {
    steps++;
    for (int i = stepTasks.size() - 1; i >= 0; i--) {
      if (stepTasks.get(i).step() <= steps) {
        world.events.after(threadDelay() / 4, this, stepTasks.remove(i).task());
      }
    }
  }

  boolean isRunning() {
    return !crashed && stoppingSince == NEVER;
  }

  void crash() {
    crashed = true;
    disturbUntil(NEVER);
  }

  boolean hasCrashed() {
    return crashed;
  }

  void pause(long time) {
    world.log(name, "pauses for {} ms", time / MILLI);
    pausedUntil = Math.max(pausedUntil, world.now() + time);
    stallUntil(pausedUntil);
  }

  long pausedUntil() {
    return pausedUntil;
  }

  void stallUntil(long time) {
    if (time > stalledUntil) {
      stalls.add(new Stall(Math.max(stalledUntil, world.now()), time));
    }
    stalledUntil = Math.max(stalledUntil, time);
    disturbUntil(time);
  }

  /** A task of the engine's own is buried, or no longer is. See {@link Parking}. */
  void bury(int change) {
    burials += change;
    stallUntil(world.now());
  }

  long stalledUntil() {
    return burials > 0 ? Math.max(stalledUntil, world.now()) : stalledUntil;
  }

  /** The moment since which its code has been free to run for so long, by the given time. */
  long ranSince(long time, long length) {
    long since = time - length;
    for (int i = stalls.size() - 1; i >= 0 && stalls.get(i).end() > since; i--) {
      since -= Math.max(0, Math.min(stalls.get(i).end(), time) - stalls.get(i).start());
    }
    return since;
  }

  boolean isCalmSince(long time) {
    return isRunning() && !wasDisturbedSince(time);
  }

  void disturbUntil(long time) {
    disturbedUntil = Math.max(disturbedUntil, time);
  }

  long disturbedUntil() {
    return disturbedUntil;
  }

  boolean wasDisturbedSince(long time) {
    return disturbedUntil >= time;
  }

  /** By when the manager has made good whatever the faults so far kept it from doing. */
  long recoveredAt() {
    // A majority store hears a server that was lagging only from the second heartbeat on.
    return disturbedUntil + (config.redlock() ? 2 * RECOVERY : RECOVERY);
  }
}
