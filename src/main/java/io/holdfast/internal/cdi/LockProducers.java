package io.holdfast.internal.cdi;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.annotation.Annotation;

/** What applications inject. */
@Dependent
public class LockProducers {
  private final LockRuntime runtime;

  @Inject
  public LockProducers(LockRuntime runtime) {
    this.runtime = runtime;
  }

  @Produces
  @ApplicationScoped
  public LockManager manager() {
    return new InjectedManager(runtime.manager());
  }

  @Produces
  @LockName("")
  public DistributedLock lock(InjectionPoint point) {
    LockName qualifier = qualifier(point);
    return qualifier.fair()
        ? runtime.manager().getFairLock(name(qualifier))
        : runtime.manager().getLock(name(qualifier));
  }

  @Produces
  @LockName("")
  public DistributedReadWriteLock readWriteLock(InjectionPoint point) {
    return runtime.manager().getReadWriteLock(name(qualifier(point)));
  }

  private String name(LockName qualifier) {
    return runtime.deployment().text().expand(qualifier.value());
  }

  private static LockName qualifier(InjectionPoint point) {
    for (Annotation qualifier : point.getQualifiers()) {
      if (qualifier instanceof LockName name) {
        return name;
      }
    }
    throw new IllegalArgumentException("A lock needs a name: add @LockName to " + point);
  }
}
