package io.holdfast.internal.observe;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Metrics through Micrometer. */
final class MicrometerMeters implements Meters {
  /** A registry has one gauge for a series, so all managers with its tags must add to that one. */
  private static final Map<List<Object>, LongAdder> LEVELS = new HashMap<>();

  private final MeterRegistry registry;

  /** The registry itself, where {@link #registry} is a CDI proxy. Found at the first use. */
  private volatile @Nullable MeterRegistry unproxied;

  private MicrometerMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Reports to the application's registry bean, or else to the global registry. */
  static Meters of(Function<Class<?>, Optional<Object>> beans) {
    MeterRegistry registry =
        (MeterRegistry) beans.apply(MeterRegistry.class).orElse(Metrics.globalRegistry);
    return new MicrometerMeters(registry);
  }

  /** Looks each time, because the bridge may join a composite after the manager has started. */
  @Override
  public boolean feedsOpenTelemetry() {
    MeterRegistry own = unproxied;
    if (own == null) {
      own = withoutProxy(registry);
      unproxied = own;
    }
    return hasBridge(own);
  }

  /** Goes by the simple name, since the Java agent has the class in another package. */
  private static boolean hasBridge(MeterRegistry registry) {
    return registry instanceof CompositeMeterRegistry composite
        ? composite.getRegistries().stream().anyMatch(MicrometerMeters::hasBridge)
        : registry.getClass().getName().endsWith(".OpenTelemetryMeterRegistry");
  }

  /** A proxy hides the registry's class, but hands out an inner object that refers to it. */
  private static MeterRegistry withoutProxy(MeterRegistry registry) {
    try {
      Field outer = MeterRegistry.Config.class.getDeclaredField("this$0");
      outer.setAccessible(true);
      return (MeterRegistry) outer.get(registry.config());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError noReflection) {
      return registry;
    }
  }

  @Override
  public LongConsumer series(Metric metric, Map<String, String> tags) {
    List<Tag> list = tags.entrySet().stream().map(t -> Tag.of(t.getKey(), t.getValue())).toList();
    String name = metric.fullName;
    return switch (metric.type) {
      case TIME -> {
        Timer timer =
            Timer.builder(name).description(metric.description).tags(list).register(registry);
        yield nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
      }
      case LEVEL -> level(metric, list)::add;
      case COUNT -> {
        Counter counter =
            Counter.builder(name).description(metric.description).tags(list).register(registry);
        yield count -> counter.increment((double) count);
      }
    };
  }

  private LongAdder level(Metric metric, List<Tag> tags) {
    synchronized (LEVELS) {
      LongAdder level =
          LEVELS.computeIfAbsent(List.of(metric, Tags.of(tags)), key -> new LongAdder());
      // A gauge that is already there may read the adder of an application since undeployed.
      registry.find(metric.fullName).tags(tags).gauges().stream()
          .filter(gauge -> !isAnotherManagers(gauge, metric, Tags.of(tags)))
          .forEach(registry::remove);
      Gauge.builder(metric.fullName, level, LongAdder::sum)
          .description(metric.description)
          .tags(tags)
          .register(registry);
      return level;
    }
  }

  /** A search with no {@code manager} tag also finds the gauges of managers that have one. */
  private static boolean isAnotherManagers(Gauge found, Metric metric, Tags searched) {
    String manager = found.getId().getTag(MetricsObserver.MANAGER);
    Tags its = manager == null ? searched : searched.and(MetricsObserver.MANAGER, manager);
    return !its.equals(searched) && LEVELS.containsKey(List.of(metric, its));
  }
}
