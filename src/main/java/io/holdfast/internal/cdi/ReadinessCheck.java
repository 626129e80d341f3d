package io.holdfast.internal.cdi;

import io.holdfast.internal.config.ManagerSettings;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.observe.RedisReadiness;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/**
 * Asks for the managers only when called, as WildFly creates checks before the application runs.
 */
record ReadinessCheck(LockRuntime runtime) implements HealthCheck {

  static boolean isWanted(ManagerSettings settings) {
    return settings.byName().values().stream().anyMatch(Settings::readiness);
  }

  @Override
  public HealthCheckResponse call() {
    Map<String, RedisReadiness> reported = new HashMap<>();
    for (DefaultLockManager manager : runtime.managers()) {
      if (manager.settings().readiness()) {
        reported.put(
            manager.settings().name(), new RedisReadiness(manager::ping, manager.address()));
      }
    }
    return RedisReadiness.of(reported);
  }
}
