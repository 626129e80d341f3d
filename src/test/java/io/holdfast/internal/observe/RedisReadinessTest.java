package io.holdfast.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.DOWN;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.UP;

import io.holdfast.internal.Managers;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RedisReadinessTest {

  @Test
  void isDownWhileRedisIsFrozenAndShowsNoSecret() {
    try (RedisServer redis = RedisServer.start("--requirepass", "hunter2");
        DefaultLockManager locks =
            Managers.create(
                Map.of(
                    "holdfast.url",
                    "redis://:hunter2@" + redis.address(),
                    "holdfast.timeout",
                    "500ms"))) {
      HealthCheck check = new RedisReadiness(locks::ping, locks.address());
      awaitUp(check);

      redis.freeze();
      HealthCheckResponse response = check.call();
      redis.thaw();

      assertThat(response.getName()).isEqualTo("holdfast");
      assertThat(response.getStatus()).isEqualTo(DOWN);
      assertThat(response.getData().orElseThrow()).containsKey("cause");
      assertThat(response.getData().toString())
          .contains(redis.address().toString())
          .doesNotContain("hunter2");
      awaitUp(check);
    }
  }

  private static void awaitUp(HealthCheck check) {
    await().atMost(Duration.ofMinutes(1)).until(() -> check.call().getStatus() == UP);
  }
}
