package io.holdfast.internal.cdi;

import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.observe.RedisReadiness;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** Asks for the manager only when called, as WildFly creates checks before the application runs. */
record ReadinessCheck(LockRuntime runtime) implements HealthCheck {

  @Override
  public HealthCheckResponse call() {
    DefaultLockManager manager = runtime.manager();
    return new RedisReadiness(manager::ping, manager.address()).call();
  }
}
