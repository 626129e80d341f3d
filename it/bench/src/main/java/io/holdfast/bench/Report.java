package io.holdfast.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The results of a run, as Markdown tables and a chart. */
final class Report {
  static final String CHART = "benchmarks.svg";
  static final String START = "<!-- results: written by it/run bench -->";
  static final String END = "<!-- end of results -->";

  /** Where a table is shown. Every table is in the console's output and in results.md. */
  private enum Scope {
    MANUAL,
    RUN_ONLY
  }

  /** The tables, in the order in which they are shown. */
  enum Table {
    THROUGHPUT(
        Scope.MANUAL,
        "Lock-and-unlock pairs a second",
        "Row | Holdfast | Redisson | × Redisson | Redis µs, Holdfast | Redis µs, Redisson"),
    OTHERS(Scope.MANUAL, "Spring and bare commands", "Row | Spring | × Spring | SET NX + DEL"),
    WAITS(
        Scope.MANUAL,
        "Waits at saturation: p50 / p99 / worst, ms",
        "Row | Holdfast | Redisson | Spring"),
    STEADY(
        Scope.MANUAL,
        "Waits at a steady rate",
        "Library | p50, ms | p99, ms | Worst, ms | Redis µs"),
    GROWTH(Scope.MANUAL, "Ten times the load", "Row | Measure | Usual | Tenfold | Growth"),
    LIBRARIES(
        Scope.MANUAL,
        "Round trips and start-up",
        "Library | Trips a pair | Trips a re-entry | First lock, ms"),
    ANNOTATION(Scope.MANUAL, "The cost of `@Locked`", "Call | ns, with JMH's 99.9% error"),
    FENCED(
        Scope.MANUAL,
        "The cost of `@Fenced`",
        "Database | Locks | Without, µs | Added, µs | Added statements"),
    BASELINE(Scope.RUN_ONLY, "Against an earlier build", "Row | Holdfast | Earlier build | Ratio"),
    SHARES(Scope.RUN_ONLY, "Least share of a thread", "Row | Holdfast | Redisson | Spring"),
    OTHERS_CPU(
        Scope.RUN_ONLY,
        "Redis CPU a pair for Spring and bare commands, µs",
        "Row | Spring | SET NX + DEL"),
    FENCED_DETAIL(
        Scope.RUN_ONLY,
        "Transactions with and without `@Fenced`",
        "Database | Locks | Without, µs | With, µs | Statements without | Statements with"),
    GROWTH_DETAIL(
        Scope.RUN_ONLY, "Ten times the load, with ranges", "Row | Measure | Usual | Tenfold"),
    TARGETS(Scope.RUN_ONLY, "Targets", "Target | Measured | Result");

    private final Scope scope;
    private final String title;
    private final String header;

    Table(Scope scope, String title, String header) {
      this.scope = scope;
      this.title = title;
      this.header = header;
    }

    private List<String> columns() {
      return List.of(header.split(" \\| ", -1));
    }
  }

  private final List<String> notes = new ArrayList<>();
  private final Map<Table, List<List<String>>> tables = new EnumMap<>(Table.class);
  private final Chart chart = new Chart();

  /** Adds a sentence about the conditions of the run. */
  void note(String sentence) {
    notes.add(sentence);
  }

  void add(Table table, Object... cells) {
    lines(table).add(Arrays.stream(cells).map(String::valueOf).toList());
  }

  /** Sets one cell of the line whose first cell is {@code name}, so that rows can share a table. */
  void set(Table table, String name, String column, Object value) {
    List<String> line =
        lines(table).stream().filter(cells -> cells.get(0).equals(name)).findFirst().orElse(null);
    if (line == null) {
      line = new ArrayList<>(Collections.nCopies(table.columns().size(), ""));
      line.set(0, name);
      lines(table).add(line);
    }
    line.set(table.columns().indexOf(column), String.valueOf(value));
  }

  private List<List<String>> lines(Table table) {
    return tables.computeIfAbsent(table, t -> new ArrayList<>());
  }

  void target(String target, String measured, boolean met) {
    add(Table.TARGETS, target, measured, met ? "met" : "**missed**");
  }

  Chart chart() {
    return chart;
  }

  String markdown() {
    return markdown(table -> true);
  }

  private String markdown(Predicate<Table> shown) {
    StringBuilder text = new StringBuilder(String.join("\n", notes)).append('\n');
    if (!chart.isEmpty()) {
      text.append("\n![Lock-and-unlock pairs a second, as in the next table](" + CHART + ")\n");
    }
    tables.keySet().stream().filter(shown).forEach(table -> text.append(markdown(table)));
    return text.toString();
  }

  /** Leaves out the columns that are empty, as those of a contender that did not run are. */
  private String markdown(Table table) {
    List<List<String>> lines = tables.get(table);
    List<Integer> used =
        IntStream.range(0, table.columns().size())
            .filter(column -> lines.stream().anyMatch(cells -> !cells.get(column).isEmpty()))
            .boxed()
            .toList();
    StringBuilder text = new StringBuilder("\n### " + table.title + "\n\n");
    text.append(line(table.columns(), used));
    text.append("|---").append("|--:".repeat(used.size() - 1)).append("|\n");
    lines.forEach(cells -> text.append(line(cells, used)));
    return text.toString();
  }

  private static String line(List<String> cells, List<Integer> columns) {
    return columns.stream().map(cells::get).collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  /** Writes a page that has only the results, and the chart beside it. */
  void write(Path page) throws IOException {
    Files.writeString(page, markdown());
    Files.writeString(page.resolveSibling(CHART), chart.svg());
  }

  /** Replaces the results on the manual's page, and the chart beside it. Other text stays. */
  void publish(Path page) throws IOException {
    String old = Files.readString(page);
    int start = old.indexOf(START);
    int end = old.indexOf(END);
    if (start < 0 || end < start) {
      throw new IOException(page + " needs the lines " + START + " and " + END);
    }
    String results = markdown(table -> table.scope == Scope.MANUAL);
    Files.writeString(
        page, old.substring(0, start) + START + "\n\n" + results + "\n" + old.substring(end));
    Files.writeString(page.resolveSibling(CHART), chart.svg());
  }

  /** Exact, since a rounded count could hide a lost lock. */
  static String count(long n) {
    return String.format(Locale.ROOT, "%,d", n);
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
