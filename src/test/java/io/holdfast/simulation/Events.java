package io.holdfast.simulation;

import java.util.PriorityQueue;

/** Simulated time, which jumps from one event to the next. Running an event is one step. */
final class Events {
  /** Hears of every step. */
  interface Watcher {
    /** Time has passed, and nothing else has changed since the last step. */
    void timePassed();

    /** Code has run on this node, or if it is null, outside all nodes. */
    void stepped(Node node);

    void escaped(Throwable thrown);
  }

  /** Unwinds a thread that is parked when its node crashes or the run fails. */
  static final class Abandoned extends Error {
    private static final long serialVersionUID = 1L;

    Abandoned() {
      super(null, null, false, false);
    }
  }

  static final class Event implements Comparable<Event> {
    private final Node node;
    private final long order;
    private long time;
    private Runnable task;

    private Event(Node node, long time, long order, Runnable task) {
      this.node = node;
      this.time = time;
      this.order = order;
      this.task = task;
    }

    void cancel() {
      task = null;
    }

    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> queue = new PriorityQueue<>();
  private final Watcher watcher;
  private long now;
  private long added;
  private long steps;
  private Node running;

  Events(Watcher watcher) {
    this.watcher = watcher;
  }

  long now() {
    return now;
  }

  long steps() {
    return steps;
  }

  /** The node of the task that has been started last, or null. */
  Node running() {
    return running;
  }

  /** A task on a node waits while that is paused, and is dropped if it crashes. Null is no node. */
  Event after(long delay, Node node, Runnable task) {
    Event event = new Event(node, now + Math.max(delay, 0), added++, task);
    if (delay < Time.HORIZON) {
      queue.add(event);
    }
    return event;
  }

  /** Runs the next event, and returns false if none is due by the limit. */
  boolean runNext(long limit) {
    while (!queue.isEmpty() && queue.peek().time <= limit) {
      Event event = queue.remove();
      Node node = event.node;
      if (event.task == null || (node != null && node.hasCrashed())) {
        continue;
      }
      if (node != null && node.pausedUntil() > event.time) {
        event.time = node.pausedUntil() + node.threadDelay();
        queue.add(event);
        continue;
      }
      run(event);
      return true;
    }
    return false;
  }

  /** Lets time pass in which no event is due. */
  void skipTo(long time) {
    steps++;
    now = Math.max(now, time);
    watcher.timePassed();
  }

  private void run(Event event) {
    skipTo(event.time);
    running = event.node;
    try {
      event.task.run();
      watcher.stepped(event.node);
    } catch (Abandoned expected) {
      // The thread is gone.
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      watcher.escaped(e);
    }
  }
}
