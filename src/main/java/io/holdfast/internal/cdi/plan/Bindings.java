package io.holdfast.internal.cdi.plan;

import io.holdfast.Locked;
import jakarta.interceptor.InvocationContext;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the container which {@code @Locked} it applied. */
public final class Bindings {
  /** {@code getInterceptorBindings()} is too new for Payara 6 and WildFly. */
  private static final List<String> CONTEXT_KEYS =
      List.of("org.jboss.weld.interceptor.bindings", "io.quarkus.arc.interceptorBindings");

  private Bindings() {}

  /** The one that Weld or Quarkus says it applied. They do not say on an EJB. */
  public static @Nullable Locked reported(InvocationContext invocation) {
    for (String key : CONTEXT_KEYS) {
      if (invocation.getContextData().get(key) instanceof Collection<?> bindings) {
        for (Object binding : bindings) {
          if (binding instanceof Locked locked) {
            return locked;
          }
        }
      }
    }
    return null;
  }
}
