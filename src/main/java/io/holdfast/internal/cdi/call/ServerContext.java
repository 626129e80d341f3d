package io.holdfast.internal.cdi.call;

import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Carries a thread's Jakarta EE context to another thread. Without it, {@code java:module} names
 * are not found there, and Payara 6's Fault Tolerance fails.
 */
final class ServerContext {
  private static final @Nullable MethodHandle CONTEXTUAL_PROXY =
      Apis.method(
          "jakarta.enterprise.concurrent.ContextService",
          "createContextualProxy",
          "java.lang.Object",
          "java.lang.Class");

  /** The second name is WildFly's, for threads on which it has no {@code java:comp}. */
  private final @Nullable Object service =
      CONTEXTUAL_PROXY == null
          ? null
          : Jndi.find("java:comp/DefaultContextService", Object.class)
              .or(() -> Jndi.find("java:jboss/ee/concurrency/context/default", Object.class))
              .orElse(null);

  /** Runs tasks, on whichever thread submits them, in the context that this thread has now. */
  Executor current() {
    Executor direct = Runnable::run;
    return service == null
        ? direct
        : (Executor)
            Objects.requireNonNull(Apis.call(CONTEXTUAL_PROXY, service, direct, Executor.class));
  }
}
