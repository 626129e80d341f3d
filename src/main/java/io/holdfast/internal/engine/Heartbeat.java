package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.store.Answer;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one line's claims in the store's queue, and finds the hand-offs whose message was lost.
 *
 * <p>A beat repeats the request of the earliest claim alone. That keeps the places of all, and no
 * later claim can be served before it; so the cost does not grow with their number. Guarded by the
 * line.
 */
final class Heartbeat {
  private static final Comparator<Claim> BY_PLACE =
      Comparator.<Claim>comparingLong(claim -> claim.ticket).thenComparing(claim -> claim.id);

  private final Line line;
  private final Timers timers;
  private final NavigableSet<Claim> queued = new TreeSet<>(BY_PLACE);
  private @Nullable Timer next;
  private long lastProgress;

  Heartbeat(Line line) {
    this.line = line;
    timers = line.engine.timers;
  }

  /** The store says that the claim waits at this place. */
  void keep(Claim claim, long ticket, long retryMillis) {
    if (queued.isEmpty()) {
      lastProgress = timers.now();
    }
    boolean rejoined = queued.remove(claim) && claim.ticket != ticket;
    claim.ticket = ticket;
    queued.add(claim);
    // If this one had lost its place, then so may the next have.
    within(rejoined ? 0 : Math.min(interval(), Pace.retry(retryMillis)));
  }

  boolean keeps(Claim claim) {
    return queued.contains(claim);
  }

  /** The claim no longer waits. If it had to ask to learn of its grant, so may the next. */
  void forget(Claim claim, boolean grantedOnAsking) {
    if (!queued.remove(claim)) {
      return;
    }
    if (queued.isEmpty()) {
      cancel();
    } else if (grantedOnAsking) {
      lastProgress = timers.now();
      within(0);
    }
  }

  void within(long nanos) {
    long time = timers.now() + nanos;
    if (!queued.isEmpty() && (next == null || time - next.time() < 0)) {
      cancel();
      next = timers.at(time, () -> line.step(this::beat));
    }
  }

  private void beat() {
    cancel();
    for (Claim claim : queued) {
      if (claim.beat() && claim.ticket != Answer.Queued.UNORDERED) {
        break;
      }
    }
    within(interval());
  }

  private long interval() {
    long longest = line.engine.pace.heartbeat;
    return line.engine.store.pushes()
        ? longest
        : Math.min(longest, Pace.poll(timers.now() - lastProgress));
  }

  private void cancel() {
    if (next != null) {
      next.cancel();
      next = null;
    }
  }
}
