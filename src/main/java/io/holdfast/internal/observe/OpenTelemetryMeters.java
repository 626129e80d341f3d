package io.holdfast.internal.observe;

import io.holdfast.internal.engine.runtime.Observer;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.DoubleHistogramBuilder;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongUpDownCounter;
import io.opentelemetry.api.metrics.Meter;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Metrics through OpenTelemetry, whose API is the server's and may be years older than ours. */
final class OpenTelemetryMeters implements Meters {
  private static final String SCOPE = "io.holdfast";

  /** The default buckets are meant for milliseconds, and would put every wait in the first. */
  private static final List<Double> SECONDS =
      List.of(
          0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0,
          300.0);

  private final Meter meter;

  private OpenTelemetryMeters(Meter meter) {
    this.meter = meter;
  }

  /**
   * Reports metrics and spans to the application's bean, or else to the global instance.
   *
   * @param manager the value of the {@code manager} tag, or null for no such tag
   * @param bridged whether the metrics reach OpenTelemetry through Micrometer already
   */
  static List<Observer> observers(
      Function<Class<?>, Optional<Object>> beans,
      @Nullable String manager,
      BooleanSupplier bridged) {
    OpenTelemetry telemetry =
        (OpenTelemetry) beans.apply(OpenTelemetry.class).orElseGet(OpenTelemetryMeters::global);
    if (telemetry.equals(OpenTelemetry.noop())) {
      return List.of();
    }
    return List.of(
        new MetricsObserver(new OpenTelemetryMeters(telemetry.getMeter(SCOPE)), manager, bridged),
        new WaitSpans(telemetry.getTracer(SCOPE), manager));
  }

  private static OpenTelemetry global() {
    if (hasJavaAgent()) {
      return GlobalOpenTelemetry.get();
    }
    try {
      return GlobalOpenTelemetry.getOrNoop();
    } catch (NoSuchMethodError olderApi) {
      return isGlobalSet() ? GlobalOpenTelemetry.get() : OpenTelemetry.noop();
    }
  }

  /** The agent adds this class when it takes over {@code get()}, which then installs nothing. */
  private static boolean hasJavaAgent() {
    try {
      Class.forName(
          "io.opentelemetry.javaagent.instrumentation.opentelemetryapi.ApplicationOpenTelemetry",
          false,
          GlobalOpenTelemetry.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /**
   * An older API has no method that tells. Its {@code get()} would install a no-op instance, and
   * the application's own {@code set} would then throw.
   */
  private static boolean isGlobalSet() {
    try {
      Field instance = GlobalOpenTelemetry.class.getDeclaredField("globalOpenTelemetry");
      instance.setAccessible(true);
      return instance.get(null) != null;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Cannot tell whether GlobalOpenTelemetry is set; provide an OpenTelemetry bean", e);
    }
  }

  @Override
  public LongConsumer series(Metric metric, Map<String, String> tags) {
    AttributesBuilder builder = Attributes.builder();
    tags.forEach(builder::put);
    Attributes attributes = builder.build();
    return switch (metric.type) {
      case TIME -> {
        DoubleHistogram histogram = histogram(metric);
        yield nanos -> histogram.record(nanos / 1e9, attributes);
      }
      case LEVEL -> {
        LongUpDownCounter level =
            meter.upDownCounterBuilder(metric.fullName).setDescription(metric.description).build();
        yield change -> level.add(change, attributes);
      }
      case COUNT -> {
        LongCounter counter =
            meter.counterBuilder(metric.fullName).setDescription(metric.description).build();
        yield count -> counter.add(count, attributes);
      }
    };
  }

  private DoubleHistogram histogram(Metric metric) {
    DoubleHistogramBuilder builder =
        meter.histogramBuilder(metric.fullName).setDescription(metric.description).setUnit("s");
    try {
      return builder.setExplicitBucketBoundariesAdvice(SECONDS).build();
    } catch (NoSuchMethodError olderApi) {
      return builder.build();
    }
  }
}
