package io.holdfast.internal.observe;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.DOWN;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.UP;

import io.holdfast.internal.Managers;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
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
      HealthCheck check =
          () -> RedisReadiness.of(Map.of("", new RedisReadiness(locks::ping, locks.address())));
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

  @Test
  void severalManagersAreAskedSideBySide() {
    CompletableFuture<Void> answer = new CompletableFuture<Void>().orTimeout(30, SECONDS);
    AtomicInteger asked = new AtomicInteger();
    Supplier<CompletableFuture<Void>> onceBothAreAsked =
        () -> {
          if (asked.incrementAndGet() == 2) {
            answer.complete(null);
          }
          return answer;
        };

    HealthCheckResponse response =
        RedisReadiness.of(
            Map.of(
                "", new RedisReadiness(onceBothAreAsked, "a"),
                "jobs", new RedisReadiness(onceBothAreAsked, "b")));

    assertThat(response.getStatus()).isEqualTo(UP);
    assertThat(response.getData()).hasValue(Map.of("address", "a", "jobs.address", "b"));
  }

  @Test
  void oneManagerThatIsDownTakesTheCheckDown() {
    Supplier<CompletableFuture<Void>> closed =
        () -> {
          throw new IllegalStateException("closed");
        };

    HealthCheckResponse response =
        RedisReadiness.of(
            Map.of(
                "jobs", new RedisReadiness(closed, "a"),
                "pay", new RedisReadiness(() -> CompletableFuture.completedFuture(null), "b")));

    assertThat(response.getStatus()).isEqualTo(DOWN);
    assertThat(response.getData())
        .hasValue(Map.of("jobs.address", "a", "jobs.cause", "closed", "pay.address", "b"));
  }

  private static void awaitUp(HealthCheck check) {
    await().atMost(Duration.ofMinutes(1)).until(() -> check.call().getStatus() == UP);
  }
}
