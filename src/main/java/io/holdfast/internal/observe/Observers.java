package io.holdfast.internal.observe;

import io.holdfast.LockLost;
import io.holdfast.internal.engine.runtime.Observer;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells every telemetry library that is present, and keeps their failures away from the locks.
 *
 * <p>With an {@code OpenTelemetryMeterRegistry} bridge, alone or in a composite, metrics go through
 * Micrometer only, so that each arrives once. Micrometer then decides the buckets, and the bridge
 * the unit. Spans are not affected. The global OpenTelemetry is never initialised here, so an
 * application's later {@code GlobalOpenTelemetry.set} succeeds.
 */
public final class Observers implements Observer {
  private static final System.Logger LOG = System.getLogger(Observers.class.getName());

  private final List<Observer> observers = new ArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  private Observers() {}

  /** For a manager that is the only one. */
  public static Observer create(Function<Class<?>, Optional<Object>> beans) {
    return create(beans, null);
  }

  /**
   * Returns {@link Observer#NONE} if there is nobody to tell.
   *
   * @param beans finds the application's bean of a type, if it has one
   * @param manager the name for the {@code manager} tag: empty for the default manager, and null
   *     for no such tag
   */
  public static Observer create(
      Function<Class<?>, Optional<Object>> beans, @Nullable String manager) {
    String tag = "".equals(manager) ? "default" : manager;
    Observers all = new Observers();
    Optional<Meters> micrometer =
        load("io.micrometer.core.instrument.MeterRegistry", () -> MicrometerMeters.of(beans));
    // With a bridge, Micrometer is the one to keep: it may feed other registries too.
    BooleanSupplier bridged = () -> micrometer.isPresent() && micrometer.get().feedsOpenTelemetry();
    load(
            "io.opentelemetry.api.OpenTelemetry",
            () -> OpenTelemetryMeters.observers(beans, tag, bridged))
        .ifPresent(all.observers::addAll);
    micrometer.ifPresent(
        meters -> all.observers.add(new MetricsObserver(meters, tag, () -> false)));
    return all.observers.isEmpty() ? NONE : all;
  }

  private static <T> Optional<T> load(String api, Supplier<T> adapter) {
    try {
      Class.forName(api, false, Observers.class.getClassLoader());
      return Optional.of(adapter.get());
    } catch (ClassNotFoundException absent) {
      LOG.log(Level.DEBUG, api + " is absent");
    } catch (RuntimeException | LinkageError e) {
      LOG.log(Level.WARNING, "Locks will not be reported to " + api, e);
    }
    return Optional.empty();
  }

  @Override
  public Probe begin(String label, String kind) {
    List<Probe> probes = new ArrayList<>(observers.size());
    tell(observers, observer -> probes.add(observer.begin(template(label), kind)));
    return new Probes(probes);
  }

  @Override
  public void renewalFailed(String label) {
    tell(observers, observer -> observer.renewalFailed(template(label)));
  }

  /** Some backends drop a tag whose value is empty. */
  private static String template(String label) {
    return label.isEmpty() ? "none" : label;
  }

  private <T> void tell(List<T> listeners, Consumer<T> news) {
    for (T listener : listeners) {
      try {
        news.accept(listener);
      } catch (RuntimeException | Error e) {
        report(e);
      }
    }
  }

  private void report(Throwable failure) {
    Level level = warned.getAndSet(true) ? Level.DEBUG : Level.WARNING;
    try {
      LOG.log(level, "Could not record a lock metric or span; locking goes on", failure);
    } catch (RuntimeException | Error expected) {
      // The log handler fails too. Throwing would leave a lock that its caller never received.
    }
  }

  private final class Probes implements Probe {
    private final List<Probe> probes;

    Probes(List<Probe> probes) {
      this.probes = probes;
    }

    @Override
    public void granted() {
      tell(probes, Probe::granted);
    }

    @Override
    public void busy() {
      tell(probes, Probe::busy);
    }

    @Override
    public void unavailable() {
      tell(probes, Probe::unavailable);
    }

    @Override
    public void abandoned() {
      tell(probes, Probe::abandoned);
    }

    @Override
    public void lost(LockLost.Reason reason) {
      tell(probes, probe -> probe.lost(reason));
    }

    @Override
    public void released() {
      tell(probes, Probe::released);
    }
  }
}
