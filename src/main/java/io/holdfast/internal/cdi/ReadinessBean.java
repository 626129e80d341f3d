package io.holdfast.internal.cdi;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.InjectionPoint;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/**
 * The readiness check on Weld.
 *
 * <p>WildFly's health extension cannot see the bean archive that our other beans are in, but it can
 * see that of the health API. Weld puts a bean there by its bean class only if it implements {@code
 * Bean}: one made by a configurator stays in its extension's archive.
 */
final class ReadinessBean implements Bean<HealthCheck> {
  private final LockRuntime runtime;

  ReadinessBean(LockRuntime runtime) {
    this.runtime = runtime;
  }

  @Override
  public HealthCheck create(CreationalContext<HealthCheck> context) {
    return new ReadinessCheck(runtime);
  }

  @Override
  public void destroy(HealthCheck check, CreationalContext<HealthCheck> context) {}

  @Override
  public Class<?> getBeanClass() {
    return HealthCheck.class;
  }

  @Override
  public Set<Type> getTypes() {
    return Set.of(HealthCheck.class, Object.class);
  }

  @Override
  public Set<Annotation> getQualifiers() {
    return Set.of(Readiness.Literal.INSTANCE, Any.Literal.INSTANCE);
  }

  @Override
  public Class<? extends Annotation> getScope() {
    return Dependent.class;
  }

  @Override
  public Set<InjectionPoint> getInjectionPoints() {
    return Set.of();
  }

  @Override
  public Set<Class<? extends Annotation>> getStereotypes() {
    return Set.of();
  }

  @Override
  public @Nullable String getName() {
    return null;
  }

  @Override
  public boolean isAlternative() {
    return false;
  }
}
