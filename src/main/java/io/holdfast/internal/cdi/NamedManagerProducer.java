package io.holdfast.internal.cdi;

import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.InjectionPoint;

/** Named managers on Quarkus, which chooses its beans before it knows the settings. */
@Dependent
public class NamedManagerProducer {
  @Produces
  @LockManagerName("")
  public LockManager manager(InjectionPoint point, LockRuntime runtime) {
    return LockProducers.managerFor(point, runtime);
  }
}
