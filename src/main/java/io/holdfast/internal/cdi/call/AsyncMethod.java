package io.holdfast.internal.cdi.call;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.LockBusyException;
import io.holdfast.internal.cdi.call.Entries.Entry;
import io.holdfast.internal.cdi.plan.Bindings;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.cdi.plan.Returns;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.Locking;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An invocation of an asynchronous method, with its caller's contexts. It is started once for a
 * {@code CompletionStage}, and once per subscription for a {@code Uni}.
 */
final class AsyncMethod {
  private final Calls calls;
  private final Plan plan;
  private final InvocationContext invocation;
  private final ThreadContext caller;
  private final Trace callersTrace = Trace.current();

  /** Null unless the method returns a {@code Uni}. */
  private final @Nullable Subscriptions subscriptions;

  AsyncMethod(Calls calls, Plan plan, InvocationContext invocation) {
    this.calls = calls;
    this.plan = plan;
    this.invocation = invocation;
    this.caller = new ThreadContext(calls);
    this.subscriptions = plan.returns().kind() == Returns.Kind.UNI ? new Subscriptions(plan) : null;
    if (subscriptions != null) {
      invocation.getContextData().put(Call.KEY, subscriptions);
    }
  }

  /**
   * Whether the body can run later, on another thread. An EJB's instance and invocation go back to
   * the container on return, and Jakarta Concurrency keeps the method's result in a thread-local.
   */
  boolean deferrable() {
    return Bindings.reported(invocation) != null
        && !plan.site().isAnnotated("jakarta.enterprise.concurrent.Asynchronous");
  }

  /**
   * Takes the lock, runs the method, and releases when its result ends.
   *
   * @param subscribe starts what the method returned, and gives its end
   * @return completes after the release; completing it early ends the wait, but not the hold
   */
  CompletableFuture<@Nullable Object> start(Function<Object, CompletionStage<?>> subscribe) {
    Run run = new Run(subscribe);
    run.trace.run(run::acquire);
    return run.result;
  }

  private final class Run {
    final CompletableFuture<@Nullable Object> result = Futures.safeToJoin();

    /** A {@code Uni} that was made outside any trace joins that of its subscriber. */
    final Trace trace = callersTrace.or(Trace.current());

    private final Function<Object, CompletionStage<?>> subscribe;
    private Runnable forgetFallback = () -> {};

    Run(Function<Object, CompletionStage<?>> subscribe) {
      this.subscribe = subscribe;
    }

    void acquire() {
      try {
        Lockable lock = calls.lockOf(plan, invocation);
        calls.fallbacks.makeWayFor(plan, lock, invocation);
        // A transaction belongs to its thread: a body that ran elsewhere would silently leave it.
        if (deferrable() && (Vertx.onEventLoop() || !calls.transactions.active())) {
          whenGranted(lock);
        } else {
          body(calls.enter(plan, lock));
        }
      } catch (RuntimeException e) {
        refused(e);
      }
    }

    private void whenGranted(Lockable lock) {
      CompletableFuture<Guard> grant = Locking.enterAsync(lock, plan.waitTime());
      whenDone(result, (value, failure) -> grant.cancel(false));
      whenDone(
          grant,
          (guard, failure) -> {
            if (failure == null) {
              resume(new Call(calls, plan, lock, new Entry(guard, List.of())));
            } else {
              deliver(() -> refused(Call.unwrap(failure)));
            }
          });
    }

    /** A failure after the body has started leaves it the lock until its own result ends. */
    private void resume(Call call) {
      caller.resume(
          () -> trace.run(() -> body(call)),
          failure -> end(call, null, failure),
          result::completeExceptionally);
    }

    private void body(Call call) {
      if (result.isDone()) {
        end(call, null, null);
        return;
      }
      try {
        call.hold.ensureValid();
        call.trace = trace;
        if (subscriptions == null) {
          invocation.getContextData().put(Call.KEY, call);
        } else {
          subscriptions.add(call);
        }
        forgetFallback = calls.fallbacks.expect(call, invocation);
        Object returned = call.proceed(invocation);
        if (returned == null) {
          throw Body.returnedNull(plan);
        }
        call.bound(() -> subscribe.apply(returned))
            .whenComplete((value, failure) -> end(call, value, failure));
      } catch (Throwable failure) {
        end(call, null, failure);
      }
    }

    private void refused(Throwable reason) {
      if (plan.skip() && reason instanceof LockBusyException) {
        result.complete(plan.returns().skipped());
      } else {
        result.completeExceptionally(reason);
      }
    }

    private void end(Call call, @Nullable Object value, @Nullable Throwable failure) {
      forgetFallback.run();
      if (subscriptions != null) {
        subscriptions.remove(call);
      }
      call.endAsync(failure).thenAccept(outcome -> deliver(() -> complete(value, outcome)));
    }

    /** What the caller has chained to the result runs inside the completion. */
    private void deliver(Runnable completion) {
      caller.deliver(() -> trace.run(completion));
    }

    private void complete(@Nullable Object value, @Nullable Throwable failure) {
      if (failure == null) {
        result.complete(value);
      } else {
        result.completeExceptionally(failure);
      }
    }
  }
}
