package io.holdfast.internal.engine.state;

import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.StoreException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that a name needs while callers wait for it. It owns the {@link Waiters} and their {@link
 * Requests}, and decides what follows from the store's answers and messages.
 */
final class Acquiring {
  private static final long LONGEST_BACK_OFF = 250 * Timing.MILLI;

  /** How long a request may keep a minority of Redlock's servers before it starts over. */
  private static final long LONGEST_SPLIT = 30 * Timing.MILLI;

  private static final long ABOUT_TO_EXPIRE_MILLIS = 100;

  final Requests requests;
  final Waiters waiters;

  private final Context context;
  private final Leases leases;
  private final Releases releases;

  Acquiring(Context context, Leases leases, Releases releases) {
    this.context = context;
    this.leases = leases;
    this.releases = releases;
    requests = new Requests(context, releases);
    waiters = new Waiters(context, requests, leases);
  }

  /** Exactly one of {@code answer} and {@code failure} is null. */
  void answered(AcquireRequest request, @Nullable Answer answer, @Nullable StoreException failure) {
    AcquireRequest.InFlight exchange = request.answered(answer, failure);
    long sent = exchange.sent().stamp();
    if (request.isCancelling()) {
      requests.cancel(request);
    } else if (failure != null) {
      failed(request, failure, sent);
    } else if (answer instanceof Answer.Granted tokens) {
      granted(request, tokens, sent);
    } else {
      waiters.storeAnswered(/* takenByOthers= */ true);
      request.setFailures(null);
      notGranted(request, exchange, answer);
      boolean goesOn = request.id.equals(request.waiter().requestId());
      if (goesOn && exchange.handOff() != null) {
        handedOff(request, exchange.handOff());
      } else if (goesOn && exchange.askAgain()) {
        request.ask(Traffic.ACQUIRE);
      }
    }
  }

  /**
   * Starts the lease without asking the store again, if more than half of it is left. A fixed lease
   * or a minimum hold must be started by asking again.
   */
  void handedOff(AcquireRequest request, AcquireRequest.HandOff handOff) {
    if (request.defer(handOff)) {
      return;
    }
    long lease = Timing.handOffLease(request.term);
    long deadline = Timing.trustedUntil(handOff.stamp(), lease);
    boolean fresh = deadline - context.now() > lease / 2 && !request.isOutdated(handOff);
    if (fresh && request.waiter().options().isRenewedUntilRelease()) {
      startLease(request, handOff.tokens(), deadline, true);
    } else {
      request.ask(Traffic.ACQUIRE);
    }
  }

  private void granted(AcquireRequest request, Answer.Granted tokens, long sent) {
    long leaseMillis = request.term.leaseMillis();
    long deadline = Timing.trustedUntil(sent, leaseMillis * Timing.MILLI);
    if (deadline - context.now() > 0) {
      startLease(request, tokens, deadline, false);
    } else {
      String late = "its answer took longer than the lease of " + leaseMillis + " ms";
      failed(request, new StoreException(StoreException.Kind.NOT_RUN, late, null), sent);
    }
  }

  /**
   * Turns a granted request into a lease, and gives that to its waiter.
   *
   * @param byMessage whether the grant came as a hand-off
   */
  private void startLease(
      AcquireRequest request, Answer.Granted tokens, long deadline, boolean byMessage) {
    Waiter waiter = request.waiter();
    boolean needsTombstone = request.trace() == AcquireRequest.Trace.UNKNOWN;
    Lease lease =
        new Lease(
            request.id,
            waiter.options(),
            request.term,
            tokens,
            deadline,
            needsTombstone,
            context.now());
    waiters.storeAnswered(/* takenByOthers= */ false);
    requests.granted(request, byMessage);
    if (!waiter.options().isReservation()) {
      leases.add(lease, byMessage);
    }
    waiters.grant(waiter, lease);
  }

