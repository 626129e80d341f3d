package io.holdfast.internal.engine.state;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.store.Answer;
import java.util.Comparator;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a name's requests in the store's queue, and finds hand-offs whose message was lost.
 *
 * <p>A heartbeat repeats only the earliest request. That extends the session of all, and no later
 * one can be served before it, so the cost does not grow with their number.
 */
final class Heartbeat {
  /** Heartbeats fall on multiples of this, so that those of many names can share a batch. */
  private static final long GRID = 16 * Timing.MILLI;

  private static final Comparator<AcquireRequest> BY_PLACE =
      Comparator.<AcquireRequest>comparingLong(request -> requireNonNull(request.ticket()))
          .thenComparing(request -> request.id);

  private final Context context;
  private final SortedSet<AcquireRequest> queued = new TreeSet<>(BY_PLACE);
  private @Nullable Timer timer;
  private long dueAt;
  private long lastProgress;

  Heartbeat(Context context) {
    this.context = context;
  }

  /** The store says that the request waits at this place. */
  void queued(AcquireRequest request, Answer.Queued place) {
    if (queued.isEmpty()) {
      lastProgress = context.now();
    }
    Long before = request.ticket();
    boolean rejoined = before != null && queued.remove(request) && before != place.ticket();
    request.queued(place.ticket());
    queued.add(request);
    // If this request had lost its place, the next one may have lost its place too.
    within(rejoined ? 0 : Math.min(interval(), Timing.retry(place.retryMillis())));
  }

  /** The request no longer waits. If it missed the message of its hand-off, so may the next. */
  void remove(AcquireRequest request, boolean missedMessage) {
    if (request.ticket() == null || !queued.remove(request)) {
      return;
    }
    if (queued.isEmpty() && timer != null) {
      timer.cancel();
      timer = null;
    } else if (missedMessage) {
      lastProgress = context.now();
      within(0);
    }
  }

  /** Brings the next heartbeat forward to this delay, unless it is due sooner. */
  void within(long nanos) {
    long time = context.now() + nanos;
    if (!queued.isEmpty() && (timer == null || time - dueAt < 0)) {
      if (timer != null) {
        timer.cancel();
      }
      dueAt = time;
      timer = context.after(nanos, this::beat);
    }
  }

  private void beat() {
    timer = null;
    for (AcquireRequest request : queued) {
      request.heartbeat();
      // A final attempt asks not to be queued, so it does not extend the session.
      boolean keepsSession = !request.waiter().is(Waiter.State.OVERDUE);
      if (keepsSession && requireNonNull(request.ticket()) != Answer.Queued.UNORDERED) {
        break;
      }
    }
    within(interval());
  }

  /** Without messages, polls at a sixth of the time waited, which bounds the share that is lost. */
  private long interval() {
    long longest = context.timing.heartbeat(queued.first().term);
    if (context.environment.getsMessages().getAsBoolean()) {
      return longest - (longest > 2 * GRID ? Math.floorMod(context.now() + longest, GRID) : 0);
    }
    long share = Math.min((context.now() - lastProgress) / 6, 120 * Timing.MILLI);
    return Math.min(longest, context.jitter(Math.max(2 * Timing.MILLI, share)));
  }
}
