package io.holdfast.it.faults.history;

import io.holdfast.it.faults.history.Anomaly.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The totals for one kind of fault on one topology. */
public final class Row {
  static final String HEADER =
      """
      | Fault | Keeps writes | Times | Holds | Overlaps | Tokens out of order \
      | Lost, no token check | Lost, token check | Refused by token | Usable again, median / worst |
      |---|---|--:|--:|--:|--:|--:|--:|--:|--:|
      """;

  private final String fault;
  private final boolean keepsWrites;
  private final Map<Kind, Long> anomalies = new EnumMap<>(Kind.class);
  private final List<Duration> recoveries = new ArrayList<>();
  private long holds;
  private long refusals;

  Row(String fault, boolean keepsWrites) {
    this.fault = fault;
    this.keepsWrites = keepsWrites;
  }

  public String fault() {
    return fault;
  }

  public boolean keepsWrites() {
    return keepsWrites;
  }

  /** For each time the fault was injected, how long the slowest lock took to be granted again. */
  public List<Duration> recoveries() {
    return recoveries.stream().sorted().toList();
  }

  public long anomalies(Kind kind) {
    return anomalies.getOrDefault(kind, 0L);
  }

  public long refusals() {
    return refusals;
  }

  void add(Row other) {
    other.anomalies.forEach((kind, count) -> anomalies.merge(kind, count, Long::sum));
    recoveries.addAll(other.recoveries);
    holds += other.holds;
    refusals += other.refusals;
  }

  void countFault(Duration recovery) {
    recoveries.add(recovery);
  }

  void countHold() {
    holds++;
  }

  void countRefusal() {
    refusals++;
  }

  void count(Kind kind) {
    anomalies.merge(kind, 1L, Long::sum);
  }

  String markdown() {
    return String.format(
        Locale.ROOT,
        "| %s | %s | %,d | %,d | %,d | %,d | %,d | %,d | %,d | %s |\n",
        fault,
        keepsWrites ? "yes" : "**no**",
        recoveries.size(),
        holds,
        anomalies(Kind.OVERLAP),
        anomalies(Kind.TOKEN_ORDER),
        anomalies(Kind.LOST_UNCHECKED),
        anomalies(Kind.LOST_CHECKED),
        refusals,
        usableAgain());
  }

  private String usableAgain() {
    List<Duration> sorted = recoveries();
    if (anomalies(Kind.STUCK) > 0) {
      return "**stuck**";
    }
    if (sorted.isEmpty()) {
      return "";
    }
    return String.format(
        Locale.ROOT,
        "%.1f / %.1f s",
        sorted.get(sorted.size() / 2).toMillis() / 1e3,
        sorted.get(sorted.size() - 1).toMillis() / 1e3);
  }
}
