package io.holdfast.internal.engine.state;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A name's releases. Each is repeated until the store confirms it or the lease would be over
 * anyway.
 *
 * <pre>
 * READY       -> SENDING       its turn has come
 * SENDING     -> BACKING_OFF   the exchange failed
 * BACKING_OFF -> READY         the pause is over
 * any         -> DONE          the store answered, the lease is over, or the manager has closed
 * </pre>
 */
final class Releases {
  /** The caller waits for this many attempts, in case only a connection was at fault. */
  private static final int AWAITED_ATTEMPTS = 3;

  private static final long LONGEST_BACK_OFF = 1_000 * Timing.MILLI;

  private enum State {
    READY,
    SENDING,
    BACKING_OFF,
    DONE
  }

  private final Context context;

  /** Is made by the first release, which keeps a held lock small. */
  private Map<String, ReleaseRequest> byId = Map.of();

  Releases(Context context) {
    this.context = context;
  }

  /**
   * Starts a release, after any earlier one of the same id.
   *
   * @param neverDelivered no caller ever had the hold, so its minimum hold does not apply
   * @param caller hears of the outcome, within the timeout
   * @param lease null if the id was never granted, as far as this manager knows
   */
  void start(
      String id,
      Term term,
      boolean neverDelivered,
      boolean tombstone,
      @Nullable Waiter caller,
      @Nullable Lease lease) {
    long tombstoneMillis = tombstone ? context.timing.tombstoneMillis() : 0;
    Release release = new Release(context.name, id, neverDelivered, tombstoneMillis);
    ReleaseRequest request = new ReleaseRequest(release, term, caller, lease);
    if (byId.isEmpty()) {
      byId = new HashMap<>(2);
    }
    ReleaseRequest earlier = byId.get(id);
    if (earlier == null) {
      request.begin();
    } else {
      request.tellCaller(false);
      earlier.next = request;
    }
  }

  /** Releases an id that the store has although this manager was done with it. */
  void startForStray(String id) {
    start(id, context.timing.defaultTerm(), false, false, null, null);
  }

  @Nullable ReleaseRequest get(String id) {
    return byId.get(id);
  }

  /** The manager has closed. A release that has not been tried yet still gets its one attempt. */
  void stopRetrying() {
    for (ReleaseRequest request : List.copyOf(byId.values())) {
      if (request.state != State.READY || request.failures > 0) {
        request.next = null; // Or finish() would start the release that is queued behind this one.
        request.finish(false);
      }
    }
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }

  final class ReleaseRequest {
    private final Release release;
    private final @Nullable Lease lease;
    private final long start;
    private final long giveUpAt;
    private State state = State.READY;
    private @Nullable Waiter caller;
    private @Nullable ReleaseRequest next;
    private Timer callerLimit = Timer.NONE;
    private Timer backOff = Timer.NONE;
    private int failures;
    private boolean mayHaveRun;

    private ReleaseRequest(
        Release release, Term term, @Nullable Waiter caller, @Nullable Lease lease) {
      this.release = release;
      this.caller = caller;
      this.lease = lease;
      long held = Math.max(term.leaseMillis(), release.unused() ? term.atLeastMillis() : 0);
      giveUpAt = context.now() + Math.max(held, Store.SESSION_MILLIS) * Timing.MILLI;
      start = context.now();
    }

    private void begin() {
      byId.put(release.id(), this);
      context.effects.readyToRelease(release.id(), traffic(), caller);
    }

    /**
     * Lets the caller go on just before the timeout, even if the release has not finished. Not
     * needed for a first attempt on the caller's own thread, whose I/O times out by itself.
     */
    void limitCallersWait() {
      if (caller != null) {
        callerLimit.cancel();
        long limit = start + context.timing.timeout() * 9 / 10;
        callerLimit = context.effects.setTimer(limit, () -> tellCaller(false));
      }
    }

    @Nullable Release send() {
      if (state != State.READY) {
        return null;
      }
      state = State.SENDING;
      return release;
    }

    /** Returns whether a stray was removed, after which the store may show the next one. */
    boolean answered(boolean held) {
      // An earlier attempt may have been the one that removed it.
      finish(!held && !mayHaveRun);
      return held && lease == null && !release.unused();
    }

    void failed(StoreException failure) {
      state = Transition.checked(state, State.BACKING_OFF, state == State.SENDING);
      mayHaveRun |= failure.mayHaveRun();
      if (context.now() - giveUpAt >= 0) {
        finish(false);
        return;
      }
      if (++failures >= AWAITED_ATTEMPTS) {
        tellCaller(false);
      }
      limitCallersWait();
      long longest = Math.min(LONGEST_BACK_OFF, context.timing.lease() / 10);
      backOff = context.after(context.backOff(failures, longest), this::retry);
    }

    private Traffic traffic() {
      return lease != null && caller != null ? Traffic.UNLOCK : Traffic.CLEAN_UP;
    }

    private void retry() {
      state = Transition.checked(state, State.READY, state == State.BACKING_OFF);
      context.effects.readyToRelease(release.id(), traffic(), null);
    }

    private void finish(boolean wasGone) {
      state = State.DONE;
      backOff.cancel();
      byId.remove(release.id());
      tellCaller(wasGone);
      if (next != null) {
        next.begin();
      }
    }

    private void tellCaller(boolean wasGone) {
      if (caller == null) {
        return;
      }
      Reason loss = lease == null ? null : lease.loss();
      // A release that arrives after the deadline finds nothing, which is no loss to its owner.
      if (loss == null && lease != null && wasGone && context.now() - lease.deadline() < 0) {
        loss = Reason.REMOVED;
      }
      callerLimit.cancel();
      context.effects.released(caller, loss);
      caller = null;
    }
  }
}