  private void notGranted(
      AcquireRequest request, AcquireRequest.InFlight exchange, @Nullable Answer answer) {
    Waiter waiter = request.waiter();
    Request sent = exchange.sent();
    if (answer instanceof Answer.Queued place) {
      requests.heartbeat.queued(request, place);
      if (place.retryMillis() > ABOUT_TO_EXPIRE_MILLIS) {
        place.holders().forEach(this::releaseIfStray);
      }
    } else if (answer instanceof Answer.Conflict conflict) {
      if (waiter.options().isPlain()) {
        waiters.refuseLocalQueue(new Refusal.Conflict(conflict.permits()));
      }
      waiters.refuse(waiter, new Refusal.Conflict(conflict.permits()));
    } else if (answer instanceof Answer.Busy busy && sent.join()) {
      // The key is another program's, so there is no queue to join.
      long pause = exchange.askAgain() ? 0 : Timing.retry(busy.retryMillis());
      startOver(request, Math.min(pause, context.timing.heartbeat()));
    } else if (answer instanceof Answer.Busy busy) {
      Refusal.Busy refusal = new Refusal.Busy(busy.holder(), busy.waiters());
      waiters.refuse(waiter, refusal);
      if (busy.holder() != null) {
        waiters.shareRefusal(sent.limit(), sent.stamp(), refusal);
      }
    } else if (answer instanceof Answer.Split split) {
      split.holders().forEach(this::releaseIfStray);
      gotMinority(request, sent);
    }
  }

  private void gotMinority(AcquireRequest request, Request sent) {
    if (!sent.join()) {
      waiters.refuse(request.waiter(), new Refusal.Busy(null, 0));
    } else if (request.split() < LONGEST_SPLIT) {
      // A release may simply not have reached every server yet.
      request.askAfter(context.jitter(LONGEST_SPLIT));
    } else {
      startOver(request, LONGEST_SPLIT / 3);
    }
  }

  /** Takes a new id, because a release of the old one may be on its way. */
  private void startOver(AcquireRequest request, long pause) {
    requests.cancel(request);
    requests.open(request.waiter()).askAfter(context.jitter(pause));
  }

  /**
   * A store that has lost its latest writes brings back ids that this manager is done with. The
   * heartbeats of its live waiters would keep those queued, and each would block the lock in turn.
   */
  private void releaseIfStray(String id) {
    boolean inUse = requests.get(id) != null || leases.get(id) != null || releases.get(id) != null;
    if (id.startsWith(context.environment.idPrefix()) && !inUse) {
      releases.startForStray(id);
    }
  }

  private void failed(AcquireRequest request, StoreException cause, long sent) {
    Waiter waiter = request.waiter();
    Refusal refusal = new Refusal.Failed(cause);
    AcquireRequest.Failures before =
        Objects.requireNonNullElse(request.failures(), new AcquireRequest.Failures(0, sent, false));
    boolean overdue = waiter.is(Waiter.State.OVERDUE);
    int count = before.count() + 1;
    request.setFailures(new AcquireRequest.Failures(count, before.since(), overdue));
    waiters.storeFailed(cause, sent);
    if (!cause.worthRetrying()) {
      waiters.all().forEach(each -> waiters.refuse(each, refusal));
    } else if (!overdue) {
      request.askAfter(
          context.backOff(count, Math.min(LONGEST_BACK_OFF, context.timing.heartbeat())));
      // The store may answer other requests for this name, and still never confirm this one.
      if (context.timing.givesUp(waiter.callWait(), before.since(), context.now())) {
        waiters.refuse(waiter, refusal);
      }
    } else if (waiter.options().isReservation() && cause.mayStillRun()) {
      // The id is given up, with a tombstone. If a second try were granted, the first could arrive
      // after the reservation had ended, and take the lock again with nobody left to release it.
      waiters.refuse(waiter, refusal);
    } else if (!before.secondTry()
        && context.timing.deservesSecondTry(cause, context.now() - sent)) {
      request.ask(Traffic.ACQUIRE);
    } else {
      waiters.refuse(waiter, refusal);
    }
  }
}
