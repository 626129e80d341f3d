package io.holdfast.internal.observe;

import static java.util.Objects.requireNonNull;

import io.holdfast.LockLost;
import io.holdfast.internal.engine.runtime.Observer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns what happens to locks into metrics. Series are tagged with templates, never with names, so
 * their number is bounded by the application's code.
 */
final class MetricsObserver implements Observer {
  static final String MANAGER = "manager";

  private final Meters meters;
  private final @Nullable String manager;
  private final BooleanSupplier redundant;
  private final Map<Site, Series> series = new ConcurrentHashMap<>();

  /**
   * Records nothing while {@code redundant} says that the metrics arrive by another way.
   *
   * @param manager the value of the {@code manager} tag, or null for no such tag
   */
  MetricsObserver(Meters meters, @Nullable String manager, BooleanSupplier redundant) {
    this.meters = meters;
    this.manager = manager;
    this.redundant = redundant;
  }

  @Override
  public Probe begin(String label, String kind) {
    return redundant.getAsBoolean()
        ? Probe.NONE
        : new Timing(series.computeIfAbsent(new Site(label, kind), Series::new));
  }

  @Override
  public void renewalFailed(String label) {
    if (!redundant.getAsBoolean()) {
      renewalFailures(label).accept(1);
    }
  }

  private LongConsumer renewalFailures(String label) {
    return register(Metric.RENEWAL_FAILURES, Map.of("template", label));
  }

  private LongConsumer register(Metric metric, Map<String, String> tags) {
    if (manager == null) {
      return meters.series(metric, tags);
    }
    Map<String, String> all = new HashMap<>(tags);
    all.put(MANAGER, manager);
    return meters.series(metric, all);
  }

  private record Site(String template, String kind) {
    // Written out, because on Java 17 the generated methods keep their class loader alive.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Site that && template.equals(that.template) && kind.equals(that.kind);
    }

    @Override
    public int hashCode() {
      return 31 * template.hashCode() + kind.hashCode();
    }

    Map<String, String> tags() {
      return Map.of("template", template, "kind", kind);
    }

    Map<String, String> tags(String key, String value) {
      return Map.of("template", template, "kind", kind, key, value);
    }
  }

  /** All of a site's series. Counters start at zero, so that an alert sees their first rise. */
  private final class Series {
    final Map<Outcome, LongConsumer> waits = new EnumMap<>(Outcome.class);
    final Map<LockLost.Reason, LongConsumer> lost = new EnumMap<>(LockLost.Reason.class);
    final LongConsumer holds;
    final LongConsumer waiting;
    final LongConsumer held;
    final LongConsumer busy;
    final LongConsumer unavailable;

    Series(Site site) {
      for (Outcome outcome : Outcome.values()) {
        waits.put(outcome, register(Metric.WAIT, site.tags("outcome", outcome.tag)));
      }
      for (LockLost.Reason reason : LockLost.Reason.values()) {
        String tag = reason.name().toLowerCase(Locale.ROOT);
        lost.put(reason, fromZero(register(Metric.LOST, site.tags("reason", tag))));
      }
      holds = register(Metric.HOLD, site.tags());
      waiting = register(Metric.WAITING, site.tags());
      held = fromZero(register(Metric.HELD, site.tags()));
      busy = fromZero(register(Metric.BUSY, site.tags()));
      unavailable = fromZero(register(Metric.UNAVAILABLE, site.tags()));
      renewalFailures(site.template()).accept(0);
    }
  }

  private static LongConsumer fromZero(LongConsumer series) {
    series.accept(0);
    return series;
  }

  private static final class Timing implements Probe {
    private final Series series;

    /** When the wait began and, once that is over, when the hold did. */
    private volatile long since = System.nanoTime();

    Timing(Series series) {
      this.series = series;
      series.waiting.accept(1);
    }

    @Override
    public void granted() {
      endWait(Outcome.GRANTED);
      series.held.accept(1);
    }

    @Override
    public void busy() {
      endWait(Outcome.BUSY);
      series.busy.accept(1);
    }

    @Override
    public void unavailable() {
      endWait(Outcome.UNAVAILABLE);
      series.unavailable.accept(1);
    }

    @Override
    public void abandoned() {
      endWait(Outcome.ABANDONED);
    }

    @Override
    public void lost(LockLost.Reason reason) {
      released();
      requireNonNull(series.lost.get(reason)).accept(1);
    }

    @Override
    public void released() {
      series.held.accept(-1);
      series.holds.accept(System.nanoTime() - since);
    }

    private void endWait(Outcome outcome) {
      long now = System.nanoTime();
      series.waiting.accept(-1);
      requireNonNull(series.waits.get(outcome)).accept(now - since);
      since = now;
    }
  }
}
