package com.example.quarkus;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.context.Scope;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.junit.jupiter.api.Test;

/** Quarkus keeps OpenTelemetry's context in the Vert.x context, where there is one. */
@QuarkusTest
class TraceTest {
  @Inject Traced traced;
  @Inject LockManager locks;
  @Inject Vertx vertx;

  @ApplicationScoped
  static class Traced {
    @Locked(value = "traced", waitTime = "1m")
    Uni<String> uni() {
      return Uni.createFrom().item(tenant());
    }

    @Locked(value = "traced", waitTime = "1m")
    @Asynchronous
    @Fallback(fallbackMethod = "instead")
    CompletionStage<String> failing() {
      return CompletableFuture.supplyAsync(
          () -> {
            throw new IllegalStateException();
          });
    }

    CompletionStage<String> instead() {
      return completedFuture(tenant());
    }
  }

  @Test
  void aBodyOnTheEventLoopHasItsCallersContextAndLeavesNoneBehind() throws Exception {
    Context request = VertxContext.getOrCreateDuplicatedContext(vertx);
    Executor eventLoop = task -> request.runOnContext(unused -> task.run());

    assertThat(afterAWait(eventLoop, () -> traced.uni().subscribeAsCompletionStage()))
        .isEqualTo("acme");
    assertThat(CompletableFuture.supplyAsync(TraceTest::tenant, eventLoop).get(1, MINUTES))
        .isEqualTo("null");
  }

  @Test
  void soHasAFallbackOnAThreadOfFaultTolerance() throws Exception {
    assertThat(afterAWait(Runnable::run, traced::failing)).isEqualTo("acme");
  }

  private String afterAWait(Executor caller, Supplier<CompletionStage<String>> call)
      throws Exception {
    Supplier<CompletionStage<String>> withBaggage =
        () -> {
          try (Scope ignored = Baggage.builder().put("tenant", "acme").build().makeCurrent()) {
            return call.get();
          }
        };
    CompletionStage<String> result;
    try (LockHandle ignored = locks.getLock("traced").acquire(Duration.ofMinutes(1))) {
      result = CompletableFuture.supplyAsync(withBaggage, caller).get(1, MINUTES);
    }
    return result.toCompletableFuture().get(1, MINUTES);
  }

  private static String tenant() {
    return String.valueOf(Baggage.current().getEntryValue("tenant"));
  }
}
