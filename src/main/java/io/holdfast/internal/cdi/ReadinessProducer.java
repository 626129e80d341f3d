package io.holdfast.internal.cdi;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** The readiness check on Quarkus, added only where MicroProfile Health is present. */
@Dependent
public class ReadinessProducer {
  /** Quarkus has the bean before it has the setting, and its health endpoint passes over a null. */
  @Produces
  @Dependent
  @Readiness
  public @Nullable HealthCheck check(LockRuntime runtime) {
    return ReadinessCheck.isWanted(runtime.deployment().settings())
        ? new ReadinessCheck(runtime)
        : null;
  }
}
