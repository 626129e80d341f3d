package io.holdfast.it.faults.history;

import io.holdfast.it.faults.history.Anomaly.Kind;
import io.holdfast.it.faults.history.Event.Injected;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What the checker made of one history.
 *
 * @param violations why the run failed; empty if it passed
 * @param ways how many holds were taken in each way
 * @param threads how many an idle manager had, over all audits
 * @param connections likewise
 */
public record Report(
    List<Row> rows,
    List<String> violations,
    Map<String, Long> ways,
    IntSummaryStatistics threads,
    IntSummaryStatistics connections) {
  private static final int SHOWN_OF_A_SORT = 3;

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

  public String markdown() {
    StringBuilder text = new StringBuilder(Row.HEADER);
    rows.stream()
        .sorted(
            Comparator.comparing((Row row) -> !row.fault().equals(Injected.NONE))
                .thenComparing(row -> !row.keepsWrites()))
        .forEach(row -> text.append(row.markdown()));
    long holds = ways.values().stream().mapToLong(Long::longValue).sum();
    text.append(String.format(Locale.ROOT, "\n%,d faults, %,d holds: %s\n", faults(), holds, ways));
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
