package io.holdfast.internal.cdi.call;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.cdi.plan.Plans;
import io.holdfast.internal.cdi.plan.Returns;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.engine.hold.WaitKind;
import io.holdfast.internal.text.Text;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.interceptor.InvocationContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the lock for an intercepted call, and runs the call under it. */
public final class Calls {
  final Transactions transactions;
  final BeanManager beans;
  final Reentry reentry = new Reentry();
  final Fallbacks fallbacks = new Fallbacks();
  final ServerContext serverContext = new ServerContext();
  final Fences fences;
  private final Entries entries;
  private final Function<String, DefaultLockManager> managers;
  private final Plans plans;

  @SuppressWarnings("ThreadLocalUsage") // Each application has its own innermost call.
  private final ThreadLocal<@Nullable Hold> current = new ThreadLocal<>();

  /**
   * @param managers finds a manager by its name
   */
  public Calls(
      Function<String, DefaultLockManager> managers, Plans plans, ApplicationBeans application) {
    this.managers = managers;
    this.plans = plans;
    this.beans = application.manager();
    this.transactions = Transactions.find(beans);
    this.entries = new Entries(transactions, reentry);
    this.fences = new Fences(transactions, new DataSources(application));
  }

  /** The hold of this thread's innermost call, whichever manager it is from. */
  public Hold currentHold() {
    Hold hold = current.get();
    if (hold == null) {
      throw DefaultLockManager.notInLockedMethod();
    }
    return hold;
  }

  /** Sets this thread's {@link #currentHold}, and returns the one to put back afterwards. */
  @Nullable Hold bind(@Nullable Hold hold) {
    Hold outer = current.get();
    current.set(hold);
    return outer;
  }

  public Hold lockForTransaction(Lockable lock, Duration wait) throws InterruptedException {
    return entries.lockForTransaction(lock, wait);
  }

  /** The entries that this thread's transaction keeps, and those that it has suspended. */
  public List<Guard> keptByTransactions() {
    return Stream.concat(
            Stream.ofNullable(transactions.transactionHolds()), Suspensions.all().stream())
        .flatMap(holds -> holds.guards().stream())
        .toList();
  }

  public void fence(Held hold, Connection connection) throws SQLException {
    fences.fence(hold, connection);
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
      call = enter(plan, lockOf(plan, invocation));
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

  Lockable lockOf(Plan plan, InvocationContext invocation) {
    List<String> names = plan.names(invocation.getParameters());
    return managers.apply(plan.manager()).lockable(plan.options(), names, plan.multi());
  }

  /** Blocks until the lock is held. */
  Call enter(Plan plan, Lockable lock) {
    WaitKind waitKind = plan.skip() ? WaitKind.TRYING : WaitKind.INTERRUPTIBLE;
    try {
      return new Call(
          this,
          plan,
          lock,
          entries.enter(lock, plan.returns().asynchronous(), plan.waitTime(), waitKind));
    } catch (InterruptedException e) {
      throw interrupted(plan, lock.members(), e);
    }
  }

  private static CancellationException interrupted(
      Plan plan, List<SingleLock> locks, InterruptedException cause) {
    Thread.currentThread().interrupt();
    String others = locks.size() > 1 ? " and " + (locks.size() - 1) + " more" : "";
    CancellationException interrupted =
        new CancellationException(
            "%s did not run: the thread was interrupted while waiting for the lock '%s'%s"
                .formatted(plan.site(), Text.printable(locks.get(0).name()), others));
    interrupted.initCause(cause);
    return interrupted;
  }

  @SuppressWarnings("unchecked") // Erased, so whatever the method threw passes as it is.
  static <T extends Throwable> RuntimeException unchanged(Throwable failure) throws T {
    throw (T) failure;
  }
}
