package io.holdfast.internal.cdi;

import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.Destroyed;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Closes the managers on Quarkus, after application-scoped beans have been destroyed. Weld SE fires
 * this event before destroying them, so the portable extension has a hook of its own.
 */
@Dependent
public class LastHook {
  /** Keeps Quarkus from removing a data source that only {@code @Fenced} looks up. */
  @Inject @Any @Nullable Instance<DataSource> dataSources;

  public void close(
      @Observes @Priority(Lifecycle.LAST) @Destroyed(ApplicationScoped.class) Object event,
      LockRuntime runtime) {
    runtime.close();
  }
}
