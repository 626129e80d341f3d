package io.holdfast.simulation;

import io.holdfast.internal.concurrent.Scheduler;
import io.holdfast.internal.concurrent.Timers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** Turns one manager's timers, pool tasks and parking into events on its node. */
final class NodeScheduler implements Scheduler {
  private final World world;
  private final Node node;
  private final Dice dice;
  private final Timers timers;

  NodeScheduler(World world, Node node) {
    this.world = world;
    this.node = node;
    dice = world.dice.split();
    timers = new Timers(new Watchdog(), node::nanoTime);
  }

  @Override
  public Timers timers() {
    return timers;
  }

  @Override
  public RandomGenerator random() {
    return dice;
  }

  /** Each task has a delay of its own, so tasks overtake each other as on a pool. */
  @Override
  public void execute(Runnable task) {
    long delay = node.threadDelay();
    if (world.strikes(Fault.SLOW_CALLBACK, dice, 20)) {
      delay += dice.nextLong(dice.oneOf(5 * Time.MILLI, 100 * Time.MILLI, node.config.lease()));
      world.log(node.name, "a pool task will start {} us late", delay / Time.MICRO);
      node.stallUntil(world.now() + delay);
    }
    world.events.after(delay, node, task);
  }

  @Override
  public Runnable start(Runnable task) {
    Fiber fiber = new Fiber(world, node, task);
    world.fibers.add(fiber);
    execute(fiber::resume);
    return fiber::interrupt;
  }

  @Override
  public void park(long nanos) {
    world.parking.park(node, node.clock.timeFor(nanos));
  }

  @Override
  public void unpark(Thread thread) {
    world.parking.unpark(thread);
  }

  /** Starts no thread: {@link Timers} calls only this one method. */
  private final class Watchdog extends ScheduledThreadPoolExecutor {
    Watchdog() {
      super(0);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
      long time = node.clock.timeFor(unit.toNanos(delay)) + node.threadDelay();
      return new Alarm(world.events.after(time, node, task));
    }
  }

  /** Can be cancelled, and nothing else. */
  private static final class Alarm extends CompletableFuture<Void>
      implements ScheduledFuture<Void> {
    private final Events.Event event;

    Alarm(Events.Event event) {
      this.event = event;
    }

    @Override
    public boolean cancel(boolean interrupt) {
      event.cancel();
      return true;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int compareTo(Delayed other) {
      throw new UnsupportedOperationException();
    }
  }
}
