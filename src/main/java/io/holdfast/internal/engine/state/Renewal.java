package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Term;

/**
 * How the renewal of one lease stands.
 *
 * <pre>
 * SCHEDULED -> READY       a third of the lease, or the pause after a failure, is over
 * READY     -> SENDING     its turn has come
 * SENDING   -> SCHEDULED   the store answered, or the exchange failed
 * any       -> STOPPED     the lease is fixed, its thread has ended, or the maximum hold is reached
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
    state = Context.transition(state, State.READY, state == State.SCHEDULED);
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
  Sent send(String id, long token, Owner owner, Term usual, long now) {
    state = Context.transition(state, State.SENDING, state == State.READY);
    return new Sent(id, token, startsTerm ? term : usual, owner, now, ++exchanges);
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
