package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Request;
import org.jspecify.annotations.Nullable;

/**
 * One call for one name. The runtime extends it with the means to wake the caller.
 *
 * <pre>
 * WAITING -> OFFERED    it is first in the local queue, and a local holder is done
 * OFFERED -> WAITING    another caller took the offer first
 * either  -> OVERDUE    its wait is over, and it makes a final attempt
 * all three -> GRANTED, REFUSED or CANCELLED, which are final
 * </pre>
 */
public class Waiter {
  enum State {
    WAITING,
    OFFERED,
    OVERDUE,
    GRANTED,
    REFUSED,
    CANCELLED
  }

  private final LockOptions options;
  private final Wait wait;

  private volatile State state = State.WAITING;
  private Timer timer = Timer.NONE;
  private @Nullable String requestId;
  private @Nullable String downgradeOf;

  public Waiter(LockOptions options, Wait wait) {
    this.options = options;
    this.wait = wait;
  }

  public final LockOptions options() {
    return options;
  }

  public final Wait callWait() {
    return wait;
  }

  /** May be called from any thread. */
  public final boolean isDone() {
    return state.compareTo(State.OVERDUE) > 0;
  }

  /** May be called from any thread. */
  public final boolean isGranted() {
    return state == State.GRANTED;
  }

  /** For a member of a multi-lock, the request that has to be granted before this one. */
  protected Request.@Nullable Earlier after() {
    return null;
  }

  final boolean is(State wanted) {
    return state == wanted;
  }

  final void become(State next) {
    boolean allowed = !isDone() && (state != State.OVERDUE || next.compareTo(state) > 0);
    state = Transition.checked(state, next, allowed);
    if (isDone()) {
      setTimer(Timer.NONE);
    }
  }

  final void setTimer(Timer next) {
    timer.cancel();
    timer = next;
  }

  /** For a reader whose thread holds the write lock, the id of that lease. */
  final @Nullable String downgradeOf() {
    return downgradeOf;
  }

  final void setDowngradeOf(@Nullable String id) {
    downgradeOf = id;
  }

  /** The id under which the store is being asked for this waiter, if it is. */
  final @Nullable String requestId() {
    return requestId;
  }

  final void setRequestId(@Nullable String id) {
    requestId = id;
  }
}
