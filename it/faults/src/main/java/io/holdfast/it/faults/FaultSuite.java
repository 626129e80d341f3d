package io.holdfast.it.faults;

import io.holdfast.it.faults.history.Checker;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.history.Report;
import io.holdfast.it.faults.servers.Topology;
import io.holdfast.it.faults.worker.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs the topologies side by side, and writes their histories and a report. */
public final class FaultSuite {
  /** New JVMs are busy compiling, and all at once they would starve each other past the timeout. */
  private static final Duration STAGGER = Duration.ofSeconds(6);

  /**
   * Runs the suite as the {@code faults.*} system properties say. Given history files, it only
   * checks those, and adds up the ones of the same name. Exits with 1 on a violation.
   */
  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    List<Report> reports = new ArrayList<>();
    Map<Path, List<Report>> byName = new LinkedHashMap<>();
    for (String argument : args) {
      Path file = Path.of(argument);
      Report report = Checker.check(History.read(file));
      byName.computeIfAbsent(file.getFileName(), name -> new ArrayList<>()).add(report);
      reports.add(report);
    }
    byName.forEach((name, runs) -> System.out.println(section(name.toString(), Report.sum(runs))));
    if (args.length == 0) {
      reports.addAll(run(Options.from(System.getProperties())).values());
    }
    System.exit(reports.stream().allMatch(Report::passed) ? 0 : 1);
  }

  static Map<Topology, Report> run(Options options)
      throws IOException, InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Report>> finished = new ArrayList<>();
    for (Topology topology : options.topologies()) {
      Thread.sleep(finished.isEmpty() ? 0 : STAGGER.toMillis());
      finished.add(
          threads.submit(() -> Round.run(options, topology, Worker.Lock.HOLDFAST, fault -> true)));
    }
    threads.shutdown();

    Map<Topology, Report> reports = new LinkedHashMap<>();
    StringBuilder text = new StringBuilder("Seed " + options.seed() + "\n\n");
    for (int i = 0; i < finished.size(); i++) {
      Topology topology = options.topologies().get(i);
      Report report = finished.get(i).get();
      reports.put(topology, report);
      text.append(section(topology.toString(), report)).append('\n');
    }
    Files.writeString(options.output().resolve("report.md"), text);
    System.out.print(text);
    return reports;
  }

  private static String section(String title, Report report) {
    return "### " + title + "\n\n" + report.markdown();
  }

  private FaultSuite() {}
}
