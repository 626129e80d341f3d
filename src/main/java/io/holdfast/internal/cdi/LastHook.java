package io.holdfast.internal.cdi;

import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.Destroyed;
import jakarta.enterprise.event.Observes;

/**
 * Closes the manager on Quarkus, after application-scoped beans have been destroyed. Weld SE fires
 * this event before destroying them, so the portable extension has a hook of its own.
 */
@Dependent
public class LastHook {
  public void close(
      @Observes @Priority(Lifecycle.LAST) @Destroyed(ApplicationScoped.class) Object event,
      LockRuntime runtime) {
    runtime.close();
  }
}
