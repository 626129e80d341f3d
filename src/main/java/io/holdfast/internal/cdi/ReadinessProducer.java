package io.holdfast.internal.cdi;

import io.holdfast.internal.observe.RedisReadiness;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** Added only where MicroProfile Health is present. */
@Dependent
public class ReadinessProducer {
  /** Quarkus has the bean before it has the setting, and its health endpoint passes over a null. */
  @Produces
  @Dependent
  @Readiness
  public @Nullable HealthCheck check(LockRuntime runtime) {
    return runtime.deployment().settings().readiness()
        ? new RedisReadiness(runtime.manager()::ping, runtime.manager().address())
        : null;
  }
}
