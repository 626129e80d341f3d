package io.holdfast.bench;

import static io.holdfast.bench.Contender.HOLDFAST;
import static io.holdfast.bench.Contender.REDISSON;
import static io.holdfast.bench.Report.figure;

import io.holdfast.bench.Client.Kind;
import io.holdfast.bench.Client.Mutex;
import io.holdfast.bench.Report.Table;
import io.holdfast.bench.Schedule.Worker;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * Measures waits at a rate of arrivals well below saturation.
 *
 * <p>In each round, every contender plays the same seeded {@link Schedule}. A holder sleeps for a
 * millisecond, so that about one request in ten finds its name taken. Rounds are twice the usual
 * length, to give the 99th percentile more samples. A wait includes the time that the operating
 * system takes to wake the thread when its request is due.
 */
final class SteadyRate {
  static final List<Contender> CONTENDERS = List.of(HOLDFAST, REDISSON);

  private static final int PER_SECOND = 250;
  private static final int MANAGERS = 4;
  private static final int THREADS = 8;
  private static final int NAMES = 4;
  private static final long WORK_NANOS = 1_000_000;

  /** One library's threads, and what was measured of them. */
  private record Team(
      Contender contender, List<Worker> workers, Histogram waits, List<Double> redisMicros) {}

  private SteadyRate() {}

  static void run(Options options, Servers servers, Report report) throws Exception {
    List<Client> clients = new ArrayList<>();
    Map<Contender, Team> teams = new EnumMap<>(Contender.class);
    try {
      for (Contender contender : options.among(CONTENDERS)) {
        List<Worker> workers = connect(contender, servers.address(Network.DIRECT), clients);
        warmUp(options, workers);
        teams.put(contender, new Team(contender, workers, Round.histogram(), new ArrayList<>()));
      }
      measure(options, servers, teams.values());
    } finally {
      clients.forEach(Client::close);
    }
    for (Team team : teams.values()) {
      Histogram peer = teams.getOrDefault(REDISSON, team).waits();
      report.add(
          Table.STEADY,
          team.contender().title,
          waitBeside(team.waits(), peer, 50),
          waitBeside(team.waits(), peer, 99),
          waitBeside(team.waits(), peer, 100),
          figure(Spread.of(team.redisMicros()).median()));
    }
  }

  private static List<Worker> connect(Contender contender, Address address, List<Client> clients) {
    List<Worker> workers = new ArrayList<>();
    for (int manager = 0; manager < MANAGERS; manager++) {
      Client client = contender.connect(address, THREADS);
      clients.add(client);
      for (int thread = 0; thread < THREADS; thread++) {
        List<Mutex> mutexes =
            IntStream.range(0, NAMES)
                .mapToObj(i -> client.mutex(Kind.PLAIN, "steady:" + i))
                .toList();
        workers.add(new Worker(manager, mutexes));
      }
    }
    return workers;
  }

  /** At the row's own rate the JIT compiler would take minutes, so this begins at full speed. */
  private static void warmUp(Options options, List<Worker> workers) throws Exception {
    List<Mutex> oneOfEachManager =
        IntStream.range(0, MANAGERS)
            .mapToObj(m -> workers.get(m * THREADS).mutexes().get(0))
            .toList();
    Throughput.warmUp(options, Workload.named("relay"), oneOfEachManager);
    Schedule.random(0, PER_SECOND, options.roundLength(), MANAGERS, NAMES)
        .play(workers, SteadyRate::work);
  }

  private static void measure(Options options, Servers servers, Collection<Team> teams)
      throws Exception {
    List<Team> order = new ArrayList<>(teams);
    Duration length = options.roundLength().multipliedBy(2);
    for (int round = 1; round <= options.rounds(); round++) {
      Schedule schedule = Schedule.random(round, PER_SECOND, length, MANAGERS, NAMES);
      for (Team team : order) {
        double cpuBefore = servers.cpuSeconds(Network.DIRECT);
        team.waits().add(schedule.play(team.workers(), SteadyRate::work));
        double cpu = servers.cpuSeconds(Network.DIRECT) - cpuBefore;
        team.redisMicros().add(cpu * 1e6 / schedule.arrivals().size());
      }
      Collections.rotate(order, 1);
    }
  }

  private static void work() {
    Schedule.parkUntil(System.nanoTime() + WORK_NANOS);
  }

  /** A percentile in milliseconds, marked if it is longer than the peer's. */
  static String waitBeside(Histogram waits, Histogram peer, double percentile) {
    long nanos = waits.getValueAtPercentile(percentile);
    boolean slower = nanos > peer.getValueAtPercentile(percentile);
    return figure(nanos / 1e6) + (slower ? " **slower**" : "");
  }
}
