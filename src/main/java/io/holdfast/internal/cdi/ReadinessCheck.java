package io.holdfast.internal.cdi;

import io.holdfast.internal.engine.Manager;
import io.holdfast.internal.observe.RedisReadiness;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Asks for the manager only when called, as WildFly creates checks before the application runs. */
record ReadinessCheck(LockRuntime runtime) implements HealthCheck {

  /** The bean class picks the bean archive, and WildFly's health extension cannot see ours. */
  static void addTo(AfterBeanDiscovery event, LockRuntime runtime) {
    event
        .addBean()
        .beanClass(HealthCheck.class)
        .types(HealthCheck.class, Object.class)
        .qualifiers(Readiness.Literal.INSTANCE, Any.Literal.INSTANCE)
        .createWith(context -> new ReadinessCheck(runtime));
  }

  @Override
  public HealthCheckResponse call() {
    Manager manager = runtime.manager();
    return new RedisReadiness(manager::ping, manager.address()).call();
  }
}
