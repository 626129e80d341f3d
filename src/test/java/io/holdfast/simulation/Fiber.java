package io.holdfast.simulation;

import java.util.concurrent.Semaphore;

/**
 * The thread of a leader's task or a {@link Nester}. It outlasts many other calls, so it cannot be
 * parked inside them as {@link Parking} does. It has a real thread instead, which runs only while
 * the simulation's own waits for it. So the run stays repeatable.
 */
final class Fiber {
  private static final ThreadLocal<Fiber> CURRENT = new ThreadLocal<>();

  private final World world;
  private final Node node;
  private final Semaphore resumed = new Semaphore(0);
  private final Semaphore suspended = new Semaphore(0);
  private final Thread thread;

  /** The end of a sleep that can be cut short, or null. */
  private Events.Event alarm;

  private boolean started;
  private boolean ended;
  private boolean interrupted;
  private boolean abandoned;

  Fiber(World world, Node node, Runnable body) {
    this.world = world;
    this.node = node;
    thread = new Thread(() -> run(body), "simulated-task");
    thread.setDaemon(true);
  }

  /** Null on any other thread. */
  static Fiber current() {
    return CURRENT.get();
  }

  private void run(Runnable body) {
    CURRENT.set(this);
    try {
      body.run();
    } catch (Events.Abandoned expected) {
      // The thread is gone.
    } catch (RuntimeException | Error e) {
      world.escaped(e);
    } finally {
      ended = true;
      suspended.release();
    }
  }

  /** Lets it run until it sleeps or ends. */
  void resume() {
    if (started) {
      resumed.release();
    } else {
      started = true;
      thread.start();
    }
    suspended.acquireUninterruptibly();
  }

  /** Returns early if it is interrupted. Only the fiber itself may call this. */
  void sleep(long time) {
    if (!interrupted) {
      park(time);
    }
  }

  /** Returns early after {@link #unpark}. */
  void park(long time) {
    alarm = world.events.after(time, node, this::resume);
    suspend();
  }

  void sleepUninterruptibly(long time) {
    world.events.after(time, node, this::resume);
    suspend();
  }

  private void suspend() {
    suspended.release();
    resumed.acquireUninterruptibly();
    alarm = null;
    if (abandoned) {
      throw new Events.Abandoned();
    }
  }

  void interrupt() {
    interrupted = true;
    unpark();
  }

  void unpark() {
    if (alarm != null) {
      alarm.cancel();
      alarm = null;
      world.events.after(node.threadDelay(), node, this::resume);
    }
  }

  boolean runsOn(Thread other) {
    return thread.equals(other);
  }

  boolean isAlive() {
    return !ended && !node.hasCrashed();
  }

  boolean wasInterrupted() {
    return interrupted;
  }

  /** Ends the thread after the run, if a crash or a violation has left it asleep. */
  void abandon() {
    abandoned = true;
    if (started && !ended) {
      resume();
    }
  }
}
