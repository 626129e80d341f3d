package io.holdfast.internal.engine.state;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The callers that wait for one name in this manager.
 *
 * <p>Callers of a plain lock wait in the local queue. Only the first has a request in the store,
 * and not even that one during a cohort window. Every other caller has a request of its own.
 */
final class Waiters {
  /** A cohort window nearly always ends with a release, so the timer for its end can be late. */
  private static final long WINDOW_TIMER_SLACK = 10 * Timing.MILLI;

  private final Context context;
  private final Requests requests;
  private final Leases leases;
  private final Set<Waiter> localQueue = new LinkedHashSet<>(2);
  private final Set<Waiter> others = new LinkedHashSet<>(2);

  /** For each limit, the waiters in their final attempt and since when, oldest first. */
  private final Map<Integer, Map<Waiter, Long>> overdue = new HashMap<>();

  private @Nullable Timer windowEnd;

  /** Whether the store's latest answer was that others have the lock. */
  private boolean taken;

  private long answeredAt;

  /** The last failure, until the store answers again. */
  private @Nullable StoreException failure;

  private long failingSince;
  private @Nullable Timer giveUpCheck;

  Waiters(Context context, Requests requests, Leases leases) {
    this.context = context;
    this.requests = requests;
    this.leases = leases;
    answeredAt = context.now();
  }

  void add(Waiter waiter) {
    Wait wait = waiter.callWait();
    // A running thread may take an offer ahead of a parked one, which saves a wake-up. The cohort
    // window keeps it from starving the others.
    if (wait.isOver(context.now())) {
      finalAttempt(waiter);
    } else if (!takeOffer(waiter)) {
      if (!wait.isUntimed()) {
        waiter.setTimer(context.effects.setTimer(wait.deadline(), () -> finalAttempt(waiter)));
      }
      if (waiter.options().isPlain()) {
        localQueue.add(waiter);
      } else {
        others.add(waiter);
        requests.open(waiter).ask(Traffic.ACQUIRE);
      }
    }
  }

  /** Grants the lease that a local holder has left, if there is one. */
  boolean takeOffer(Waiter waiter) {
    Lease lease = waiter.options().isPlain() ? leases.cohortLease() : null;
    if (lease == null || !lease.isUnclaimed()) {
      return false;
    }
    grant(waiter, lease);
    return true;
  }

  /** Ends every step: sees to it that the first of the local queue is on its way to the lock. */
  void advance() {
    if (localQueue.isEmpty()) {
      return;
    }
    Waiter first = localQueue.iterator().next();
    Lease lease = leases.cohortLease();
    long window = lease == null ? 0 : lease.windowLeft(context.now());
    if (lease != null && lease.isUnclaimed()) {
      if (!first.is(Waiter.State.OFFERED)) {
        first.become(Waiter.State.OFFERED);
        context.effects.offer(first);
      }
    } else if (first.requestId() == null && window <= 0) {
      // No lease of this manager can be passed on, so the store is asked.
      requests.open(first).ask(Traffic.ACQUIRE);
    } else if (first.requestId() == null && windowEnd == null) {
      // The timer only has to cause a step, which ends here again.
      windowEnd = context.after(window + WINDOW_TIMER_SLACK, () -> windowEnd = null);
    }
  }

  /** The wait is over. Only the store can tell busy from unavailable, so it is asked once more. */
  private void finalAttempt(Waiter waiter) {
    if (takeOffer(waiter)) {
      return;
    }
    leaveLocalQueue(waiter);
    AcquireRequest request = requests.get(waiter.requestId());
    Lease local = waiter.options().isPlain() ? leases.cohortLease() : null;
    if (local != null && request == null) {
      String thread = requireNonNull(local.holder()).callWait().thread();
      refuse(waiter, new Refusal.HeldHere(thread, local.heldSince(), localQueue.size()));
      return;
    }
    waiter.become(Waiter.State.OVERDUE);
    others.add(waiter);
    if (waiter.downgradeOf() == null) {
      overdueWith(waiter.options().limit()).put(waiter, context.now());
    }
    long cutOff = context.timing.cutOff(waiter.callWait());
    waiter.setTimer(context.effects.setTimer(cutOff, () -> timeOut(waiter)));
    (request != null ? request : requests.open(waiter)).ask(Traffic.ACQUIRE);
  }

  private void timeOut(Waiter waiter) {
    AcquireRequest request = requireNonNull(requests.get(waiter.requestId()));
    long waited = request.unansweredFor();
    if (failure != null) {
      refuse(waiter, new Refusal.Failed(failure));
    } else if (waited > context.timing.timeout() / 2 && context.now() - answeredAt >= waited) {
      refuse(waiter, new Refusal.NoAnswer());
    } else {
      refuse(waiter, new Refusal.Backlog(taken || request.ticket() != null));
    }
  }

