package io.holdfast.it.faults.history;

import io.holdfast.it.faults.history.Anomaly.Kind;
import io.holdfast.it.faults.history.Event.Injected;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the checker made of one history.
 *
 * @param violations why the run failed; empty if it passed
 * @param ways how many holds were taken in each way
 * @param combinations for each combination of faults, the most that were in force at once
 * @param threads how many an idle manager had, over all audits
 * @param connections likewise
 */
public record Report(
    List<Row> rows,
    List<String> violations,
    Map<String, Long> ways,
    List<Integer> combinations,
    IntSummaryStatistics threads,
    IntSummaryStatistics connections) {
  private static final int SHOWN_OF_A_SORT = 3;

  /** Adds up the reports of several runs. */
  public static Report sum(List<Report> reports) {
    Map<String, Row> rows = new TreeMap<>();
    List<String> violations = new ArrayList<>();
    Map<String, Long> ways = new TreeMap<>();
    List<Integer> combinations = new ArrayList<>();
    IntSummaryStatistics threads = new IntSummaryStatistics();
    IntSummaryStatistics connections = new IntSummaryStatistics();
    for (Report report : reports) {
      for (Row row : report.rows) {
        rows.computeIfAbsent(row.fault(), name -> new Row(name, row.keepsWrites())).add(row);
      }
      violations.addAll(report.violations);
      report.ways.forEach((way, count) -> ways.merge(way, count, Long::sum));
      combinations.addAll(report.combinations);
      threads.combine(report.threads);
      connections.combine(report.connections);
    }
    return new Report(
        List.copyOf(rows.values()), violations, ways, combinations, threads, connections);
  }

  public boolean passed() {
    return violations.isEmpty();
  }

  public long anomalies(Kind kind) {
    return rows.stream().mapToLong(row -> row.anomalies(kind)).sum();
  }

  public long faults() {
    return rows.stream()
        .filter(row -> !row.fault().equals(Injected.NONE))
        .mapToLong(row -> row.recoveries().size())
        .sum();
  }

  /** In how many combinations this many faults, and no more, were in force at once. */
  public int combinationsOf(int atOnce) {
    return Collections.frequency(combinations, atOnce);
  }

  public String markdown() {
    StringBuilder text = new StringBuilder(Row.HEADER);
    rows.stream()
        .sorted(
            Comparator.comparing((Row row) -> !row.fault().equals(Injected.NONE))
                .thenComparing(row -> !row.keepsWrites()))
        .forEach(row -> text.append(row.markdown()));
    long holds = ways.values().stream().mapToLong(Long::longValue).sum();
    text.append(String.format(Locale.ROOT, "\n%,d faults, %,d holds: %s\n", faults(), holds, ways));
    if (!combinations.isEmpty()) {
      text.append(
          String.format(
              Locale.ROOT,
              "Of %,d combinations, %,d had two faults in force at once and %,d had three.\n",
              combinations.size(),
              combinationsOf(2),
              combinationsOf(3)));
    }
    if (threads.getCount() > 0) {
      text.append(
          String.format(
              Locale.ROOT,
              "An idle manager had %d to %d threads and %d to %d connections.\n",
              threads.getMin(),
              threads.getMax(),
              connections.getMin(),
              connections.getMax()));
    }
    text.append(passed() ? "Passed.\n" : "FAILED, with " + violations.size() + " violations:\n");
    Map<String, Integer> seen = new HashMap<>();
    violations.stream()
        .filter(line -> seen.merge(line.split(":", 2)[0], 1, Integer::sum) <= SHOWN_OF_A_SORT)
        .forEach(violation -> text.append("- ").append(violation).append('\n'));
    return text.toString();
  }
}
