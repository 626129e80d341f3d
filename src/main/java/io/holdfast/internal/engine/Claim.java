package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import org.jspecify.annotations.Nullable;

/**
 * The request for one grant id, from its first sending until it is granted or settled. Guarded by
 * the line.
 *
 * <ul>
 *   <li>At most one request is under way, and nothing is decided while it is. So no request of a
 *       claim can overtake its release, except one that went unanswered; and then the release bars
 *       the id.
 *   <li>A claim that ends without a grant is released, unless it surely left nothing in the store.
 *   <li>Once it has asked not to be queued, it never asks to be queued again.
 * </ul>
 */
final class Claim {
  private static final long LONGEST_BACK_OFF = 250 * Pace.MILLI;

  private static final long ABOUT_TO_EXPIRE_MILLIS = 100;

  private record Handed(Answer.Granted grant, long stamp) {}

  final Line line;
  final String id;
  long ticket;

  private final Engine engine;
  private final Term term;
  private final @Nullable String beside;

  /** Null once the claim has ended. */
  private @Nullable Waiter waiter;

  private boolean underWay;
  private boolean askOnReply;
  private boolean last;
  private boolean unanswered;
  private boolean inStore;
  private int failures;
  private long failingSince;
  private boolean retriedLate;
  private @Nullable Long splitSince;
  private @Nullable Handed handed;
  private @Nullable Timer retry;
  private volatile boolean settled;

  Claim(Waiter waiter) {
    this.waiter = waiter;
    line = waiter.line;
    engine = line.engine;
    id = engine.nextId();
    term = engine.pace.term(waiter.options);
    beside = waiter.beside == null ? null : waiter.beside.grant.id;
    if (waiter.beside != null) {
      waiter.beside.grant.stopPassing();
    }
    waiter.claim = this;
    engine.claims.put(id, this);
  }

  void ask(Io io) {
    if (waiter == null) {
      return;
    }
    if (underWay) {
      askOnReply = true;
      return;
    }
    cancelRetry();
    underWay = true;
    askOnReply = false;
    long now = engine.timers.now();
    last |= waiter.attempt.isOver(now);
    Owner owner = new Owner(engine.settings.node(), waiter.attempt.caller());
    Request request =
        new Request(line.name, id, waiter.options.limit(), term, owner, !last, beside, now);
    line.later(
        () ->
            engine
                .store
                .acquire(request, io)
                .whenComplete(
                    (answer, failure) -> {
                      engine.outages.replied(line.name, now, failure);
                      line.step(() -> replied(now, answer, failure));
                    }));
  }

  void askAgain() {
    ask(Io.BACKGROUND);
  }

  /** Returns whether this claim's request keeps the line's places, as a last attempt does not. */
  boolean beat() {
    if (!underWay && retry == null) {
      askAgain();
    }
    return !last;
  }

  /** A message says that the lock was handed to this claim. */
  void handed(Answer.Granted grant, long stamp) {
    if (underWay) {
      handed = new Handed(grant, stamp);
    } else if (waiter != null) {
      long life = engine.pace.handed;
      long deadline = Pace.trustedUntil(stamp, life);
      if (waiter.options.openEnded() && deadline - engine.timers.now() > life / 2) {
        deliver(waiter, grant, deadline, false);
      } else {
        askAgain();
      }
    }
  }

  void evicted() {
    handed = null;
    askAgain();
  }

  void passTo(Waiter heir) {
    if (waiter != null && !last && heir.claim == null) {
      waiter.claim = null;
      waiter = heir;
      heir.claim = this;
    }
  }

  /** Nobody wants the lock under this id any more. */
  void abandon() {
    end(false);
    if (!underWay) {
      settle();
    }
  }

  boolean isLast() {
    return last;
  }

  boolean isFailing() {
    return failures > 0;
  }

  /** Whether the store has been told of the abandoning, or did not need to be. Any thread. */
  boolean isSettled() {
    return settled;
  }

  private void replied(long sent, @Nullable Answer answer, @Nullable Throwable thrown) {
    underWay = false;
    Handed early = handed;
    handed = null;
    StoreException failure = thrown == null ? null : StoreException.of(thrown);
    if (failure != null) {
      unanswered |= failure.mayStillRun();
      inStore |= failure.mayHaveRun();
    } else {
      inStore = !(answer instanceof Answer.Busy || answer instanceof Answer.Conflict);
    }
    if (waiter == null) {
      settle();
    } else if (failure != null) {
      failed(waiter, failure, sent);
    } else if (answer instanceof Answer.Granted grant) {
      granted(waiter, grant, sent);
    } else {
      line.waiters().storeAnswered();
      failures = 0;
      notGranted(waiter, answer);
      if (early != null) {
        handed(early.grant(), early.stamp());
      } else if (askOnReply) {
        askAgain();
      }
    }
  }

