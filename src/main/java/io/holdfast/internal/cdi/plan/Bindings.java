package io.holdfast.internal.cdi.plan;

import io.holdfast.Locked;
import jakarta.enterprise.inject.Stereotype;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the {@code @Locked} among annotations. */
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

  /** The nearest: a direct one, or one carried by a stereotype or by another binding. */
  static @Nullable Locked among(Collection<Annotation> annotations) {
    Deque<Annotation> queue = new ArrayDeque<>(annotations);
    Set<Class<?>> seen = new HashSet<>();
    while (!queue.isEmpty()) {
      Annotation annotation = queue.remove();
      if (annotation instanceof Locked locked) {
        return locked;
      }
      Class<? extends Annotation> type = annotation.annotationType();
      boolean carrier =
          type.isAnnotationPresent(Stereotype.class)
              || type.isAnnotationPresent(InterceptorBinding.class);
      if (carrier && seen.add(type)) {
        queue.addAll(List.of(type.getAnnotations()));
      }
    }
    return null;
  }
}
