package io.holdfast.it.telemetry;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An application with no {@code OpenTelemetry} bean. The build runs this on two versions. */
class GlobalInstanceTest {
  @AutoClose private final Recorded recorded = new Recorded();

  @ApplicationScoped
  static class Work {
    @Locked("work")
    public CompletableFuture<Span> currentSpan() {
      return completedFuture(Span.current());
    }
  }

  @BeforeAll
  static void isOnTheVersionThatTheBuildAskedFor() {
    assertThat(GlobalOpenTelemetry.class.getProtectionDomain().getCodeSource().getLocation())
        .asString()
        .endsWith("opentelemetry-api-" + System.getProperty("tests.opentelemetry") + ".jar");
  }

  @AfterEach
  void forgetTheGlobalInstance() {
    GlobalOpenTelemetry.resetForTest();
  }

  @Test
  void getsMetricsAndSpans() throws InterruptedException {
    GlobalOpenTelemetry.set(recorded.sdk);

    try (LockManager locks = LockManager.create("memory:")) {
      Recorded.waitTwice(locks);
    }

    recorded.assertHasTheTwoWaitsOnce();
  }

  @Test
  void canStillBeSetAfterLocksWereUsed() throws Exception {
    try (SeContainer container = Containers.start(Work.class)) {
      Recorded.waitTwice(container.select(LockManager.class).get());
      container.select(Work.class).get().currentSpan().get(1, MINUTES);

      assertThatCode(() -> GlobalOpenTelemetry.set(recorded.sdk)).doesNotThrowAnyException();
    }
  }

  @Test
  void anAsynchronousBodyHasItsCallersSpan() throws Exception {
    GlobalOpenTelemetry.set(recorded.sdk);
    Span request = GlobalOpenTelemetry.getTracer("test").spanBuilder("request").startSpan();

    try (SeContainer container = Containers.start(Work.class);
        Scope ignored = request.makeCurrent()) {
      assertThat(container.select(Work.class).get().currentSpan().get(1, MINUTES))
          .isSameAs(request);
    }
  }
}
