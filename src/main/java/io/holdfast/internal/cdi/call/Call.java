package io.holdfast.internal.cdi.call;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.store.Request;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One call that has its lock, from the grant to the release. The interceptors further in find it in
 * the invocation's context data. The lock is released when both the call and the last run of its
 * body have ended, which an interceptor that times out can put in either order.
 *
 * <p>Its mutable fields are written by the thread that proceeds, and read at the call's end, which
 * follows that either on the same thread or through the method's future.
 */
public final class Call {
  static final String KEY = "io.holdfast.call";

  final Plan plan;
  final List<String> names;
  final LockHandle hold;

  /** The engine's entries behind {@link #hold}. */
  final List<Guard> guards;

  final Calls calls;
  final Turns turns;

  /** The synchronous call that this thread was in when it made this one. */
  @Nullable Call outer;

  /** Whether the proceeding thread has this call's turn, for its body or for a nested call. */
  boolean turnIsHere;

  /** The enclosing calls whose turn this one has. */
  List<Call> lenders = List.of();

  /** The caller's trace, if the method is asynchronous. Set before the call proceeds. */
  Trace trace = Trace.NONE;

  /** The thread that made this call, if it is synchronous, and so owns the hold. */
  private @Nullable Thread owner;

  /** The thread on which {@code currentHold()} gives this hold, while there is one. */
  private @Nullable Thread boundOn;

  /** Whether the body has run on the thread that proceeds. */
  private boolean ranInPlace;

  /** An asynchronous call's release, once it has been asked for. Guarded by the monitor. */
  private @Nullable CompletableFuture<@Nullable Void> release;

  /** Those of the transaction in which the method ran. */
  private @Nullable TransactionHolds transactionHolds;

  /** The key of the transaction, if any, in which the call began. */
  private @Nullable Object callersTransaction;

  /** Whether the method's transaction began inside this call, and so ends inside it. */
  private boolean encloses;

  /** What was thrown inside the method's transaction, before the container could replace it. */
  private @Nullable Throwable thrownInside;

  Call(Calls calls, Plan plan, List<String> names, Guard guard) {
    this(calls, plan, names, guard, List.of(guard));
  }

  Call(Calls calls, Plan plan, List<String> names, LockHandle hold, List<Guard> guards) {
    this.calls = calls;
    this.plan = plan;
    this.names = names;
    this.hold = hold;
    this.guards = guards;
    this.turns = new Turns(plan.options().limit() == Request.SHARED);
  }

  /** Proceeds from just inside {@code @Transactional}, with the hold tied to the transaction. */
  public static @Nullable Object inTransaction(InvocationContext invocation) throws Exception {
    Object found = invocation.getContextData().get(KEY);
    if (found instanceof Subscriptions subscriptions) {
      found = subscriptions.onThisThread();
    }
    if (!(found instanceof Call call)) {
      return invocation.proceed();
    }
    Transactions transactions = call.calls.transactions;
    call.transactionHolds = transactions.enlist(call);
    call.encloses =
        call.transactionHolds != null
            && !Objects.equals(call.callersTransaction, transactions.key());
    try {
      return invocation.proceed();
    } catch (Throwable thrown) {
      call.thrownInside = thrown;
      throw thrown;
    }
  }

  /** Proceeds with a synchronous method. */
  @Nullable Object proceedAsOwner(InvocationContext invocation) throws Exception {
    invocation.getContextData().put(KEY, this);
    owner = Thread.currentThread();
    outer = calls.reentry.bind(this);
    for (Call lender : lenders) {
      lender.turnIsHere = true;
    }
    try {
      return proceed(invocation);
    } finally {
      for (Call lender : lenders) {
        lender.turnIsHere = false;
      }
      calls.reentry.bind(outer);
    }
  }

  @Nullable Object proceed(InvocationContext invocation) throws Exception {
    callersTransaction = calls.transactions.key();
    Hold before = calls.manager.bind(hold);
    boundOn = Thread.currentThread();
    try {
      return invocation.proceed();
    } finally {
      boundOn = null;
      calls.manager.bind(before);
      if (transactionHolds != null && !ranInPlace) {
        calls.reentry.add(this); // The transaction goes on here, and the body elsewhere.
      }
    }
  }

  /** Whether this thread is inside the call's interceptors, where the call cannot end under it. */
  boolean isOnItsThread() {
    return boundOn == Thread.currentThread();
  }

  /** Runs the method, for a caller that has a turn, unless the lock is lost. */
  <T> T runBody(Callable<T> body) throws Exception {
    hold.ensureValid();
    if (!isOnItsThread()) {
      return bound(body);
    }
    ranInPlace = true;
    boolean lent = turnIsHere;
    turnIsHere = true;
    try {
      return body.call();
    } finally {
      turnIsHere = lent;
    }
  }

