package io.holdfast.it.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import java.util.Collection;
import java.util.stream.Stream;

/** An OpenTelemetry SDK that keeps what it is told. */
final class Recorded implements AutoCloseable {
  private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  private final InMemorySpanExporter spans = InMemorySpanExporter.create();

  final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();

  /** Makes one call that is granted and one that finds the lock busy. */
  static void waitTwice(LockManager locks) throws InterruptedException {
    DistributedLock lock = locks.getLock("stock:42");
    try (LockHandle ignored = lock.acquire(Duration.ZERO)) {
      assertThat(lock.tryLock()).isFalse();
    }
  }

  void assertHasTheTwoWaitsOnce() {
    Collection<MetricData> all = metrics.collectAllMetrics();
    // The bridge adds a gauge for the longest of each timer's values.
    assertThat(all.stream().map(MetricData::getName).filter(name -> !name.endsWith(".max")))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(
                    "wait",
                    "hold",
                    "waiting",
                    "held",
                    "busy",
                    "unavailable",
                    "lost",
                    "renewal.failures")
                .map(name -> "holdfast.lock." + name)
                .toList());
    assertThat(
            all.stream()
                .filter(metric -> metric.getName().equals("holdfast.lock.wait"))
                .flatMap(metric -> metric.getHistogramData().getPoints().stream())
                .mapToLong(HistogramPointData::getCount)
                .sum())
        .isEqualTo(2);
    assertThat(spans.getFinishedSpanItems())
        .map(SpanData::getName)
        .containsExactly("holdfast.lock.wait", "holdfast.lock.wait");
  }

  @Override
  public void close() {
    sdk.close();
  }
}