  /**
   * The store answered "taken" to a request that was sent at this time. That also answers every
   * waiter with that limit whose wait had ended before, and whose own final attempt still waits for
   * its turn.
   */
  void shareRefusal(int limit, long sent, Refusal.Busy busy) {
    Map<Waiter, Long> waiters = overdueWith(limit);
    while (!waiters.isEmpty() && waiters.values().iterator().next() - sent < 0) {
      Waiter oldest = waiters.keySet().iterator().next();
      waiters.remove(oldest);
      if (!requireNonNull(requests.get(oldest.requestId())).isSending()) {
        refuse(oldest, busy);
      }
    }
  }

  void grant(Waiter waiter, Lease lease) {
    end(waiter, Waiter.State.GRANTED);
    leases.giveTo(lease, waiter);
  }

  void refuse(Waiter waiter, Refusal refusal) {
    if (!waiter.isDone()) {
      end(waiter, Waiter.State.REFUSED);
      context.effects.refused(waiter, refusal);
    }
  }

  /** Refuses the local queue, whose waiters all ask for the same thing. */
  void refuseLocalQueue(Refusal refusal) {
    List.copyOf(localQueue).forEach(waiter -> refuse(waiter, refusal));
  }

  void cancel(Waiter waiter) {
    leaveLocalQueue(waiter);
    AcquireRequest request = requests.get(waiter.requestId());
    // The caller waits for its request to be undone, unless there is none or the store is failing.
    if (request == null || request.failures() != null) {
      context.effects.released(waiter, null);
    }
    end(waiter, Waiter.State.CANCELLED);
  }

  private void end(Waiter waiter, Waiter.State outcome) {
    if (waiter.is(Waiter.State.OVERDUE)) {
      overdueWith(waiter.options().limit()).remove(waiter);
    }
    waiter.become(outcome);
    leaveLocalQueue(waiter);
    others.remove(waiter);
    AcquireRequest request = requests.get(waiter.requestId());
    if (request != null) {
      requests.cancel(request);
    }
    if (isEmpty()) {
      storeAnswered(/* takenByOthers= */ false);
    }
  }

  /**
   * The next waiter inherits the place in the store, or short waits would never reach its front.
   */
  private void leaveLocalQueue(Waiter waiter) {
    AcquireRequest request = requests.get(waiter.requestId());
    if (localQueue.remove(waiter) && request != null && !localQueue.isEmpty()) {
      request.passTo(localQueue.iterator().next());
    }
  }

  void storeAnswered(boolean takenByOthers) {
    taken = takenByOthers;
    answeredAt = context.now();
    failure = null;
    if (giveUpCheck != null) {
      giveUpCheck.cancel();
      giveUpCheck = null;
    }
  }

  /** A request that was sent at this time has failed. */
  void storeFailed(StoreException cause, long sent) {
    if (isEmpty()) {
      return;
    }
    if (failure == null) {
      failingSince = sent;
      giveUpCheck = context.effects.setTimer(sent + context.timing.lease(), this::endUntimedWaits);
    }
    failure = cause;
  }

  private void endUntimedWaits() {
    Refusal refusal = new Refusal.Failed(requireNonNull(failure));
    giveUpCheck = context.after(context.timing.lease() / 20, this::endUntimedWaits);
    for (Waiter waiter : all()) {
      if (context.timing.givesUp(waiter.callWait(), failingSince, context.now())) {
        refuse(waiter, refusal);
      }
    }
  }

  List<Waiter> all() {
    List<Waiter> all = new ArrayList<>(localQueue);
    all.addAll(others);
    return all;
  }

  boolean hasLocalQueue() {
    return !localQueue.isEmpty();
  }

  /** How many of the local queue the store knows nothing of. */
  int unknownToStore() {
    boolean firstAsks = hasLocalQueue() && localQueue.iterator().next().requestId() != null;
    return localQueue.size() - (firstAsks ? 1 : 0);
  }

  /** Returns whether nothing is left, and then cancels the timer that may remain. */
  boolean closeIfEmpty() {
    boolean empty = isEmpty() && requests.isEmpty();
    if (empty && windowEnd != null) {
      windowEnd.cancel();
    }
    return empty;
  }

  private boolean isEmpty() {
    return localQueue.isEmpty() && others.isEmpty();
  }

  private Map<Waiter, Long> overdueWith(int limit) {
    return overdue.computeIfAbsent(limit, unused -> new LinkedHashMap<>());
  }
}
