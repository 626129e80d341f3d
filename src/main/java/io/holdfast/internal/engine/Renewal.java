package io.holdfast.internal.engine;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.engine.runtime.Observer;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The watchdog of one grant: a single timer, set for its next renewal or else for its deadline.
 * Guarded by the line.
 */
final class Renewal {
  private static final long LONGEST_BACK_OFF = 500 * Pace.MILLI;

  private final Grant grant;
  private Term term;
  private boolean stopped;
  private boolean underWay;
  private int failures;
  private @Nullable Timer timer;

  Renewal(Grant grant, Term term) {
    this.grant = grant;
    this.term = term;
    stopped = term.fixed();
  }

  Term term() {
    return term;
  }

  boolean isFailing() {
    return !stopped && (underWay || failures > 0);
  }

  /** Sets the next renewal for when a third of the time is gone, or sooner. */
  void plan(boolean soon) {
    long third = (grant.deadline() - engine().timers.now()) / 3;
    wakeIn(soon ? Math.min(third, Pace.FIRST_RENEWAL) : third);
  }

  void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  /**
   * Starts the term of a multi-lock. That may shorten the hold in the store before it does here, so
   * no caller may have it until the result is true.
   */
  void restart(Term next, CompletableFuture<Boolean> result) {
    SingleHold holder = grant.holder();
    if (holder == null || !grant.isLive()) {
      grant.line.later(() -> result.complete(false));
      return;
    }
    term = next;
    stopped |= next.fixed();
    grant.stopPassing();
    restart(holder, next, true, result);
  }

  private void restart(
      SingleHold holder, Term next, boolean firstTry, CompletableFuture<Boolean> result) {
    send(
        holder,
        next,
        (sent, held, failure) -> {
          long took = engine().timers.now() - sent;
          if (firstTry && failure != null && engine().pace.deservesSecondTry(failure, took)) {
            restart(holder, next, false, result);
            return;
          }
          if (held && grant.isLive()) {
            grant.confirm(sent, next);
            plan(false);
          }
          boolean restarted = held && grant.deadline() - engine().timers.now() > 0;
          grant.line.later(() -> result.complete(restarted));
        });
  }

  private void wakeIn(long nanos) {
    cancel();
    long time = engine().timers.now() + nanos;
    boolean renews = !stopped && !underWay && time - grant.deadline() < 0;
    timer = engine().timers.at(renews ? time : grant.deadline(), () -> grant.line.step(this::wake));
  }

  private void wake() {
    if (!grant.isLive()) {
      return;
    }
    SingleHold holder = grant.holder();
    if (holder != null && !stopped && !underWay && isStillWanted(holder)) {
      underWay = true;
      send(holder, engine().pace.renewed, this::replied);
    }
    wakeIn(Pace.FIRST_RENEWAL);
  }

  private boolean isStillWanted(SingleHold holder) {
    String why = null;
    if (holder.isOrphaned()) {
      why = "thread '" + holder.caller + "' ended without unlocking it";
    } else if (engine().timers.now() - holder.since >= engine().pace.maxHold) {
      why = "thread '" + holder.caller + "' has held it for longer than holdfast.max-hold";
    }
    if (why != null) {
      stopped = true;
      grant.stopPassing();
      String reason = why;
      grant.line.later(() -> engine().reports.renewalStopped(grant.line.name, reason));
    }
    return why == null;
  }

  private void replied(long sent, boolean held, @Nullable StoreException failure) {
    underWay = false;
    if (term.fixed() || !grant.isLive()) {
      return;
    }
    if (failure != null) {
      wakeIn(Pace.backOff(++failures, Math.min(LONGEST_BACK_OFF, engine().pace.lease / 20)));
      grant.line.later(() -> reportFailure(sent, failure));
    } else if (held) {
      failures = 0;
      grant.confirm(sent, term);
      plan(false);
    } else {
      grant.lose(Reason.REMOVED);
    }
  }

  private void reportFailure(long sent, StoreException failure) {
    Observer observer = engine().host.observer();
    String label = grant.options.label();
    engine().observations.tell(() -> observer.renewalFailed(label));
    engine().reports.renewalFailed(grant.line.name, sent, failure);
  }

  private interface Reply {
    void accept(long sent, boolean held, @Nullable StoreException failure);
  }

  private void send(SingleHold holder, Term next, Reply reply) {
    Line line = grant.line;
    Owner owner = new Owner(engine().settings.node(), holder.caller);
    long sent = engine().timers.now();
    line.later(
        () ->
            engine()
                .store
                .renew(line.name, grant.id, grant.firstToken, next, owner)
                .whenComplete(
                    (held, thrown) -> {
                      engine().outages.replied(line.name, sent, thrown);
                      StoreException failure = thrown == null ? null : StoreException.of(thrown);
                      line.step(() -> reply.accept(sent, failure == null && held, failure));
                    }));
  }

  private Engine engine() {
    return grant.line.engine;
  }
}
