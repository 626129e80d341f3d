package io.holdfast.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The results of a run, as Markdown tables and a chart. */
final class Report {
  static final String CHART = "benchmarks.svg";
  static final String START = "<!-- results: written by it/run bench -->";
  static final String END = "<!-- end of results -->";

  /** The tables, in the order in which they are shown. */
  enum Table {
    THROUGHPUT(
        "Lock-and-unlock pairs a second",
        "Row | Holdfast | Redisson | Spring | SET NX + DEL | × Redisson | × Spring"),
    BASELINE("Against an earlier build", "Row | Holdfast | Earlier build | Ratio"),
    TARGETS("Targets", "Target | Measured | Result"),
    WAITS("Waits and shares", "Row | Library | p50, ms | p99, ms | Worst, ms | Least share"),
    REDIS_CPU("Redis CPU per pair, µs", "Row | Holdfast | Redisson | Spring | SET NX + DEL"),
    TRIPS("Round trips", "Library | Lock and unlock | Re-entry and its unlock"),
    ANNOTATION("The cost of `@Locked`", "Call | ns, with JMH's 99.9% error"),
    FENCED(
        "The cost of `@Fenced`",
        "Database | Locks | Without, µs | With, µs | Added, µs | Statements without"
            + " | Statements with"),
    HELD(
        "Locks held at once",
        "Locks | Still held | Time to take, ms | Heap each, bytes | Threads | Connections"
            + " | Redis CPU to keep, ms a second"),
    WAITERS(
        "Fair waiters on one name",
        "Waiters | Time to queue and serve, ms | Heap, KB | Redis memory, KB"),
    STARTUP("From start to first lock", "Library | ms");

    private final String title;
    private final String header;

    Table(String title, String header) {
      this.title = title;
      this.header = header;
    }
  }

  private final List<String> notes = new ArrayList<>();
  private final Map<Table, List<String>> tables = new EnumMap<>(Table.class);
  private final Chart chart = new Chart();

  /** Adds a sentence about the conditions of the run. */
  void note(String sentence) {
    notes.add(sentence);
  }

  void add(Table table, Object... cells) {
    tables
        .computeIfAbsent(table, t -> new ArrayList<>())
        .add(Arrays.stream(cells).map(String::valueOf).collect(Collectors.joining(" | ")));
  }

  void target(String target, String measured, boolean met) {
    add(Table.TARGETS, target, measured, met ? "met" : "**missed**");
  }

  /** The target that ten times the load costs about ten times as much: 15 times at most. */
  void linear(String load, String cost, double small, double large) {
    double ratio = large / small;
    target(
        "Ten times the %s: at most 15 × the %s".formatted(load, cost),
        figure(ratio) + " ×",
        ratio > 0 && ratio <= 15);
  }

  Chart chart() {
    return chart;
  }

  String markdown() {
    StringBuilder text = new StringBuilder(String.join("\n", notes)).append('\n');
    if (!chart.isEmpty()) {
      text.append("\n![Lock-and-unlock pairs a second, as in the next table](" + CHART + ")\n");
    }
    tables.forEach(
        (table, rows) -> {
          int columns = table.header.split("\\|", -1).length;
          text.append("\n### ").append(table.title).append("\n\n");
          text.append("| ").append(table.header).append(" |\n");
          text.append("|---").append("|--:".repeat(columns - 1)).append("|\n");
          rows.forEach(row -> text.append("| ").append(row).append(" |\n"));
        });
    return text.toString();
  }

  /** Writes a page that has only the results, and the chart beside it. */
  void write(Path page) throws IOException {
    Files.writeString(page, markdown());
    Files.writeString(page.resolveSibling(CHART), chart.svg());
  }

  /** Replaces the results on a page, leaving the text around them, and the chart beside it. */
  void publish(Path page) throws IOException {
    String old = Files.readString(page);
    int start = old.indexOf(START);
    int end = old.indexOf(END);
    if (start < 0 || end < start) {
      throw new IOException(page + " needs the lines " + START + " and " + END);
    }
    Files.writeString(
        page, old.substring(0, start) + START + "\n\n" + markdown() + "\n" + old.substring(end));
    Files.writeString(page.resolveSibling(CHART), chart.svg());
  }

  /** A measurement to three significant digits, which is more than most of them deserve. */
  static String figure(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }
}
