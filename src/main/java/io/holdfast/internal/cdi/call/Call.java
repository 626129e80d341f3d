package io.holdfast.internal.cdi.call;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.stream.Collectors.toSet;

import io.holdfast.Hold;
import io.holdfast.LockLostException;
import io.holdfast.internal.cdi.call.Entries.Entry;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.LockId;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.store.Request;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
 * <p>Its unguarded fields are written by the thread that proceeds, and read at the call's end,
 * which follows that either on the same thread or through the method's future.
 */
public final class Call {
  static final String KEY = "io.holdfast.call";

  final Plan plan;
  final Lockable lock;
  final Held hold;

  /** The engine's entries behind {@link #hold}. */
  final List<Guard> guards;

  final Calls calls;
  final Turns turns;

  /** The synchronous call that this thread was in when it made this one. */
  @Nullable Call outer;

  /** Whether the proceeding thread has this call's turn, for its body or for a nested call. */
  boolean turnIsHere;

  /** The enclosing calls whose turn this one has. */
  private final List<Call> lenders;

  /** The caller's trace, if the method is asynchronous. Set before the call proceeds. */
  Trace trace = Trace.NONE;

  /** The thread that made this call, if it is synchronous, and so owns the hold. */
  private @Nullable Thread owner;

  /** The thread on which {@code currentHold()} gives this hold, while there is one. */
  private @Nullable Thread boundOn;

  /** Whether the body has run on the thread that proceeds. */
  private boolean ranInPlace;

  /** Whether a fenced body has begun before, on any thread. */
  private volatile boolean fencedBodyBegan;

  /** An asynchronous call's release, once it has been asked for. Guarded by the monitor. */
  private @Nullable CompletableFuture<@Nullable Void> release;

  /** Those of the transaction in which the method ran. */
  private @Nullable TransactionHolds transactionHolds;

  /** The key of the transaction, if any, in which the call began. */
  private @Nullable Object callersTransaction;

  /** The key of the transaction in which the hold was fenced. */
  private @Nullable Object fencedIn;

  /** Whether the method's transaction began inside this call, and so ends inside it. */
  private boolean encloses;

  /** What was thrown inside the method's transaction, before the container could replace it. */
  private @Nullable Throwable thrownInside;

  Call(Calls calls, Plan plan, Lockable lock, Entry entry) {
    this.calls = calls;
    this.plan = plan;
    this.lock = lock;
    this.hold = entry.hold();
    this.guards = entry.guards();
    this.lenders = entry.lenders();
    this.turns = new Turns(plan.options().limit() == Request.SHARED);
  }

  /**
   * Proceeds from just inside {@code @Transactional}, with the hold tied to the transaction, and
   * fenced.
   */
  public static @Nullable Object inTransaction(InvocationContext invocation) throws Exception {
    Object found = invocation.getContextData().get(KEY);
    if (found instanceof Subscriptions subscriptions) {
      found = subscriptions.onThisThread();
    }
    if (!(found instanceof Call call)) {
      return invocation.proceed();
    }
    Transactions transactions = call.calls.transactions;
    TransactionHolds joined = transactions.join();
    call.transactionHolds =
        joined != null && joined.add(call, transactions.serves(joined)) ? joined : null;
    call.encloses =
        call.transactionHolds != null
            && !Objects.equals(call.callersTransaction, transactions.key());
    try {
      if (call.plan.dataSource() != null) {
        call.calls.fences.fence(call.plan, call.hold);
        call.fencedIn = transactions.key();
      }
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
    Hold before = calls.bind(hold);
    boundOn = Thread.currentThread();
    try {
      return invocation.proceed();
    } finally {
      boundOn = null;
      calls.bind(before);
      if (transactionHolds != null && !ranInPlace) {
        calls.reentry.add(this); // The transaction goes on here, and the body elsewhere.
      }
    }
  }

  /** Whether this thread is inside the call's interceptors, where the call cannot end under it. */
  boolean isOnItsThread() {
    return boundOn == Thread.currentThread();
  }

  /** Runs the method, for a caller that has a turn, unless its lock or its fence is lost. */
  <T> T runBody(Callable<T> body) throws Exception {
    hold.ensureValid();
    if (plan.dataSource() != null) {
      calls.fences.ensureStillIn(fencedIn, plan);
      if (fencedBodyBegan) {
        fenceAgain();
      }
      fencedBodyBegan = true;
    }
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

  /**
   * Before a retry. After a deadlock, a database rolls back its victim without telling JTA. That
   * also undoes the fences of the calls around this one.
   */
  private void fenceAgain() {
    List<Call> running = transactionHolds == null ? List.of() : transactionHolds.running();
    for (Call call : running) {
      if (call != this && call.plan.dataSource() != null) {
        calls.fences.fence(call.plan, call.hold);
      }
    }
    calls.fences.fence(plan, hold);
  }

  /** Whether this thread or this transaction could enter the hold again. */
  boolean belongsTo(Thread thread, @Nullable TransactionHolds transaction) {
    return thread.equals(owner) || (transaction != null && transaction.equals(transactionHolds));
  }

  /** Whether the body of a call with that lock must not run beside this one's. */
  boolean excludes(Lockable other) {
    return excluded(other).isPresent();
  }

  /** A member of the other lock that this call has too, unless both only read it. */
  Optional<SingleLock> excluded(Lockable other) {
    Set<LockId> own = lock.members().stream().map(SingleLock::id).collect(toSet());
    boolean reads = plan.options().limit() == Request.SHARED;
    return other.members().stream()
        .filter(member -> !reads || member.options().limit() != Request.SHARED)
        .filter(member -> own.contains(member.id()))
        .findFirst();
  }

  /** Runs an action with this as the thread's current hold. */
  <T> T bound(Callable<T> action) throws Exception {
    Hold before = calls.bind(hold);
    try {
      return action.call();
    } finally {
      calls.bind(before);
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
    return outcome(failure, Guards.closeAll(guards));
  }

  /** Shared entries keep the hold renewed even if its thread dies. */
  private void keepUntil(CompletableFuture<@Nullable Void> bodyEnd) {
    List<Guard> kept = guards.stream().map(Guard::share).toList();
    calls.reentry.add(this);
    whenDone(
        bodyEnd.thenCompose(ended -> Guards.closeAllAsync(kept)), (done, lost) -> letOthersIn());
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
    whenDone(
        bodyEnd == null
            ? Guards.closeAllAsync(guards)
            : bodyEnd.thenCompose(ended -> Guards.closeAllAsync(guards)),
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
