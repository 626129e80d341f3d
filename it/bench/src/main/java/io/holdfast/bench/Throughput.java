package io.holdfast.bench;

import static io.holdfast.bench.Contender.BARE;
import static io.holdfast.bench.Contender.HOLDFAST;
import static io.holdfast.bench.Contender.REDISSON;
import static io.holdfast.bench.Contender.SPRING;
import static io.holdfast.bench.Report.figure;

import io.holdfast.bench.Client.Mutex;
import io.holdfast.bench.Report.Table;
import io.holdfast.bench.Round.Sample;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** Runs workloads for the contenders in turn, and reports how they compare. */
final class Throughput {
  private static final Duration SLICE = Duration.ofMillis(500);

  /** One library's threads in a row. */
  private record Team(String title, List<Mutex> mutexes, Score score) {}

  private final Options options;
  private final Servers servers;
  private final Report report;
  private final Optional<ClassLoader> baseline;

  Throughput(Options options, Servers servers, Report report) {
    baseline = options.baseline().map(BaselineLocks::load);
    this.options = options;
    this.servers = servers;
    this.report = report;
  }

  void run(Workload workload) throws Exception {
    List<Client> clients = new ArrayList<>();
    try {
      Address address = servers.address(workload.network());
      List<Team> teams = new ArrayList<>();
      Map<Contender, Score> scores = new EnumMap<>(Contender.class);
      for (Contender contender : options.among(workload.contenders())) {
        Team team =
            team(
                workload,
                contender.title,
                () -> contender.connect(address, workload.threads()),
                clients);
        teams.add(team);
        scores.put(contender, team.score());
      }
      if (baseline.isPresent()) {
        teams.add(
            team(
                workload,
                "Earlier build",
                () -> new BaselineLocks(baseline.get(), address),
                clients));
      }
      measure(workload, teams);
      reportSpeed(workload, scores);
      if (baseline.isPresent() && scores.containsKey(HOLDFAST)) {
        Spread ours = scores.get(HOLDFAST).pairsPerSecond();
        Spread earlier = teams.get(teams.size() - 1).score().pairsPerSecond();
        report.add(
            Table.BASELINE,
            workload.name(),
            ours,
            earlier,
            figure(ours.median() / earlier.median()));
      }
      if (workload.contended()) {
        reportWaits(workload, scores);
      }
    } finally {
      clients.forEach(Client::close);
    }
  }

  /** Runs until the JIT compiler has been nine tenths idle for two slices, or time is up. */
  static Duration warmUp(Options options, Workload workload, List<Mutex> team) throws Exception {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    Duration spent = Duration.ZERO;
    for (int calm = 0; calm < 2 && spent.compareTo(options.warmUp()) < 0; ) {
      long before = jit.getTotalCompilationTime();
      Round.run(workload, team, SLICE);
      calm = jit.getTotalCompilationTime() - before < SLICE.toMillis() / 10 ? calm + 1 : 0;
      spent = spent.plus(SLICE);
    }
    return spent;
  }

  private Team team(Workload workload, String title, Callable<Client> connect, List<Client> clients)
      throws Exception {
    List<Mutex> mutexes = new ArrayList<>();
    for (int m = 0; m < workload.managers(); m++) {
      Client client = connect.call();
      clients.add(client);
      for (int t = 0; t < workload.threads(); t++) {
        String name = workload.name() + (workload.oneName() ? "" : ":" + mutexes.size());
        mutexes.add(client.mutex(workload.kind(), name));
      }
    }
    System.out.println(
        "  " + title + " warmed up for " + warmUp(options, workload, mutexes).toMillis() + " ms");
    return new Team(title, mutexes, new Score(mutexes.size()));
  }

  private void measure(Workload workload, List<Team> teams) throws Exception {
    List<Team> order = new ArrayList<>(teams);
    for (int round = 1; round <= options.rounds(); round++) {
      Map<String, String> progress = new TreeMap<>();
      for (Team team : order) {
        double cpuBefore = servers.cpuSeconds(workload.network());
        Sample sample = Round.run(workload, team.mutexes(), options.roundLength());
        team.score().add(sample, servers.cpuSeconds(workload.network()) - cpuBefore);
        progress.put(team.title(), figure(sample.perSecond()));
      }
      System.out.println("  round " + round + ", pairs a second: " + progress);
      Collections.rotate(order, 1);
    }
  }

  private void reportSpeed(Workload workload, Map<Contender, Score> scores) {
    Function<Contender, Object> rate =
        c -> scores.containsKey(c) ? scores.get(c).pairsPerSecond() : "";
    Function<Contender, Object> cpu =
        c -> scores.containsKey(c) ? figure(scores.get(c).redisMicrosPerPair()) : "";
    report.add(
        Table.THROUGHPUT,
        workload.name(),
        rate.apply(HOLDFAST),
        rate.apply(REDISSON),
        compare(workload, scores, REDISSON),
        cpu.apply(HOLDFAST),
        cpu.apply(REDISSON));
    if (scores.containsKey(SPRING) || scores.containsKey(BARE)) {
      report.add(
          Table.OTHERS,
          workload.name(),
          rate.apply(SPRING),
          compare(workload, scores, SPRING),
          rate.apply(BARE));
      report.add(Table.OTHERS_CPU, workload.name(), cpu.apply(SPRING), cpu.apply(BARE));
    }
    scores.forEach((c, score) -> report.chart().add(workload.name(), c, score.pairsPerSecond()));
  }

  /** Holdfast's throughput as a multiple of the peer's, checked against the target if any. */
  private String compare(Workload workload, Map<Contender, Score> scores, Contender peer) {
    if (!scores.containsKey(HOLDFAST) || !scores.containsKey(peer)) {
      return "";
    }
    double ours = scores.get(HOLDFAST).pairsPerSecond().median();
    // Rounded down, so that a near miss is not shown as the target's own figure.
    double ratio = Math.floor(100 * ours / scores.get(peer).pairsPerSecond().median()) / 100;
    Double target = workload.targets().get(peer);
    if (target != null) {
      report.target(
          "%s: %s × %s".formatted(workload.name(), figure(target), peer.title),
          figure(ratio) + " ×",
          ratio >= target);
    }
    return figure(ratio) + (ratio < 1 ? " **slower**" : "");
  }

  private void reportWaits(Workload workload, Map<Contender, Score> scores) {
    scores.forEach(
        (contender, score) -> {
          String waits =
              String.join(
                  " / ",
                  figure(score.waitMillis(50)),
                  figure(score.waitMillis(99)),
                  figure(score.waitMillis(100)));
          report.set(Table.WAITS, workload.name(), contender.title, waits);
          report.set(Table.SHARES, workload.name(), contender.title, figure(score.leastShare()));
        });
    Score ours = scores.get(HOLDFAST);
    if (ours == null || workload.network() != Workload.Network.DIRECT) {
      return;
    }
    report.target(
        workload.name() + ": every thread gets half the mean share",
        figure(ours.leastShare()),
        ours.leastShare() >= 0.5);
    if (scores.containsKey(REDISSON)) {
      double worst = ours.waitMillis(100);
      double theirs = scores.get(REDISSON).waitMillis(100);
      report.target(
          workload.name() + ": worst wait no longer than Redisson's",
          "%s ms against %s ms".formatted(figure(worst), figure(theirs)),
          worst <= theirs);
    }
  }
}
