package io.holdfast.internal.cdi.call;

import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;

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
}
