package io.holdfast.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.holdfast.it.faults.history.Anomaly.Kind;
import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.Report;
import io.holdfast.it.faults.history.Row;
import io.holdfast.it.faults.servers.Topology;
import io.holdfast.it.faults.worker.Worker.Lock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FaultSuiteTest {
  private final Options options = Options.from(System.getProperties());

  @Test
  void everyKindOfLockKeepsItsPromisesUnderEveryFault() throws Exception {
    Map<Topology, Report> reports = FaultSuite.run(options);

    assertThat(reports).containsOnlyKeys(options.topologies());
    assertSoftly(
        softly ->
            reports.forEach(
                (topology, report) -> {
                  softly.assertThat(report.violations()).as("%s", topology).isEmpty();
                  softly
                      .assertThat(report.ways())
                      .as("%s", topology)
                      .containsKeys("plain", "read", "write", "multi", "handle", "async", "fixed");
                  softly
                      .assertThat(report.combinations())
                      .as("faults in force at once on %s", topology)
                      .anyMatch(atOnce -> atOnce >= 2);
                }));
    // A single topology has so few combinations that a seed may choose two faults for them all.
    if (reports.size() == Topology.values().length) {
      assertThat(Report.sum(List.copyOf(reports.values())).combinationsOf(3)).isPositive();
    }
  }

  @Test
  void aBrokenLockFailsTheCheck() throws Exception {
    Report report = control("broken", Lock.BROKEN, Injected.NONE, Duration.ofSeconds(3));

    assertThat(report.violations())
        .anyMatch(text -> text.startsWith("OVERLAP"))
        .anyMatch(text -> text.startsWith("TOKEN_ORDER"))
        .anyMatch(text -> text.startsWith("LOST_CHECKED"))
        .anyMatch(text -> text.startsWith("Left over: key last-holder:"))
        .anyMatch(text -> text.startsWith("Left over: thread broken-lock-timer"))
        .anyMatch(text -> text.startsWith("Left over: connections"));
  }

  @Test
  void pausedHoldersLoseUpdatesUnlessTheResourceChecksTokens() throws Exception {
    Report report =
        control("paused", Lock.HOLDFAST, CommonFaults.PAUSE_BEFORE_WRITE, Duration.ZERO);

    assertThat(report.anomalies(Kind.LOST_UNCHECKED)).isPositive();
    assertThat(report.rows().stream().mapToLong(Row::refusals).sum()).isPositive();
    assertThat(report.violations()).isEmpty();
  }

  private Report control(String name, Lock lock, String fault, Duration duration) throws Exception {
    Options control =
        new Options(
            options.seed(),
            duration,
            List.of(Topology.STANDALONE),
            options.output().resolve(name),
            Optional.empty());
    Report report = Round.run(control, Topology.STANDALONE, lock, fault::equals);
    System.out.println("### Control that must show harm: " + name + "\n\n" + report.markdown());
    return report;
  }
}
