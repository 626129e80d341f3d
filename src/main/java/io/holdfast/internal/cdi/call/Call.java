package io.holdfast.internal.cdi.call;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.engine.Guard;
import jakarta.interceptor.InvocationContext;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One call that has its lock, from the grant to the release. The interceptors further in find it in
 * the invocation's context data.
 *
 * <p>Its mutable fields are written by the thread that proceeds, and read at the call's end, which
 * follows that either on the same thread or through the method's future.
 */
public final class Call {
  private static final String KEY = "io.holdfast.call";

  final Plan plan;
  final List<String> names;
  final LockHandle hold;

  /** The engine's entries behind {@link #hold}. */
  final List<Guard> guards;

  private final Calls calls;

  /** The thread on which {@code currentHold()} gives this hold, while there is one. */
  private @Nullable Thread boundOn;

  /** Those of the transaction in which the method ran. */
  private @Nullable Ties ties;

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
  }

  /** Proceeds from just inside {@code @Transactional}, with the hold tied to the transaction. */
  public static @Nullable Object inTransaction(InvocationContext invocation) throws Exception {
    if (!(invocation.getContextData().get(KEY) instanceof Call call)) {
      return invocation.proceed();
    }
    Transactions transactions = call.calls.transactions;
    call.ties = transactions.tie(call);
    call.encloses =
        call.ties != null && !Objects.equals(call.callersTransaction, transactions.key());
    try {
      return invocation.proceed();
    } catch (Throwable thrown) {
      call.thrownInside = thrown;
      throw thrown;
    }
  }

  /** Proceeds into the method, on whichever thread other interceptors have moved the call to. */
  public static @Nullable Object inBody(InvocationContext invocation) throws Exception {
    if (invocation.getContextData().get(KEY) instanceof Call call
        && call.boundOn != Thread.currentThread()) {
      return call.bound(invocation::proceed);
    }
    return invocation.proceed();
  }

  @Nullable Object proceed(InvocationContext invocation) throws Exception {
    invocation.getContextData().put(KEY, this);
    callersTransaction = calls.transactions.key();
    Hold outer = calls.manager.bind(hold);
    boundOn = Thread.currentThread();
    try {
      return invocation.proceed();
    } finally {
      boundOn = null;
      calls.manager.bind(outer);
    }
  }

  /** Runs an action with this as the thread's current hold. */
  <T> T bound(Callable<T> action) throws Exception {
    Hold outer = calls.manager.bind(hold);
    try {
      return action.call();
    } finally {
      calls.manager.bind(outer);
    }
  }

  /** Lets go, and returns what the caller is to be thrown, if anything. */
  @Nullable Throwable end(@Nullable Throwable failure) {
    // An enclosed transaction is over, even if it never completed: Payara drops a suspended one
    // when a REQUIRES_NEW inside it fails to commit, and its locks would be renewed for good.
    if (encloses && ties != null) {
      ties.release();
    }
    try {
      hold.close();
      return outcome(failure, null);
    } catch (RuntimeException lost) {
      return outcome(failure, lost);
    }
  }

  /** As {@link #end}, without blocking. The stage itself never fails. */
  CompletionStage<@Nullable Throwable> endAsync(@Nullable Throwable failure) {
    return hold.closeAsync()
        .handle((done, lost) -> outcome(failure, lost == null ? null : unwrap(lost)));
  }

  private @Nullable Throwable outcome(@Nullable Throwable failure, @Nullable Throwable lost) {
    if (ties != null) {

      ties.leave(this);
      if (ties.passed()) {
        return failure; // The work is committed, and must not be reported as lost.
      }
      LockLostException veto = ties.veto();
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
