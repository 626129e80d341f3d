package io.holdfast.internal.observe;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.holdfast.DistributedLock;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.internal.engine.runtime.Observer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OpenTelemetryTest {
  private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  private final InMemorySpanExporter spans = InMemorySpanExporter.create();

  @AutoClose
  private final OpenTelemetrySdk telemetry =
      OpenTelemetrySdk.builder()
          .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();

  private MetricData metric(String name) {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals("holdfast.lock." + name))
        .findFirst()
        .orElseThrow();
  }

  private long sum(String name) {
    return metric(name).getLongSumData().getPoints().stream()
        .mapToLong(LongPointData::getValue)
        .sum();
  }

  @Test
  void countsEveryOutcomeUnderTheTemplate() {
    Observer observer = Observed.by(telemetry);

    Observer.Probe lost = observer.begin("stock:#{sku}", "lock");
    lost.granted();
    lost.lost(LockLost.Reason.EXPIRED);
    observer.begin("stock:#{sku}", "lock").granted();
    observer.begin("stock:#{sku}", "lock").busy();
    observer.begin("stock:#{sku}", "lock").unavailable();
    observer.begin("stock:#{sku}", "lock");
    observer.renewalFailed("stock:#{sku}");

    assertThat(new String[] {"held", "waiting", "busy", "unavailable", "lost", "renewal.failures"})
        .allSatisfy(name -> assertThat(sum(name)).as(name).isOne());
    assertThat(metric("held").getLongSumData().isMonotonic()).isFalse();
    assertThat(metrics.collectAllMetrics())
        .flatMap(
            metric ->
                metric.getData().getPoints().stream()
                    .map(p -> p.getAttributes().get(stringKey("template")))
                    .toList())
        .containsOnly("stock:#{sku}");
  }

  @Test
  void recordsTimesInSecondsWithBucketsToMatch() {
    long start = System.nanoTime();
    Observed.by(telemetry).begin("t", "lock").busy();
    double seconds = (System.nanoTime() - start) / 1e9;

    assertThat(metric("wait").getUnit()).isEqualTo("s");
    assertThat(metric("wait").getHistogramData().getPoints())
        .singleElement()
        .satisfies(
            point -> assertThat(point.getSum()).isBetween(0.0, seconds),
            point -> assertThat(point.getBoundaries()).startsWith(0.001));
  }

  @Test
  void eachWaitIsASpanInTheCallersTraceButReentryIsNot() throws InterruptedException {
    Span request = telemetry.getTracer("test").spanBuilder("request").startSpan();
    try (LockManager locks = Observed.manager(Observed.by(telemetry));
        Scope ignored = request.makeCurrent()) {
      DistributedLock lock = locks.getLock("customer:4711");
      lock.lock();
      try {
        assertThat(lock.tryLock()).isTrue();
        lock.unlock();
        assertThat(lock.tryAcquire(Duration.ZERO)).isEmpty();
        assertThat(Span.current()).isSameAs(request);
      } finally {
        lock.unlock();
      }
    }

    String parent = request.getSpanContext().getSpanId();
    assertThat(spans.getFinishedSpanItems())
        .extracting(
            span -> span.getName(),
            span -> span.getParentSpanId(),
            span -> span.getAttributes().get(stringKey("holdfast.outcome")))
        .containsExactly(
            tuple("holdfast.lock.wait", parent, "granted"),
            tuple("holdfast.lock.wait", parent, "busy"));
    assertThat(spans.getFinishedSpanItems().toString()).doesNotContain("customer:4711");
  }

  @Test
  void onlyAnOutageMarksTheSpanAsAnError() {
    Observer observer = Observed.by(telemetry);

    observer.begin("t", "lock").busy();
    observer.begin("t", "lock").abandoned();
    observer.begin("t", "lock").unavailable();

    assertThat(spans.getFinishedSpanItems())
        .map(span -> span.getStatus().getStatusCode())
        .containsExactly(StatusCode.UNSET, StatusCode.UNSET, StatusCode.ERROR);
  }

  @Test
  void metricsAndSpansNameTheManagerOnlyWhereThereAreSeveral() {
    Observed.forManager("jobs", telemetry).begin("t", "lock").granted();
    Observed.forManager("", telemetry).begin("t", "lock").granted();
    Observed.by(telemetry).begin("t", "lock").granted();

    assertThat(metric("held").getLongSumData().getPoints())
        .map(point -> point.getAttributes().get(stringKey("manager")) + "=" + point.getValue())
        .containsExactlyInAnyOrder("jobs=1", "default=1", "null=1");
    assertThat(spans.getFinishedSpanItems())
        .map(span -> span.getAttributes().get(stringKey("holdfast.manager")))
        .containsExactly("jobs", "default", null);
  }

  @Test
  void bothLibrariesHearWhenBothArePresent() {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();

    Observed.by(telemetry, registry).begin("both", "lock").busy();

    assertThat(sum("busy")).isOne();
    assertThat(registry.get("holdfast.lock.busy").counter().count()).isOne();
  }

  @Test
  void aBeanThatCannotBeMadeTurnsTelemetryOff() {
    Observer observer =
        Observers.create(
            type -> {
              throw new IllegalStateException("No " + type.getSimpleName() + " for this test");
            });

    assertThat(observer).isSameAs(Observer.NONE);
  }
}
