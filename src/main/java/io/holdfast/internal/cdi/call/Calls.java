package io.holdfast.internal.cdi.call;

import io.holdfast.LockBusyException;
import io.holdfast.internal.cdi.call.Reentry.Admission;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.cdi.plan.Plans;
import io.holdfast.internal.cdi.plan.Returns;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.text.Text;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.interceptor.InvocationContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Takes the lock for an intercepted call, and runs the call under it. */
public final class Calls {
  final DefaultLockManager manager;
  final Transactions transactions;
  final BeanManager beans;
  final Reentry reentry = new Reentry();
  final Fallbacks fallbacks = new Fallbacks();
  final ServerContext serverContext = new ServerContext();
  private final Plans plans;

  public Calls(DefaultLockManager manager, Plans plans, BeanManager beans) {
    this.manager = manager;
    this.plans = plans;
    this.beans = beans;
    this.transactions = Transactions.find(beans);
  }

  public DefaultLockManager manager() {
    return manager;
  }

  public @Nullable Object invoke(InvocationContext invocation) throws Exception {
    Plan plan = plans.of(invocation);
    if (!plan.returns().asynchronous()) {
      return invoke(plan, invocation);
    }
    AsyncMethod method = new AsyncMethod(this, plan, invocation);
    return plan.returns().kind() == Returns.Kind.UNI
        ? Unis.invoke(method)
        : method.start(result -> (CompletionStage<?>) result);
  }

  private @Nullable Object invoke(Plan plan, InvocationContext invocation) throws Exception {
    if (Vertx.onEventLoop()) {
      throw new IllegalStateException(
          "%s would block the event loop %s; return a Uni or a CompletionStage, or call it from a worker thread (@Blocking)"
              .formatted(plan.site(), Thread.currentThread().getName()));
    }
    Call call;
    try {
      call = enter(plan, plan.names(invocation.getParameters()));
    } catch (LockBusyException busy) {
      if (plan.skip()) {
        return plan.returns().skipped();
      }
      throw busy;
    }
    Object result = null;
    Throwable failure = null;
    try {
      result = call.proceedAsOwner(invocation);
    } catch (Throwable thrown) {
      failure = thrown;
    }
    failure = call.end(failure);
    if (failure != null) {
      throw Calls.<RuntimeException>unchanged(failure);
    }
    return result;
  }

  /** Blocks until the lock is held, re-entering whatever the thread's transaction already holds. */
  Call enter(Plan plan, List<String> names) {
    TransactionHolds transactionHolds = transactions.transactionHolds();
    Admission admission;
    try {
      admission = reentry.admit(plan, names, transactionHolds);
    } catch (InterruptedException e) {
      throw interrupted(plan, names, e);
    }
    if (admission == null) {
      return enter(plan, names, transactionHolds, plan.waitTime());
    }
    try {
      Call call = enter(plan, names, transactionHolds, admission.waitTime());
      call.lenders = admission.lenders();
      return call;
    } catch (RuntimeException | Error e) {
      Reentry.giveBack(admission.lenders());
      throw e;
    }
  }

  private Call enter(
      Plan plan, List<String> names, @Nullable TransactionHolds transactionHolds, Duration wait) {
    if (transactionHolds == null) {
      return new Call(this, plan, names, acquire(plan, names, plan.multi(), wait));
    }
    List<String> missing = new ArrayList<>();
    List<Guard> guards = transactionHolds.reenter(plan, names, missing);
    if (guards.isEmpty()) {
      return new Call(this, plan, names, acquire(plan, names, plan.multi(), wait));
    }
    try {
      if (!missing.isEmpty()) {
        guards.add(acquire(plan, missing, true, wait));
      }
    } catch (RuntimeException | Error e) {
      JoinedHold.closeAll(guards);
      throw e;
    }
    return new Call(this, plan, names, new JoinedHold(names, plan.multi(), guards), guards);
  }

  private Guard acquire(Plan plan, List<String> names, boolean multi, Duration wait) {
    try {
      return plan.returns().asynchronous()
          ? await(manager.enterAsync(plan.options(), names, multi, wait))
          : manager.enter(plan.options(), names, multi, wait);
    } catch (InterruptedException e) {
      throw interrupted(plan, names, e);
    }
  }

  private static CancellationException interrupted(
      Plan plan, List<String> names, InterruptedException cause) {
    Thread.currentThread().interrupt();
    String others = names.size() > 1 ? " and " + (names.size() - 1) + " more" : "";
    CancellationException interrupted =
        new CancellationException(
            "%s did not run: the thread was interrupted while waiting for the lock '%s'%s"
                .formatted(plan.site(), Text.printable(names.get(0)), others));
    interrupted.initCause(cause);
    return interrupted;
  }

  private static Guard await(CompletableFuture<Guard> grant) throws InterruptedException {
    try {
      return Futures.awaitInterruptibly(grant);
    } catch (InterruptedException e) {
      grant.cancel(false);
      Futures.forget(grant.thenAccept(Guard::closeAsync));
      throw e;
    } catch (CompletionException e) {
      throw Calls.<RuntimeException>unchanged(Call.unwrap(e));
    }
  }

  @SuppressWarnings("unchecked") // Erased, so whatever the method threw passes as it is.
  private static <T extends Throwable> RuntimeException unchanged(Throwable failure) throws T {
    throw (T) failure;
  }
}
