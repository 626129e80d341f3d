package com.example.scenarios;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Fleet;
import com.example.harness.Ticks;
import com.example.harness.Ticks.Tick;
import com.example.probes.Stage;
import io.holdfast.LockInfo;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** {@code @Leader} on two servers. */
public interface LeaderScenarios extends EditScenarios {
  @Test
  default void theServicesLeaderShipsAnOrder() throws Exception {
    String sku = fleet().newArticle(1);

    assertThat(fleet().b.post("stock/" + sku + "/orders?quantity=1").get().status()).isEqualTo(200);

    String shipped = "SELECT count(*) FROM shipments JOIN orders ON id = order_id WHERE sku = '%s'";
    Fleet.await("the shipment").until(() -> fleet().database.number(shipped.formatted(sku)) == 1);
  }

  @Test
  default void eachTermOfAnInheritedLeaderHasANewInstanceAndRequestAndItsInterceptors()
      throws Exception {
    String expected = "nobody, then the leader, under [inner:a]";
    assertThat(fleet().note("solo-a")).isEqualTo(expected);
    assertThat(fleet().note("leads-at-startup-a")).isEqualTo("false");
    fleet().forget("solo-a");
    fleet().forget("solo-destroyed-a");

    assertThat(fleet().jobLocks.getLock("solo:a").forceUnlock()).isTrue();

    assertThat(fleet().note("solo-a")).isEqualTo(expected);
    assertThat(fleet().hasNote("solo-destroyed-a")).isTrue();
  }

  @Test
  default void infoAndMetricsShowWhoLeadsAndWhoWaits() throws Exception {
    for (String node : List.of("a", "b")) {
      Ticks ticks = Ticks.ledBy(node, fleet());

      LockInfo.Holder leader = ticks.awaitLeaderAndCandidate();
      assertThat(leader.thread()).isEqualTo("holdfast-leader-ticker");
      assertThat(ticks.valid()).allMatch(tick -> tick.node().equals(leader.node()));
      long leads = node.equals("b") ? 1 : 0;
      Fleet.await("the metrics of b")
          .until(() -> gauge("held") == leads && gauge("waiting") == 1 - leads);
    }
  }

  @Test
  default void aPausedLeaderIsReplacedAndKnowsItAsItWakes() throws Exception {
    Ticks ticks = Ticks.ledBy("a", fleet());
    long paused = System.nanoTime();
    Tick successor;

    fleet().a.signal("STOP");
    try {
      successor = ticks.awaitFirst(tick -> tick.node().equals("b"));
    } finally {
      fleet().a.signal("CONT");
    }

    assertThat(ticks.awaitLeaderAndCandidate().node()).isEqualTo("b");
    Fleet.await("a's last tick").until(() -> ticks.all().stream().anyMatch(tick -> !tick.valid()));
    ticks.assertLedInTurnBy("a", "b");
    assertThat(Ticks.takeTurns(ticks.all()))
        .as("the check finds an overlap once it counts the tick that a made after its loss")
        .isFalse();
    assertWithin(Fleet.LEASE.plusSeconds(1), "a pause", successor.since(paused));
  }

  @Test
  default void nobodyLeadsThroughAnOutageAndOneNodeDoesAfterIt() throws Exception {
    Ticks ticks = Ticks.ledBy("a", fleet());
    long frozen;
    long thawed;

    fleet().redis.freeze();
    try {
      frozen = System.nanoTime();
      Fleet.await("a's last tick").until(() -> ticks.all().stream().anyMatch(t -> !t.valid()));
      Thread.sleep(2000); // The outage outlasts the lease, and the candidate's place in the queue.
      thawed = System.nanoTime();
    } finally {
      fleet().redis.thaw();
    }

    Tick successor = ticks.awaitFirst(tick -> tick.time() > thawed);
    ticks.awaitLeaderAndCandidate();
    long leaseEnd = frozen + Fleet.LEASE.toNanos();
    assertThat(ticks.valid()).noneMatch(tick -> tick.time() > leaseEnd && tick.time() < thawed);
    assertThat(Ticks.takeTurns(ticks.valid())).isTrue();
    report("the end of an outage", successor.since(thawed));
  }

  /** A start is slow, so the reservation's scenario shares this one. */
  @Test
  @Order(UNDEPLOYS)
  default void aKilledLeaderIsReplacedAndAReservationOutlivesTheKill() throws Exception {
    assertAReservationOutlives(
        () -> {
          Ticks ticks = Ticks.ledBy("a", fleet());
          long killed = System.nanoTime();

          fleet().a.signal("KILL");

          Tick successor = ticks.awaitFirst(tick -> tick.node().equals("b"));
          fleet().restartA();
          assertThat(ticks.awaitLeaderAndCandidate().node()).isEqualTo("b");
          ticks.assertLedInTurnBy("a", "b");
          assertWithin(Fleet.LEASE.plusSeconds(1), "a kill", successor.since(killed));
        });
  }

  /** Makes a node the leader, stops it in good order, and expects the other to follow at once. */
  default void assertHandsOver(String node, String how, Stage.Step stop) throws Exception {
    String other = node.equals("a") ? "b" : "a";
    fleet().forget("leads-at-shutdown-" + node);
    Ticks ticks = Ticks.ledBy(node, fleet());
    assertThat(fleet().jobLocks.getLock("solo:" + node).isLocked()).isTrue();
    long stopped = System.nanoTime();

    stop.run();

    Tick successor = ticks.awaitFirst(tick -> tick.node().equals(other));
    ticks.assertLedInTurnBy(node, other);
    assertThat(Ticks.takeTurns(ticks.all())).as("the old task had ended").isTrue();
    assertThat(fleet().note("leads-at-shutdown-" + node)).isEqualTo("false");
    report(how, successor.since(stopped));
    assertWithin(ofSeconds(1), "the last tick at " + how, ticks.gapBefore(successor));
  }

  private void assertWithin(Duration limit, String event, Duration measured) {
    report(event, measured);
    assertThat(measured).as("from %s to the successor", event).isLessThan(limit);
  }

  private void report(String event, Duration measured) {
    System.out.printf(
        "%s: the next leader ran %d ms after %s%n",
        getClass().getSimpleName(), measured.toMillis(), event);
  }

  private long gauge(String name) {
    var metric = fleet().collector.metrics().get("holdfast.lock." + name);
    return metric == null
        ? 0
        : metric.getSum().getDataPointsList().stream()
            .filter(point -> values(point).containsAll(List.of("ticker", "leader")))
            .mapToLong(NumberDataPoint::getAsInt)
            .sum();
  }

  private static List<String> values(NumberDataPoint point) {
    return point.getAttributesList().stream()
        .map(KeyValue::getValue)
        .map(value -> value.getStringValue())
        .toList();
  }
}
