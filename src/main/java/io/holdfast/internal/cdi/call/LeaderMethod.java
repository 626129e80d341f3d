package io.holdfast.internal.cdi.call;

import static java.util.Objects.requireNonNull;

import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.internal.cdi.plan.LeaderPlan;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.NormalScope;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.SessionBeanType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Calls a {@code @Leader} method each time that this node is elected. */
public final class LeaderMethod implements Leadership.Task {
  private final BeanManager beans;
  private final Bean<?> bean;
  private final Method method;

  // From the thread that started the election, which belongs to the bean's own module.
  private volatile Executor server = Runnable::run;
  private volatile @Nullable ClassLoader loader;

  /** The plan must have no {@link #problem}. */
  public LeaderMethod(LeaderPlan plan, ApplicationBeans application) {
    beans = application.manager();
    bean = requireNonNull(application.beanOf(plan.beanClass()));
    method = requireNonNull(callable(plan, application));
    method.setAccessible(true);
  }

  /** Says why the container cannot run this method, and the remedy; null if it can. */
  public static @Nullable String problem(LeaderPlan plan, ApplicationBeans application) {
    Bean<?> bean = application.beanOf(plan.beanClass());
    if (bean == null) {
      return "its class is not an enabled bean; move the method to an @ApplicationScoped one";
    }
    NormalScope scope = bean.getScope().getAnnotation(NormalScope.class);
    if (scope != null && scope.passivating()) {
      return "@%s is not active on a leader's thread; use @ApplicationScoped"
          .formatted(bean.getScope().getSimpleName());
    }
    if (application.ejbType(plan.beanClass()) == SessionBeanType.STATEFUL) {
      return "a stateful EJB belongs to one client; use a singleton or a stateless one";
    }
    return callable(plan, application) == null
        ? "no local view of the EJB has this method; declare it in a business interface"
        : null;
  }

  /** What the container gives for an EJB need not be of its class: it has only the EJB's views. */
  private static @Nullable Method callable(LeaderPlan plan, ApplicationBeans application) {
    Method method = plan.method();
    if (application.ejbType(plan.beanClass()) == null) {
      return method;
    }
    for (Type type : requireNonNull(application.beanOf(plan.beanClass())).getTypes()) {
      Type view = type instanceof ParameterizedType generic ? generic.getRawType() : type;
      try {
        return ((Class<?>) view).getMethod(method.getName(), method.getParameterTypes());
      } catch (NoSuchMethodException ignored) {
        // Another view may have it.
      }
    }
    return null;
  }

  /** Has the method run with this thread's class loader and Jakarta EE context. */
  public void adoptThreadContext() {
    loader = Thread.currentThread().getContextClassLoader();
    server = new ServerContext().current();
  }

  @Override
  public void run(Hold hold) {
    Thread.currentThread().setContextClassLoader(loader);
    // The server's proxy would wrap a checked exception.
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    server.execute(
        () -> {
          try {
            inRequest(hold);
          } catch (InvocationTargetException e) {
            failure.set(e.getCause());
          } catch (ReflectiveOperationException | RuntimeException e) {
            failure.set(e);
          }
        });
    Throwable thrown = failure.get();
    if (thrown != null) {
      throw Calls.<RuntimeException>unchanged(thrown);
    }
  }

  private void inRequest(Hold hold) throws ReflectiveOperationException {
    Instance<RequestContextController> controllers =
        beans.createInstance().select(RequestContextController.class);
    RequestContextController request = controllers.get();
    request.activate();
    try {
      onInstance(bean, hold);
    } finally {
      request.deactivate();
      controllers.destroy(request);
    }
  }

  /** The instance has its interceptors. A client proxy would lack the class of a {@code @Typed}. */
  private <T> void onInstance(Bean<T> typed, Hold hold) throws ReflectiveOperationException {
    CreationalContext<T> creation = beans.createCreationalContext(typed);
    boolean dependent = typed.getScope() == Dependent.class;
    T instance =
        dependent
            ? typed.create(creation)
            : beans.getContext(typed.getScope()).get(typed, creation);
    try {
      method.invoke(
          instance, method.getParameterCount() == 0 ? new Object[0] : new Object[] {hold});
    } finally {
      // The interrupt was for the method, and not for the @PreDestroy methods that follow.
      Thread.interrupted();
      if (dependent) {
        typed.destroy(instance, creation);
      }
    }
  }
}
