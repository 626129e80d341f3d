package io.holdfast.it.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.instrumentation.micrometer.v1_5.OpenTelemetryMeterRegistry;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Micrometer passes its metrics on to OpenTelemetry, which must get each of them once. */
class BridgeTest {
  private static OpenTelemetry telemetryBean;
  private static MeterRegistry registryBean;

  @AutoClose private final Recorded recorded = new Recorded();
  private final MeterRegistry bridge = OpenTelemetryMeterRegistry.create(recorded.sdk);
  private final MeterRegistry other = new SimpleMeterRegistry();

  static class TelemetryProducer {
    @Produces
    OpenTelemetry telemetry() {
      return telemetryBean;
    }
  }

  static class RegistryProducer {
    @Produces
    MeterRegistry registry() {
      return registryBean;
    }
  }

  static class ProxiedRegistryProducer {
    @Produces
    @ApplicationScoped
    MeterRegistry registry() {
      return registryBean;
    }
  }

  @AfterEach
  void forgetTheGlobalInstances() {
    GlobalOpenTelemetry.resetForTest();
    Metrics.removeRegistry(bridge);
    Metrics.globalRegistry.clear();
  }

  @ParameterizedTest
  @ValueSource(classes = {RegistryProducer.class, ProxiedRegistryProducer.class})
  void whenTheBridgeIsTheRegistryBean(Class<?> producer) throws InterruptedException {
    waitTwiceWith(producer, bridge);

    recorded.assertHasTheTwoWaitsOnce();
  }

  @ParameterizedTest
  @ValueSource(classes = {RegistryProducer.class, ProxiedRegistryProducer.class})
  void whenItIsNestedInCompositesBesideAnotherRegistry(Class<?> producer)
      throws InterruptedException {
    waitTwiceWith(
        producer,
        new CompositeMeterRegistry().add(other).add(new CompositeMeterRegistry().add(bridge)));

    recorded.assertHasTheTwoWaitsOnce();
    assertThat(other.get("holdfast.lock.busy").counter().count()).isOne();
  }

  @Test
  void whenThereIsNoBridge() throws InterruptedException {
    waitTwiceWith(RegistryProducer.class, new CompositeMeterRegistry().add(other));

    recorded.assertHasTheTwoWaitsOnce();
    assertThat(other.get("holdfast.lock.busy").counter().count()).isOne();
  }

  @Test
  void whenItJoinsTheGlobalRegistryAfterTheManagerHasStarted() throws InterruptedException {
    GlobalOpenTelemetry.set(recorded.sdk);
    try (LockManager locks = LockManager.create("memory:")) {
      Metrics.addRegistry(bridge);
      Recorded.waitTwice(locks);
    }

    recorded.assertHasTheTwoWaitsOnce();
  }

  private void waitTwiceWith(Class<?> producer, MeterRegistry registry)
      throws InterruptedException {
    telemetryBean = recorded.sdk;
    registryBean = registry;
    try (SeContainer container = Containers.start(TelemetryProducer.class, producer)) {
      Recorded.waitTwice(container.select(LockManager.class).get());
    }
  }
}
