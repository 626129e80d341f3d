package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Term;
import org.jspecify.annotations.Nullable;

/**
 * How the renewal of one lease stands.
 *
 * <pre>
 * SCHEDULED -> READY       a third of the lease, or the pause after a failure, is over
 * READY     -> SENDING     its turn has come
 * SENDING   -> SCHEDULED   the store answered, or the exchange failed
 * any       -> STOPPED     the lease is fixed, its thread has ended, the maximum hold is reached, or
 *                          a leader has outlasted its grace
 * any       -> READY       a multi-lock starts its own term; an answer still to come is ignored
 * </pre>
 */
public final class Renewal {
  enum State {
    SCHEDULED,
    READY,
    SENDING,
    STOPPED
  }

  /** One exchange with the store. */
  public record Sent(String id, long token, Term term, Owner owner, long time, int number) {}

  private State state;
  private Term term;

  /** The longest extension that has been sent, whether or not it was confirmed. */
  private @Nullable Term extension;

  private boolean startsTerm;
  private int exchanges;
  private int failures;

  Renewal(Term term) {
    this.term = term;
    state = term.fixed() ? State.STOPPED : State.SCHEDULED;
  }

  boolean is(State wanted) {
    return state == wanted;
  }

  Term term() {
    return term;
  }

  /** Whether the lease would have been renewed by now, had the store answered. */
  boolean isOverdue() {
    return state != State.STOPPED && (state != State.SCHEDULED || failures > 0);
  }

  void due() {
    state = Transition.checked(state, State.READY, state == State.SCHEDULED);
  }

  void startTerm(Term next) {
    state = State.READY;
    term = next;
    startsTerm = true;
  }

  boolean startsTerm() {
    return startsTerm;
  }

  /** A minimum hold counts from when the store sees it, so only the start of a term sends it. */
  Sent send(String id, long token, Owner owner, long now) {
    state = Transition.checked(state, State.SENDING, state == State.READY);
    Term sent = startsTerm ? term : new Term(term.leaseMillis(), false, 0);
    return new Sent(id, token, sent, owner, now, ++exchanges);
  }

  /** Extensions of a fixed lease may overlap, so they leave the state as it is. */
  Sent sendExtension(String id, long token, Owner owner, Term wanted, long now) {
    if (extension == null || extension.leaseMillis() < wanted.leaseMillis()) {
      extension = wanted;
    }
    return new Sent(id, token, wanted, owner, now, 0);
  }

  /** The lease's deadline now rests on this extension. */
  void extended(Term confirmed) {
    term = new Term(confirmed.leaseMillis(), true, term.atLeastMillis());
  }

  boolean hasSentExtension() {
    return extension != null;
  }

  /** The longest that the store may keep the lease, for a release to be retried that long. */
  Term longestTerm() {
    return extension == null || extension.leaseMillis() <= term.leaseMillis()
        ? term
        : new Term(extension.leaseMillis(), true, term.atLeastMillis());
  }

  boolean awaits(Sent sent) {
    return state == State.SENDING && sent.number() == exchanges;
  }

  void confirmed() {
    state = term.fixed() ? State.STOPPED : State.SCHEDULED;
    startsTerm = false;
    failures = 0;
  }

  /** Returns the number of failures in a row. */
  int failed() {
    state = State.SCHEDULED;
    return ++failures;
  }

  void stop() {
    state = State.STOPPED;
  }
}
