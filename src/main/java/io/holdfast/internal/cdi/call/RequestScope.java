package io.holdfast.internal.cdi.call;

import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.context.spi.Context;
import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Tells requests apart and carries their context to another thread, which CDI itself cannot. */
final class RequestScope {
  private static final String ARC = "io.quarkus.arc.ManagedContext";
  private static final @Nullable MethodHandle ARC_STATE = Apis.method(ARC, "getStateIfActive");
  private static final @Nullable MethodHandle ARC_ACTIVATE =
      Apis.method(ARC, "activate", "io.quarkus.arc.InjectableContext$ContextState");
  private static final @Nullable MethodHandle ARC_DEACTIVATE = Apis.method(ARC, "deactivate");

  private static final String WELD = "org.jboss.weld.context.WeldAlterableContext";
  private static final @Nullable MethodHandle WELD_GET =
      Apis.method(WELD, "getAllContextualInstances");
  private static final @Nullable MethodHandle WELD_SET =
      Apis.method(WELD, "clearAndSet", "java.util.Collection");
  private static final @Nullable MethodHandle WELD_BEAN =
      Apis.method("org.jboss.weld.context.api.ContextualInstance", "getInstance");

  /** A contextual whose instance does nothing but be different in each request. */
  private static final Contextual<Object> MARKER =
      new Contextual<>() {
        @Override
        public Object create(CreationalContext<Object> creation) {
          return new Object();
        }

        @Override
        public void destroy(Object marker, CreationalContext<Object> creation) {}
      };

  private RequestScope() {}

  /** An object that stands for the present request, or null outside any. */
  static @Nullable Object identity(BeanManager beans) {
    try {
      Context context = beans.getContext(RequestScoped.class);
      return applies(ARC_STATE, context)
          ? Apis.call(ARC_STATE, context)
          : context.get(MARKER, beans.createCreationalContext(MARKER));
    } catch (ContextNotActiveException e) {
      return null;
    }
  }

  /** Runs tasks, on whichever thread submits them, in the request context that is active now. */
  static Executor current(BeanManager beans) {
    Context context;
    try {
      context = beans.getContext(RequestScoped.class);
    } catch (ContextNotActiveException e) {
      return Runnable::run;
    }
    if (applies(ARC_STATE, context)) {
      Object state = Apis.call(ARC_STATE, context);
      return task -> onQuarkus(context, state, task);
    }
    if (applies(WELD_GET, context)) {
      List<Object> instances = instances(context);
      Thread caller = Thread.currentThread();
      return task -> onWeld(beans, caller, instances, task);
    }
    return Runnable::run;
  }

  @SuppressWarnings("ReferenceEquality") // A state is the same one or another.
  private static void onQuarkus(Context context, @Nullable Object state, Runnable task) {
    Object before = Apis.call(ARC_STATE, context);
    if (before == state) {
      task.run();
      return;
    }
    Apis.call(ARC_ACTIVATE, context, state);
    try {
      task.run();
    } finally {
      if (before == null) {
        Apis.call(ARC_DEACTIVATE, context);
      } else {
        Apis.call(ARC_ACTIVATE, context, before);
      }
    }
  }

  /** Weld cannot share a context, so this thread's borrows the caller's instances. */
  private static void onWeld(
      BeanManager beans, Thread caller, List<Object> borrowed, Runnable task) {
    Instance<RequestContextController> controllers =
        beans.createInstance().select(RequestContextController.class);
    RequestContextController controller = controllers.get();
    if (!controller.activate() && Thread.currentThread().equals(caller)) {
      task.run(); // The lock came at once.

      return;
    }
    Context context = beans.getContext(RequestScoped.class);
    List<Object> own = instances(context);
    try {
      Apis.call(WELD_SET, context, borrowed);
      task.run();
    } finally {
      // The caller's instances must not be destroyed with this context.
      Set<Object> callers = Collections.newSetFromMap(new IdentityHashMap<>());
      borrowed.forEach(instance -> callers.add(Apis.call(WELD_BEAN, instance)));
      List<Object> kept = instances(context);
      kept.removeIf(instance -> callers.contains(Apis.call(WELD_BEAN, instance)));
      kept.addAll(own);
      Apis.call(WELD_SET, context, kept);
      controller.deactivate();
    }
  }

  private static List<Object> instances(Context context) {
    return new ArrayList<>((Collection<?>) Objects.requireNonNull(Apis.call(WELD_GET, context)));
  }

  private static boolean applies(@Nullable MethodHandle method, Context context) {
    return method != null && method.type().parameterType(0).isInstance(context);
  }
}
