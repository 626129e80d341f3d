package io.holdfast.internal.engine.runtime;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Store.Io;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many requests of one kind are in flight to one server. The others wait here, where no
 * timeout runs, and lock names take turns, so that a crowd on one name does not delay the rest.
 */
final class SendQueue {
  /** How many turns one thread takes for others before it leaves the rest to a timer. */
  private static final int MOST_IN_A_ROW = 1_024;

  interface Turn {
    /**
     * Returns false if there is nothing to send any more. Otherwise runs {@code done} afterwards.
     */
    boolean send(Io io, Runnable done);
  }

  private final int limit;
  private final Timers timers;
  private final BooleanSupplier closed;

  private final Runnable done = this::finished;
  private final AtomicInteger inFlight = new AtomicInteger();

  /** Whether turns are waiting or being drained. While not, no call takes the monitor. */
  private volatile boolean backlog;

  // The monitor guards these, and is not held during a turn.
  private final Map<String, Queue<Turn>> waiting = new LinkedHashMap<>();
  private boolean draining;

  /**
   * Once {@code closed} is true the timers may stop, and the owner must {@link #drain} the queue.
   */
  SendQueue(int limit, Timers timers, BooleanSupplier closed) {
    this.limit = limit;
    this.timers = timers;
    this.closed = closed;
  }

  /** Returns whether the turn was taken at once. Only then may it block. */
  boolean submit(String name, Io io, Turn turn) {
    // Threads that pass this check together exceed the limit a little, which does no harm.
    if (!backlog && inFlight.get() < limit) {
      take(turn, io);
      return true;
    }
    synchronized (this) {
      waiting.computeIfAbsent(name, unused -> new ArrayDeque<>(1)).add(turn);
      backlog = true;
    }
    // The last request in flight may have ended without seeing the backlog.
    drain();
    return false;
  }

  boolean hasBacklog() {
    return backlog;
  }

  private void take(Turn turn, Io io) {
    inFlight.incrementAndGet();
    boolean sent = false;
    try {
      sent = turn.send(io, done);
    } finally {
      if (!sent) {
        finished();
      }
    }
  }

  private void finished() {
    inFlight.decrementAndGet();
    if (backlog) {
      drain();
    }
  }

  /** One thread at a time drains the queue, in a loop, since a store may answer at once. */
  void drain() {
    synchronized (this) {
      if (draining) {
        return;
      }
      draining = true;
    }
    for (int taken = 0; ; taken++) {
      Turn turn = next(taken);
      if (turn == null) {
        return;
      }
      Futures.runLogged(() -> take(turn, Io.BACKGROUND));
    }
  }

  private synchronized @Nullable Turn next(int taken) {
    backlog = !waiting.isEmpty();
    draining = backlog && inFlight.get() < limit;
    if (draining && taken >= MOST_IN_A_ROW && !closed.getAsBoolean()) {
      draining = false;
      timers.after(0, this::drain);
    }
    if (!draining) {
      return null;
    }
    String name = waiting.keySet().iterator().next();
    Queue<Turn> turns = requireNonNull(waiting.remove(name));
    if (turns.size() > 1) {
      waiting.put(name, turns);
    }
    return turns.remove();
  }
}
