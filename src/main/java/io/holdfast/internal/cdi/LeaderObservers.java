package io.holdfast.internal.cdi;

import io.holdfast.internal.cdi.plan.BeanScan;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.util.Collection;

/**
 * Starts leaders after the application's {@code Startup} observers, and stops them before its
 * {@code Shutdown} observers.
 *
 * <p>Payara and WildFly fire these events once for each module, and Holdfast's own beans are not in
 * the WAR's. So each observer is added in the name of an application's bean class, which puts it in
 * that class's module. Its priority lies just beyond the application's: Weld compares priorities by
 * subtracting them, so that an extreme one could overflow.
 *
 * <p>In an EAR, a leader therefore starts after the {@code Startup} observers of its own module.
 */
final class LeaderObservers {
  private int lastAtStartup = Lifecycle.LAST;
  private int firstAtShutdown = ObserverMethod.DEFAULT_PRIORITY;

  synchronized void note(ObserverMethod<?> observer) {
    int priority = observer.getPriority();
    if (observer.getObservedType() == Startup.class && priority >= lastAtStartup) {
      lastAtStartup = priority == Integer.MAX_VALUE ? priority : priority + 1;
    } else if (observer.getObservedType() == Shutdown.class && priority <= firstAtShutdown) {
      firstAtShutdown = priority == Integer.MIN_VALUE ? priority : priority - 1;
    }
  }

  /**
   * @param beans those that use Holdfast, any of which may lead in code
   */
  synchronized void add(AfterBeanDiscovery event, Collection<BeanScan> beans, LockRuntime runtime) {
    observe(event, Lifecycle.class, Shutdown.class, firstAtShutdown, runtime::stepDown);
    for (BeanScan bean : beans) {
      Class<?> type = bean.beanClass();
      observe(event, type, Shutdown.class, firstAtShutdown, runtime::stepDown);
      if (bean.anyLeader()) {
        observe(
            event, type, Startup.class, lastAtStartup, () -> runtime.leaders().start(type::equals));
        // A server destroys the module's EJBs before Holdfast's own observer waits for anything.
        observe(event, type, Shutdown.class, Lifecycle.LAST + 1, runtime::drain);
      }
    }
  }

  private static void observe(
      AfterBeanDiscovery event, Class<?> owner, Class<?> observed, int priority, Runnable action) {
    event
        .addObserverMethod()
        .beanClass(owner)
        .observedType(observed)
        .priority(priority)
        .notifyWith(context -> action.run());
  }
}
