package io.holdfast.internal.engine;

import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.Outages.Outage;
import io.holdfast.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a long outage from blocking every request thread: the oldest few synchronous {@code Locked}
 * calls go on waiting, and the others fail.
 */
final class Shedding {
  private static final int MOST_BLOCKED = 16;

  private final Engine engine;

  /** The calls that may stay. Guarded by this object's monitor, which is taken after a line's. */
  private final Map<Waiter, Outage> blocked = new HashMap<>();

  Shedding(Engine engine) {
    this.engine = engine;
  }

  void outageBegan(Outage outage) {
    long delay = outage.since + Pace.nanos(engine.settings.shedAfter()) - engine.timers.now();
    if (!engine.settings.shedAfter().equals(Durations.FOREVER)) {
      engine.timers.after(delay, () -> begin(outage));
    }
  }

  /** Refuses a new waiter if too many are blocked, and says whether it did. Needs its line. */
  boolean sheds(Waiter waiter) {
    Outage outage = waiter.blocksAnnotatedCall() ? engine.outages.of(waiter.line.name) : null;
    if (outage == null || !outage.shedsCalls || hasRoomFor(waiter, outage)) {
      return false;
    }
    refuse(waiter, outage);
    return true;
  }

  /** The first round keeps new calls from taking the places of older ones. */
  private void begin(Outage outage) {
    if (!outage.over) {
      shedWaiters(outage);
      outage.shedsCalls = true;
      shedWaiters(outage);
    }
  }

  private void shedWaiters(Outage outage) {
    List<Waiter> affected = new ArrayList<>();
    for (Line line : engine.lines.values()) {
      if (outage.equals(engine.outages.of(line.name))) {
        line.onWaiters(waiters -> affected.addAll(waiters.all()));
      }
    }
    affected.removeIf(waiter -> !waiter.blocksAnnotatedCall());
    affected.sort(Comparator.comparingLong(waiter -> waiter.attempt.start() - outage.since));
    for (Waiter waiter : affected) {
      if (!hasRoomFor(waiter, outage)) {
        waiter.line.step(() -> refuse(waiter, outage));
      }
    }
  }

  private synchronized boolean hasRoomFor(Waiter waiter, Outage outage) {
    blocked.entrySet().removeIf(call -> call.getKey().isDone() || call.getValue().over);
    if (blocked.size() < MOST_BLOCKED) {
      blocked.put(waiter, outage);
    }
    return outage.over || blocked.containsKey(waiter);
  }

  private void refuse(Waiter waiter, Outage outage) {
    waiter.refuse(() -> engine.reports.unavailable(waiter.line.name, reason(outage)));
  }

  private StoreException reason(Outage outage) {
    StoreException cause = outage.cause;
    String message =
        "no answer for %s, and %d calls already wait (holdfast.outage.shed-after). Last cause: %s"
            .formatted(
                Durations.format(Duration.ofNanos(engine.timers.now() - outage.since)),
                MOST_BLOCKED,
                cause == null ? "none" : cause.getMessage());
    return new StoreException(StoreException.Kind.NOT_RUN, message, cause);
  }
}