  private void granted(Waiter to, Answer.Granted grant, long sent) {
    long deadline = Pace.trustedUntil(sent, term.leaseMillis() * Pace.MILLI);
    if (deadline - engine.timers.now() > 0) {
      deliver(to, grant, deadline, true);
    } else {
      String late = "its answer took longer than the lease of " + term.leaseMillis() + " ms";
      failed(to, new StoreException(StoreException.Kind.NOT_RUN, late, null), sent);
    }
  }

  private void notGranted(Waiter to, @Nullable Answer answer) {
    long now = engine.timers.now();
    if (answer instanceof Answer.Queued place) {
      splitSince = null;
      line.waiters().heartbeat.keep(this, place.ticket(), place.retryMillis());
      to.queued = true;
      if (place.retryMillis() > ABOUT_TO_EXPIRE_MILLIS) {
        place.holders().forEach(this::releaseIfStray);
      }
    } else if (answer instanceof Answer.Conflict conflict) {
      to.refuse(() -> Reports.conflict(line.name, to.options.limit(), conflict.permits()));
    } else if (answer instanceof Answer.Busy busy) {
      if (last) {
        to.refuseAsBusy(busy.holder(), busy.waiters());
      } else {
        long pause = askOnReply ? 0 : Pace.retry(busy.retryMillis());
        startOver(to, Math.min(pause, engine.pace.heartbeat));
      }
    } else if (last) {
      to.refuseAsBusy(null, 0);
    } else if (splitSince == null || now - splitSince < Pace.SPLIT) {
      // A release may simply not have reached every server yet.
      splitSince = splitSince == null ? now : splitSince;
      retryAfter(Pace.jitter(Pace.SPLIT));
    } else {
      startOver(to, Pace.SPLIT / 3);
    }
  }

  /**
   * A store that has lost its latest writes brings back holders and waiters that this manager is
   * done with. Its live waiters would keep those queued, and each would cost seconds in its turn.
   */
  private void releaseIfStray(String holder) {
    if (engine.isDoneWith(holder)) {
      Release stray = new Release(line.name, holder, false, 0);
      line.later(
          engine.releases.prepare(
              stray,
              engine.pace.renewed,
              Io.BACKGROUND,
              gone -> {
                if (!gone) {
                  line.onWaiters(waiters -> waiters.heartbeat.within(0));
                }
              }));
    }
  }

  /** Under a new id, because a release of this one may be on its way. */
  private void startOver(Waiter to, long pause) {
    abandon();
    new Claim(to).retryAfter(Pace.jitter(pause));
  }

  private void failed(Waiter to, StoreException failure, long sent) {
    line.waiters().storeFailed(failure, sent);
    if (!failure.worthRetrying()) {
      line.waiters().refuseAll(() -> engine.reports.unavailable(line.name, failure));
    }
    if (waiter == null) {
      return;
    }
    long now = engine.timers.now();
    failingSince = failures++ == 0 ? sent : failingSince;
    if (engine.pace.hasRiddenOut(waiter.attempt, failingSince, now)) {
      // The line alone would miss this, if the store answers the claims that wait behind this one.
      to.refuse(() -> engine.reports.unavailable(line.name, failure));
    } else if (!waiter.attempt.isOver(now)) {
      retryAfter(Pace.backOff(failures, Math.min(LONGEST_BACK_OFF, engine.pace.heartbeat)));
    } else if (!retriedLate && engine.pace.deservesSecondTry(failure, now - sent)) {
      retriedLate = true;
      askAgain();
    } else {
      to.refuse(() -> engine.reports.unavailable(line.name, failure));
    }
  }

  private void deliver(Waiter to, Answer.Granted tokens, long deadline, boolean onAsking) {
    Grant grant = new Grant(line, id, to.options, term, tokens, deadline, unanswered);
    line.waiters().storeAnswered();
    end(onAsking);
    engine.claims.remove(id);
    grant.start(!onAsking);
    to.receive(grant);
  }

  private void end(boolean grantedOnAsking) {
    line.waiters().heartbeat.forget(this, grantedOnAsking);
    cancelRetry();
    if (waiter != null) {
      waiter.claim = null;
      waiter = null;
    }
  }

  private void settle() {
    if (!inStore && !unanswered) {
      forget();
      return;
    }
    Release undo = new Release(line.name, id, true, unanswered ? engine.pace.tombstoneMillis : 0);
    line.later(engine.releases.prepare(undo, term, Io.BACKGROUND, removed -> forget()));
  }

  private void forget() {
    engine.claims.remove(id);
    settled = true;
  }

  void retryAfter(long nanos) {
    cancelRetry();
    retry = engine.timers.after(nanos, () -> line.step(this::askAgain));
  }

  private void cancelRetry() {
    if (retry != null) {
      retry.cancel();
      retry = null;
    }
  }
}
