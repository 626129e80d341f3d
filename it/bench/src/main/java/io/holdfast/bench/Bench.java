package io.holdfast.bench;

import static io.holdfast.bench.Report.figure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The benchmark's command. It fails if a lock does; a missed target is only reported. */
public final class Bench {
  /** A part of the benchmark that can be run alone. */
  private record Row(String name, List<Contender> contenders, Measurement measurement) {}

  private interface Measurement {
    void run(Bench bench) throws Exception;
  }

  private final Options options;
  private final Servers servers;
  private final Report report;
  private final Throughput throughput;

  private Bench(Options options, Servers servers, Report report) {
    this.options = options;
    this.servers = servers;
    this.report = report;
    this.throughput = new Throughput(options, servers, report);
  }

  private static List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (Workload workload : Workload.all()) {
      rows.add(new Row(workload.name(), workload.contenders(), b -> b.throughput.run(workload)));
    }
    List<Contender> all = List.of(Contender.values());
    List<Contender> ours = List.of(Contender.HOLDFAST);
    rows.add(
        new Row(
            "steady", SteadyRate.CONTENDERS, b -> SteadyRate.run(b.options, b.servers, b.report)));
    rows.add(new Row("trips", all, b -> RoundTrips.run(b.options, b.servers, b.report)));
    rows.add(new Row("annotation", ours, b -> AnnotationCost.run(b.report)));
    rows.add(new Row("fenced", ours, b -> FencingCost.run(b.options, b.servers, b.report)));
    rows.add(new Row("held", ours, b -> HeldLocks.run(b.servers, b.report)));
    rows.add(new Row("waiters", ours, b -> FairWaiters.run(b.options, b.servers, b.report)));
    rows.add(new Row("readers", ours, b -> ExpiredReaders.run(b.options, b.servers, b.report)));
    rows.add(new Row("idle", ours, b -> IdleWaiters.run(b.options, b.servers, b.report)));
    rows.add(new Row("members", ours, b -> MultiLockSize.run(b.options, b.servers, b.report)));
    rows.add(new Row("startup", all, b -> FirstLock.run(b.options, b.servers, b.report)));
    return rows;
  }

  static List<String> rowNames() {
    return rows().stream().map(Row::name).toList();
  }

  public static void main(String[] arguments) {
    int status;
    try {
      status = command(List.of(arguments));
    } catch (Exception e) {
      System.getLogger("bench").log(System.Logger.Level.ERROR, "The benchmark failed", e);
      status = 1;
    }
    System.exit(status); // After a failure, a peer's threads may still be running.
  }

  private static int command(List<String> arguments) throws Exception {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(Options.usage(rowNames()));
      return 0;
    }
    Options options;
    try {
      options = Options.parse(arguments, rowNames());
    } catch (IllegalArgumentException e) {
      System.err.print(e.getMessage() + "\n\n" + Options.usage(rowNames()));
      return 2;
    }
    Report report = run(options);
    System.out.print("\n" + report.markdown());
    Path home = Path.of(System.getProperty("bench.home", "."));
    Path page = home.resolve("target/results.md");
    report.write(page);
    if (options.publish()) {
      page = home.resolve("../../docs/benchmarks.md").normalize();
      report.publish(page);
    }
    System.out.println("\nWritten to " + page + ", with " + Report.CHART + " beside it.");
    return 0;
  }

  static Report run(Options options) throws Exception {
    Report report = new Report();
    try (Servers servers = new Servers()) {
      Bench bench = new Bench(options, servers, report);
      bench.noteConditions();
      List<Row> chosen = rows().stream().filter(r -> options.rows().contains(r.name())).toList();
      long began = System.nanoTime();
      for (int i = 0; i < chosen.size(); i++) {
        Row row = chosen.get(i);
        long seconds = (System.nanoTime() - began) / 1_000_000_000;
        System.out.printf("[%d/%d, %d s] %s%n", i + 1, chosen.size(), seconds, row.name());
        if (options.among(row.contenders()).isEmpty()) {
          System.out.println("  none of the chosen contenders takes part");
        } else {
          row.measurement().run(bench);
        }
      }
    }
    return report;
  }

  private void noteConditions() throws IOException {
    report.note(
        "Measured on %d cores of %s, %s, Java %s and Redis %s."
            .formatted(
                Runtime.getRuntime().availableProcessors(),
                processor(),
                System.getProperty("os.name"),
                System.getProperty("java.version"),
                servers.version()));
    report.note(
        "Medians of %d rounds of %s s, with the lowest and highest in brackets."
            .formatted(options.rounds(), figure(options.roundLength().toMillis() / 1e3)));
    if (options.rows().stream().anyMatch(row -> row.startsWith("delay-"))) {
      report.note(
          "A `PING` took %s ms directly and %s ms in the delay rows."
              .formatted(
                  figure(servers.pingMillis(Workload.Network.DIRECT)),
                  figure(servers.pingMillis(Workload.Network.DELAYED))));
    }
  }

  private static String processor() throws IOException {
    Path linux = Path.of("/proc/cpuinfo");
    try (Stream<String> lines = Files.exists(linux) ? Files.lines(linux) : Stream.empty()) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(System.getProperty("os.arch"));
    }
  }
}
