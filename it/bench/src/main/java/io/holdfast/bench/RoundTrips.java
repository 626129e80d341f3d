package io.holdfast.bench;

import static io.holdfast.bench.Report.figure;

import io.holdfast.bench.Client.Kind;
import io.holdfast.bench.Client.Mutex;
import io.holdfast.bench.Workload.Network;
import java.util.List;

/**
 * Counts how often Redis reads from a socket for one uncontended lock and unlock, and for a
 * re-entry and its unlock. Each is the mean of 1,000.
 */
final class RoundTrips {
  private static final int PAIRS = 1_000;

  private RoundTrips() {}

  static void run(Options options, Servers servers, Report report) {
    for (Contender contender : options.among(List.of(Contender.values()))) {
      try (Client client = contender.connect(servers.address(Network.DIRECT), 1)) {
        Mutex mutex = client.mutex(Kind.PLAIN, "trips");
        tripsPerPair(mutex, servers); // Opens connections and loads scripts.
        double first = tripsPerPair(mutex, servers);
        report.set(Report.Table.LIBRARIES, contender.title, "Trips a pair", figure(first));
        if (contender == Contender.BARE) {
          continue;
        }
        mutex.lock().run();
        double again = tripsPerPair(mutex, servers);
        mutex.unlock().run();
        report.set(Report.Table.LIBRARIES, contender.title, "Trips a re-entry", figure(again));
        if (contender == Contender.HOLDFAST) {
          report.target("Lock and unlock take two round trips", figure(first), first <= 2);
          report.target("Re-entry takes none", figure(again), again == 0);
        }
      }
    }
  }

  /** To one decimal place, which hides the odd keep-alive and the counting itself. */
  private static double tripsPerPair(Mutex mutex, Servers servers) {
    double before = servers.statistic("total_reads_processed");
    for (int i = 0; i < PAIRS; i++) {
      mutex.lock().run();
      mutex.unlock().run();
    }
    return Math.round((servers.statistic("total_reads_processed") - before) * 10 / PAIRS) / 10.0;
  }
}
