package io.holdfast.internal.engine.state;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import org.jspecify.annotations.Nullable;

/**
 * The attempt to get a lease under one id, which may take many exchanges with the store.
 *
 * <pre>
 * IDLE        -> READY, QUEUED, BACKING_OFF or DONE, in the same step, depending on the answer
 * READY       -> SENDING      its turn has come
 * SENDING     -> IDLE         the store answered, or the exchange failed
 * SENDING     -> CANCELLING   nobody wants the lock any more
 * QUEUED      -> READY        a heartbeat is due, a message says to ask, or the wait is over
 * BACKING_OFF -> READY        the pause is over, or as from QUEUED
 * all but SENDING -> DONE     granted or cancelled
 * </pre>
 *
 * <p>A request never ends while an exchange is under way. So its release cannot overtake one of its
 * acquires, except one that went unanswered; and then the release leaves a tombstone.
 */
final class AcquireRequest {
  private enum State {
    /** New, or just answered. */
    IDLE,
    /** Waits for its turn to be sent. */
    READY,
    SENDING,
    /** Has a place in the store's queue. */
    QUEUED,
    BACKING_OFF,
    /** Waits for the answer, to know what there is to undo. */
    CANCELLING,
    DONE;

    boolean canBecome(State next) {
      return switch (this) {
        case IDLE -> next == READY || next == QUEUED || next == BACKING_OFF || next == DONE;
        case READY -> next == READY || next == SENDING || next == DONE;
        case SENDING -> next == IDLE || next == CANCELLING;
        case QUEUED, BACKING_OFF -> next == READY || next == DONE;
        case CANCELLING -> next == DONE;
        case DONE -> false;
      };
    }
  }

  /** What the store may have under this id. */
  enum Trace {
    NONE,
    /** A place in the queue, or the lock. */
    STORED,
    /** Anything, and an acquire that went unanswered may still arrive. */
    UNKNOWN
  }

  /** A message that the lock was handed to this id. */
  record HandOff(Answer.Granted tokens, long stamp) {}

  /** An exchange, and what came up during it: a reason to ask again, or a hand-off. */
  record InFlight(Request sent, boolean askAgain, @Nullable HandOff handOff) {}

  /** Failed exchanges in a row, and whether the final attempt has had its second try. */
  record Failures(int count, long since, boolean secondTry) {}

  final String id;
  final Term term;

  private final Context context;
  private Waiter waiter;
  private State state = State.IDLE;
  private Trace trace = Trace.NONE;
  private @Nullable InFlight exchange;
  private @Nullable Failures failures;
  private Timer backOff = Timer.NONE;
  private @Nullable Long ticket;
  private long queuedAsOf;
  private @Nullable Long splitSince;

  AcquireRequest(Context context, Waiter waiter) {
    this.context = context;
    this.waiter = waiter;
    id =
        waiter.options().purpose() instanceof Purpose.Reservation reservation
            ? reservation.id()
            : context.effects.openId();
    term = context.timing.term(waiter.options());
    waiter.setRequestId(id);
  }

  /** Sends the request as soon as possible, which is after any exchange that is under way. */
  void ask(Traffic traffic) {
    if (exchange != null) {
      exchange = new InFlight(exchange.sent(), true, exchange.handOff());
      return;
    }
    become(State.READY);
    // The final attempt of a queued waiter mostly just takes it out of the queue.
    boolean leaving = ticket != null && waiter.is(Waiter.State.OVERDUE);
    context.effects.readyToAcquire(id, leaving ? Traffic.CLEAN_UP : traffic, waiter);
  }

  void askAfter(long nanos) {
    become(State.BACKING_OFF);
    backOff = context.after(nanos, () -> ask(ticket == null ? Traffic.ACQUIRE : Traffic.HEARTBEAT));
  }

  void heartbeat() {
    if (state == State.QUEUED) {
      ask(Traffic.HEARTBEAT);
    }
  }

  /** Returns what to send, or null if that is no longer needed. */
  @Nullable Request send() {
    if (state != State.READY) {
      return null;
    }
    become(State.SENDING);
    boolean join = !waiter.is(Waiter.State.OVERDUE);
    int limit = waiter.options().limit();
    Owner owner = context.owner(waiter);
    boolean mixes = limit > Request.EXCLUSIVE && context.environment.mixedCounts();
    // A "busy" that is only about the earlier lock would be taken to mean that nothing is stored.
    Request.Earlier after = trace == Trace.STORED ? null : waiter.after();
    Request request =
        new Request(
            context.name,
            id,
            limit,
            term,
            owner,
            join,
            waiter.downgradeOf(),
            mixes,
            context.now(),
            after);
    exchange = new InFlight(request, false, null);
    return request;
  }

  /** Ends the exchange and returns it. Exactly one of the arguments is null. */
  InFlight answered(@Nullable Answer answer, @Nullable StoreException failure) {
    InFlight ended = requireNonNull(exchange);
    exchange = null;
    if (trace == Trace.UNKNOWN || (failure != null && failure.mayStillRun())) {
      trace = Trace.UNKNOWN;
    } else if (answer instanceof Answer.Busy || answer instanceof Answer.Conflict) {
      trace = Trace.NONE;
    } else if (failure == null || failure.mayHaveRun()) {
      trace = Trace.STORED;
    }
    if (answer instanceof Answer.Queued) {
      queuedAsOf = ended.sent().stamp();
    }
    if (state != State.CANCELLING) {
      become(State.IDLE);
    }
    return ended;
  }

  /**
   * Keeps a hand-off, or with null forgets one, until the exchange ends. Returns false if no
   * exchange is under way.
   */
  boolean defer(@Nullable HandOff handOff) {
    if (exchange != null) {
      exchange = new InFlight(exchange.sent(), exchange.askAgain(), handOff);
    }
    return exchange != null;
  }

  /** Whether the store has said "queued" since, as it does after the lock was forced open. */
  boolean isOutdated(HandOff handOff) {
    return ticket != null && handOff.stamp() - queuedAsOf < 0;
  }

  void queued(long place) {
    become(State.QUEUED);
    ticket = place;
    splitSince = null;
  }

  /** Redlock gave this id only a minority of servers. Returns for how long that has been so. */
  long split() {
    splitSince = splitSince == null ? context.now() : splitSince;
    return context.now() - splitSince;
  }

  /** Returns whether the request is done. If not, it will be once its exchange ends. */
  boolean finish() {
    become(exchange != null ? State.CANCELLING : State.DONE);
    return state == State.DONE;
  }

  void passTo(Waiter next) {
    waiter.setRequestId(null);
    next.setRequestId(id);
    waiter = next;
  }

  Waiter waiter() {
    return waiter;
  }

  Trace trace() {
    return trace;
  }

  /** Its place in the store's queue, if it ever had one. Lower is earlier. */
  @Nullable Long ticket() {
    return ticket;
  }

  @Nullable Failures failures() {
    return failures;
  }

  void setFailures(@Nullable Failures latest) {
    failures = latest;
  }

  /** For how long the exchange under way has been, or zero if there is none. */
  long unansweredFor() {
    return exchange == null ? 0 : context.now() - exchange.sent().stamp();
  }

  boolean isReady() {
    return state == State.READY;
  }

  boolean isSending() {
    return state == State.SENDING;
  }

  boolean isCancelling() {
    return state == State.CANCELLING;
  }

  private void become(State next) {
    state = Transition.checked(state, next, state.canBecome(next));
    backOff.cancel();
    backOff = Timer.NONE;
  }
}
