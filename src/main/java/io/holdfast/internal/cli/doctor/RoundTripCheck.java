package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.ROUND_TRIP;

import io.holdfast.internal.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Times {@code PING}. The fastest of a few counts, since this JVM has only just started. */
final class RoundTripCheck {
  private static final int PINGS = 5;
  private static final long SLOW_MILLIS = 20;

  /**
   * Renewal needs a lease of four round trips at the very least. This leaves room for a bad day.
   */
  private static final int TRIPS_PER_LEASE = 20;

  private static final int TRIPS_PER_TIMEOUT = 5;

  private RoundTripCheck() {}

  static Finding run(Primary server) {
    long fastest = Long.MAX_VALUE;
    for (int i = 0; i < PINGS; i++) {
      long start = System.nanoTime();
      Reply pong = server.ask("PING");
      if (pong.failed() && !pong.isDenied()) {
        return ROUND_TRIP.unknown("PING failed: " + pong.error(), "Run doctor again");
      }
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return judge(server.settings, Duration.ofNanos(fastest));
  }

  private static Finding judge(Settings settings, Duration trip) {
    String time = String.format(Locale.ROOT, "%.1f ms", trip.toNanos() / 1e6);
    List<String> longer = new ArrayList<>();
    if (trip.multipliedBy(TRIPS_PER_LEASE).compareTo(settings.lease()) > 0) {
      longer.add(settings.key("lease") + "=" + seconds(trip, TRIPS_PER_LEASE));
    }
    if (trip.multipliedBy(TRIPS_PER_TIMEOUT).compareTo(settings.timeout()) > 0) {
      longer.add(settings.key("timeout") + "=" + seconds(trip, TRIPS_PER_TIMEOUT));
    }
    if (!longer.isEmpty()) {
      return ROUND_TRIP.warning(
          time + " from here leaves so little margin that a slow moment fails calls or loses holds",
          "If the application is as far away, set at least " + String.join(" and ", longer));
    }
    return trip.toMillis() < SLOW_MILLIS
        ? ROUND_TRIP.ok(time + " from here")
        : ROUND_TRIP.warning(
            time + " from here. Each lock and each unlock takes that long, and so does a hand-off",
            "Run the application in Redis's region. If it is there, SLOWLOG GET shows what keeps"
                + " Redis busy");
  }

  /** With as much again to spare, so that the next measurement passes too. */
  private static String seconds(Duration trip, int times) {
    return (trip.multipliedBy(2L * times).toSeconds() + 1) + "s";
  }
}
