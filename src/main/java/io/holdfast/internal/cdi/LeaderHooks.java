package io.holdfast.internal.cdi;

import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import org.jspecify.annotations.Nullable;

/** Starts and stops leaders on Quarkus. Elsewhere, {@link LeaderObservers} does. */
@Dependent
public class LeaderHooks {
  /** Keeps Quarkus from removing a bean that only leaders look up. */
  @Inject @Nullable Instance<RequestContextController> requests;

  public void start(@Observes @Priority(Integer.MAX_VALUE) Startup event, LockRuntime runtime) {
    runtime.leaders().start(beanClass -> true);
  }

  public void stepDown(@Observes @Priority(Integer.MIN_VALUE) Shutdown event, LockRuntime runtime) {
    runtime.stepDown();
  }
}