  /** Whether this thread or this transaction could enter the hold again. */
  boolean belongsTo(Thread thread, @Nullable TransactionHolds transaction) {
    return thread.equals(owner) || (transaction != null && transaction.equals(transactionHolds));
  }

  /** Whether the body of a call with this plan and these names must not run beside this one's. */
  boolean excludes(Plan other, List<String> otherNames) {
    return (plan.options().limit() != Request.SHARED || other.options().limit() != Request.SHARED)
        && !Collections.disjoint(new HashSet<>(names), otherNames);
  }

  /** Runs an action with this as the thread's current hold. */
  <T> T bound(Callable<T> action) throws Exception {
    Hold before = calls.manager.bind(hold);
    try {
      return action.call();
    } finally {
      calls.manager.bind(before);
    }
  }

  /** Lets go, and returns what the caller is to be thrown, if anything. */
  @Nullable Throwable end(@Nullable Throwable failure) {
    CompletableFuture<@Nullable Void> bodyEnd = turns.close();
    if (bodyEnd == null) {
      letOthersIn();
    } else {
      keepUntil(bodyEnd);
    }
    // An enclosed transaction is over, even if it never completed: Payara drops a suspended one
    // when a REQUIRES_NEW inside it fails to commit, and its locks would be renewed for good.
    if (encloses && transactionHolds != null) {
      transactionHolds.release();
    }
    try {
      hold.close();
      return outcome(failure, null);
    } catch (RuntimeException lost) {
      return outcome(failure, lost);
    }
  }

  /** Shared entries keep the hold renewed even if its thread dies. */
  private void keepUntil(CompletableFuture<@Nullable Void> bodyEnd) {
    List<Guard> kept = guards.stream().map(Guard::share).toList();
    calls.reentry.add(this);
    whenDone(
        bodyEnd.thenCompose(ended -> JoinedHold.closeAllAsync(kept)),
        (done, lost) -> letOthersIn());
  }

  private void letOthersIn() {
    calls.reentry.remove(this);
    Reentry.giveBack(lenders);
  }

  /** As {@link #end}, without blocking. The stage itself never fails. */
  CompletionStage<@Nullable Throwable> endAsync(@Nullable Throwable failure) {
    if (turns.close() == null) {
      return releaseAfterBody()
          .handle(
              (done, lost) -> {
                calls.reentry.remove(this);
                return outcome(failure, lost == null ? null : unwrap(lost));
              });
    }
    // The body has been given up, and the caller does not wait for it.
    LockLostException lost = null;
    try {
      hold.ensureValid();
    } catch (LockLostException e) {
      lost = e;
    }
    if (transactionHolds != null) {
      calls.reentry.add(this);
    }
    whenDone(releaseAfterBody(), (done, lostLater) -> calls.reentry.remove(this));
    return CompletableFuture.completedFuture(outcome(failure, lost));
  }

  /** Admits no further run of an asynchronous body, and releases when the last has ended. */
  CompletableFuture<@Nullable Void> releaseAfterBody() {
    CompletableFuture<@Nullable Void> released = new CompletableFuture<>();
    synchronized (this) {
      if (release != null) {
        return release;
      }
      release = released;
    }
    CompletableFuture<@Nullable Void> bodyEnd = turns.close();
    (bodyEnd == null ? hold.closeAsync() : bodyEnd.thenCompose(ended -> hold.closeAsync()))
        .whenComplete(
            (done, lost) -> {
              if (lost == null) {
                released.complete(null);
              } else {
                released.completeExceptionally(lost);
              }
            });
    return released;
  }

  private @Nullable Throwable outcome(@Nullable Throwable failure, @Nullable Throwable lost) {
    if (transactionHolds != null) {
      transactionHolds.leave(this);
      if (transactionHolds.passed()) {
        return failure; // The work is committed, and must not be reported as lost.
      }
      LockLostException veto = transactionHolds.veto();
      if (veto != null) {
        // Each container reports our rollback in its own way, and not all keep the cause.
        return withLoss(thrownInside, veto);
      }
    }
    return lost == null ? failure : withLoss(failure, lost);
  }

  private static Throwable withLoss(@Nullable Throwable failure, Throwable lost) {
    if (failure == null) {
      return lost;
    }
    Throwable own = failure instanceof CompletionException ? unwrap(failure) : failure;
    if (!reports(own, lost)
        && Arrays.stream(own.getSuppressed()).noneMatch(s -> reports(s, lost))) {
      own.addSuppressed(lost);
    }
    return failure;
  }

  private static boolean reports(Throwable thrown, Throwable lost) {
    return thrown instanceof LockLostException one
        && lost instanceof LockLostException other
        && one.lockName().equals(other.lockName());
  }

  /** The exception inside a future's wrapper. */
  static Throwable unwrap(Throwable failure) {
    boolean wrapper =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    return wrapper && failure.getCause() != null ? failure.getCause() : failure;
  }
}
