package io.holdfast.internal.cdi;

import io.holdfast.ForLocks;
import io.holdfast.LockManager;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.interceptor.Interceptor;
import redis.clients.jedis.JedisClientConfig;

/** Starts the managers before the application's own observers run, and drains them afterwards. */
@Dependent
public class Lifecycle {
  static final int LAST = Interceptor.Priority.PLATFORM_AFTER + 900;

  private final LockRuntime runtime;

  /** The other parameters keep Quarkus from removing beans that may only ever be looked up. */
  @Inject
  @SuppressWarnings("unused")
  public Lifecycle(
      LockRuntime runtime,
      @Any Instance<LockManager> managers,
      @ForLocks Instance<JedisClientConfig> clientConfig) {
    this.runtime = runtime;
  }

  public void start(@Observes @Priority(Interceptor.Priority.PLATFORM_BEFORE) Startup event) {
    runtime.startUp();
  }

  public void drain(@Observes @Priority(LAST) Shutdown event) {
    runtime.drain();
  }

  /** OpenWebBeans SE fires no {@code Shutdown}. Elsewhere, little or nothing is left to drain. */
  public void drainBeforeBeansGo(
      @Observes @Priority(LAST) @BeforeDestroyed(ApplicationScoped.class) Object event) {
    runtime.drain();
  }
}
