package io.holdfast.internal.cdi.call;

import io.holdfast.LockBusyException;
import io.holdfast.internal.cdi.plan.Bindings;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.engine.Guard;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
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
  private final Executor vertx = Vertx.currentContext();
  private final Executor request;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  AsyncMethod(Calls calls, Plan plan, InvocationContext invocation) {
    this.calls = calls;
    this.plan = plan;
    this.invocation = invocation;
    this.request = RequestScope.current(calls.beans);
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
    try {
      List<String> names = plan.names(invocation.getParameters());
      // A transaction belongs to its thread: a body that ran elsewhere would silently leave it.
      if (deferrable() && (Vertx.onEventLoop() || !calls.transactions.active())) {
        run.whenGranted(names);
      } else {
        run.body(calls.enter(plan, names));
      }
    } catch (RuntimeException e) {
      run.refused(e);
    }
    return run.result;
  }

  private final class Run {
    final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    private final Function<Object, CompletionStage<?>> subscribe;

    Run(Function<Object, CompletionStage<?>> subscribe) {
      this.subscribe = subscribe;
    }

    void whenGranted(List<String> names) {
      CompletableFuture<Guard> grant =
          calls.manager.enterAsync(plan.shape(), names, plan.multi(), plan.waitTime());
      result.whenComplete((value, failure) -> grant.cancel(false));
      grant.whenComplete(
          (guard, failure) -> {
            if (failure == null) {
              resume(new Call(calls, plan, names, guard));
            } else {
              deliver(() -> refused(Call.unwrap(failure)));
            }
          });
    }

    /** Any step back into the caller's contexts can fail, and none may leave the lock held. */
    private void resume(Call call) {
      try {
        vertx.execute(() -> inRequest(call));
      } catch (RuntimeException | Error e) {
        end(call, null, e);
      }
    }

    private void inRequest(Call call) {
      Thread thread = Thread.currentThread();
      ClassLoader own = thread.getContextClassLoader();
      boolean[] started = {false};
      try {
        thread.setContextClassLoader(loader);
        request.execute(
            () -> {
              started[0] = true;
              body(call);
            });
      } catch (RuntimeException | Error e) {
        if (started[0]) {
          result.completeExceptionally(e); // The lock stays until the body's own result ends.
        } else {
          end(call, null, e);
        }
      } finally {
        thread.setContextClassLoader(own);
      }
    }

    void body(Call call) {
      if (result.isDone()) {
        end(call, null, null);
        return;
      }
      try {
        call.hold.ensureValid();
        Object returned = call.proceed(invocation);
        if (returned == null) {
          throw new NullPointerException(plan.site() + " returned null instead of a result");
        }
        call.bound(() -> subscribe.apply(returned))
            .whenComplete((value, failure) -> end(call, value, failure));
      } catch (Throwable failure) {
        end(call, null, failure);
      }
    }

    void refused(Throwable reason) {
      if (plan.skip() && reason instanceof LockBusyException) {
        result.complete(plan.returns().skipped());
      } else {
        result.completeExceptionally(reason);
      }
    }

    private void end(Call call, @Nullable Object value, @Nullable Throwable failure) {
      call.endAsync(failure).thenAccept(outcome -> deliver(() -> complete(value, outcome)));
    }

    private void complete(@Nullable Object value, @Nullable Throwable failure) {
      if (failure == null) {
        result.complete(value);
      } else {
        result.completeExceptionally(failure);
      }
    }

    /** The caller's continuations belong in its Vert.x context, for as long as that is open. */
    private void deliver(Runnable completion) {
      try {
        vertx.execute(completion);
      } catch (RuntimeException closed) {
        completion.run();
      }
    }
  }
}
