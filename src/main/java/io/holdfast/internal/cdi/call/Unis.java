package io.holdfast.internal.cdi.call;

import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;

/** The only class that needs Mutiny, loaded only for a method that returns a {@code Uni}. */
final class Unis {
  private Unis() {}

  /** Each subscription takes the lock and calls the method anew. */
  static Object invoke(AsyncMethod method) {
    return method.deferrable()
        ? Uni.createFrom().context(context -> start(method, context))
        : start(method, Context.empty());
  }

  /** Cancelling reaches our future, and so the wait, but never the method's own {@code Uni}. */
  private static Uni<Object> start(AsyncMethod method, Context context) {
    return Uni.createFrom()
        .completionStage(method.start(uni -> ((Uni<?>) uni).subscribeAsCompletionStage(context)));
  }

  /**
   * What the interceptors get in place of the method's {@code Uni}. Each subscription is a run of
   * the body, which cancelling does not reach. One that never comes keeps nothing locked.
   *
   * <p>Away from the call's thread, the method too waits for the subscription. Otherwise a timeout
   * could release the lock between the two, under work that the method had already started.
   */
  static Object body(Subscriptions subscriptions, InvocationContext invocation) throws Exception {
    Call call = subscriptions.onThisThread();
    if (call == null || !call.turns.tryStart()) {
      return Uni.createFrom()
          .context(
              context -> {
                Call chosen = subscriptions.choose();
                return chosen == null
                    ? Uni.createFrom().failure(Body.givenUp(subscriptions.plan))
                    : run(chosen, () -> proceed(chosen, invocation), context);
              });
    }
    try {
      Uni<?> own = call.runBody(() -> proceed(call, invocation));
      return Uni.createFrom().context(context -> run(call, () -> own, context));
    } finally {
      call.turns.finish();
    }
  }

  private static Uni<?> proceed(Call call, InvocationContext invocation) throws Exception {
    if (invocation.proceed() instanceof Uni<?> uni) {
      return uni;
    }
    throw Body.returnedNull(call.plan);
  }

  private static Uni<Object> run(Call call, Callable<Uni<?>> body, Context context) {
    try {
      return Uni.createFrom()
          .completionStage(Body.stage(call, () -> body.call().subscribeAsCompletionStage(context)));
    } catch (Exception e) {
      return Uni.createFrom().failure(e);
    }
  }
}
