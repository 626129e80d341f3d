package io.holdfast.internal.engine.state;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Term;
import org.jspecify.annotations.Nullable;

/**
 * What the store has granted under one id. Its public methods may be called from any thread.
 *
 * <pre>
 * UNCLAIMED -> HELD       a waiter gets it, with the next token of its block. A new lease starts here
 * HELD      -> UNCLAIMED  the holder is done within the cohort window, and the local queue wants it
 * either    -> RELEASED   nobody wants it, an offer is still open when a renewal is due, or the
 *                         store no longer has it
 * HELD      -> LAPSING    its deadline has passed; the holder has the safety margin in which to stop
 * HELD      -> LOST       the manager has closed
 * LAPSING   -> LOST       a fixed lease that was never extended has run out in the store too
 * LAPSING or LOST -> RELEASED
 * </pre>
 *
 * <p>The deadline counts from when a request was sent, so it is never later than the store's. It
 * moves only before it has passed: an expired lease never comes back.
 */
public final class Lease {
  enum State {
    UNCLAIMED,
    HELD,
    LAPSING,
    LOST,
    RELEASED;

    boolean canBecome(State next) {
      return switch (this) {
        case UNCLAIMED -> next == HELD || next == RELEASED;
        case HELD -> next != HELD;
        case LAPSING -> next == LOST || next == RELEASED;
        case LOST -> next == RELEASED;
        case RELEASED -> false;
      };
    }
  }

  final LockOptions options;
  final Renewal renewal;

  /** The token by which the store knows this lease. */
  final long firstToken;

  /** Whether an acquire of this id went unanswered, and may still arrive after the release. */
  final boolean needsTombstone;

  private final String id;
  private final long windowEnd;
  private volatile State state = State.UNCLAIMED;
  private volatile long deadline;
  private volatile @Nullable Reason loss;
  private long nextToken;
  private long lastToken;
  private @Nullable Waiter holder;
  private long heldSince;
  private Timer timer = Timer.NONE;

  Lease(
      String id,
      LockOptions options,
      Term term,
      Answer.Granted tokens,
      long deadline,
      boolean needsTombstone,
      long now) {
    this.id = id;
    this.options = options;
    this.deadline = deadline;
    this.needsTombstone = needsTombstone;
    renewal = new Renewal(term);
    firstToken = tokens.token();
    nextToken = tokens.token();
    lastToken = tokens.lastToken();
    windowEnd = now + Timing.COHORT_WINDOW;
  }

  public String id() {
    return id;
  }

  public long deadline() {
    return deadline;
  }

  /** Whether no step has ended the lease yet. Its deadline may have passed all the same. */
  public boolean isLive() {
    return state.compareTo(State.HELD) <= 0;
  }

  public boolean isReleased() {
    return state == State.RELEASED;
  }

  public @Nullable Reason loss() {
    return loss;
  }

  boolean isUnclaimed() {
    return state == State.UNCLAIMED;
  }

  /** Returns the holder's token. */
  long giveTo(Waiter waiter, long now) {
    become(State.HELD);
    holder = waiter;
    heldSince = now;
    return nextToken++;
  }

  void offer() {
    become(State.UNCLAIMED);
    holder = null;
  }

  @Nullable Waiter holder() {
    return holder;
  }

  long heldSince() {
    return heldSince;
  }

  /** For how much longer the lease may pass from one local caller to the next. */
  long windowLeft(long now) {
    return nextToken <= lastToken ? windowEnd - now : 0;
  }

  /** Gives up the unused tokens, so that the lease ends with its present holder. */
  void stopPassing() {
    lastToken = nextToken - 1;
  }

  /** The store has confirmed a term that began no earlier than {@code sent}. */
  void confirm(long sent, Term term) {
    deadline = Timing.trustedUntil(sent, term.leaseMillis() * Timing.MILLI);
  }

  /** The store has confirmed an extension. One that would shorten the lease changes nothing. */
  void extendTo(long time, Term term) {
    if (time - deadline > 0) {
      deadline = time;
      renewal.extended(term);
    }
  }

  /** Comes before the change of state, so that whoever sees the lease end also finds the reason. */
  void setLoss(Reason reason) {
    loss = reason;
  }

  void setTimer(Timer next) {
    timer.cancel();
    timer = next;
  }

  void become(State next) {
    state = Transition.checked(state, next, state.canBecome(next));
  }
}
