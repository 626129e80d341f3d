package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.runtime.Outages.Outage;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.StoreException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a long outage from blocking every request thread: the oldest few synchronous {@code Locked}
 * calls go on waiting, and the others fail.
 */
final class Shedding {
  private static final int MOST_BLOCKED = 16;

  private final Services services;
  private final Outages outages;
  private final Supplier<List<Acquisition>> waiters;

  /** The calls that may stay. The monitor guards it. */
  private final Map<Acquisition, Outage> blocked = new HashMap<>();

  Shedding(Services services, Outages outages, Supplier<List<Acquisition>> waiters) {
    this.services = services;
    this.outages = outages;
    this.waiters = waiters;
  }

  void outageBegan(Outage outage) {
    Duration after = services.settings().shedAfter();
    if (!after.equals(Durations.FOREVER)) {
      services.timers().at(outage.since() + Timing.nanos(after), () -> begin(outage));
    }
  }

  /** Why a new call must not wait, or null if it may. */
  @Nullable Refusal refusal(Acquisition call) {
    Outage outage = call.blocksAnnotatedMethod() ? outages.of(call.name()) : null;
    return outage == null || !outage.shedsCalls() || hasRoomFor(call, outage)
        ? null
        : reason(outage);
  }

  /** The first round keeps new calls from taking the places of older ones. */
  private void begin(Outage outage) {
    if (!outage.isOver()) {
      shedWaiters(outage);
      outage.startShedding();
      shedWaiters(outage);
    }
  }

  private void shedWaiters(Outage outage) {
    List<Acquisition> affected =
        waiters.get().stream()
            .filter(call -> call.blocksAnnotatedMethod() && outage.equals(outages.of(call.name())))
            .sorted(Comparator.comparingLong(call -> call.callWait().start() - outage.since()))
            .toList();
    for (Acquisition call : affected) {
      if (!hasRoomFor(call, outage)) {
        call.refuse(reason(outage));
      }
    }
  }

  private synchronized boolean hasRoomFor(Acquisition call, Outage outage) {
    blocked.entrySet().removeIf(entry -> entry.getKey().isDone() || entry.getValue().isOver());
    if (blocked.size() < MOST_BLOCKED) {
      blocked.put(call, outage);
    }
    return outage.isOver() || blocked.containsKey(call);
  }

  private Refusal reason(Outage outage) {
    String message =
        "no answer for %s, and %d calls already wait (holdfast.outage.shed-after). Last cause: %s"
            .formatted(
                Durations.format(Duration.ofNanos(services.now() - outage.since())),
                MOST_BLOCKED,
                outage.cause().getMessage());
    return new Refusal.Failed(
        new StoreException(StoreException.Kind.NOT_RUN, message, outage.cause()));
  }
}
