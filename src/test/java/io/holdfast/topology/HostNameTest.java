package io.holdfast.topology;

import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.NamedClient.NAME;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A URL whose host name has several addresses, or changes them. */
@LockTests
class HostNameTest {
  private static final Duration LEASE = ofSeconds(3);
  private static final Duration FOLLOWS_WITHIN = ofSeconds(10).plus(SLACK);

  @TempDir Path directory;

  @Test
  void aManagerThatOnlyRenewsFollowsTheNameAndLosesItsHold(Rig rig) {
    List<Relay> relays = twoServers(rig);
    NamedClient client = client(rig, List.of(relays.get(0)));
    assertThat(client.ask("hold")).isEqualTo("held");
    eventually().until(() -> relays.get(0).connections() == 3);

    client.resolveTo(relays.get(1));

    eventually().atMost(FOLLOWS_WITHIN).until(() -> relays.get(0).connections() == 0);
    eventually().until(() -> client.ask("valid").equals("false"));
    assertThat(client.ask("release")).contains("REMOVED");
    eventually().until(() -> relays.get(1).subscribers() == 1);
  }

  @Test
  void anIdleManagerFollowsTheName(Rig rig) {
    List<Relay> relays = twoServers(rig);
    NamedClient client = client(rig, List.of(relays.get(0)), "wakeups=poll");
    assertThat(client.ask("locked")).isEqualTo("false");

    client.resolveTo(relays.get(1));

    eventually().atMost(FOLLOWS_WITHIN).until(() -> relays.get(0).connections() == 0);
    assertThat(client.ask("hold")).isEqualTo("held");
    assertThat(relays.get(0).connections()).isZero();
  }

  @Test
  void aNewConnectionGoesWhereTheOthersAre(Rig rig) throws Exception {
    List<Relay> relays = twoServers(rig);
    NamedClient client = client(rig, relays);
    assertThat(client.ask("locked")).isEqualTo("false");
    eventually().until(() -> relays.get(0).subscribers() == 1);

    client.resolveTo(relays.get(1), relays.get(0));

    assertKeepsAHold(client);
    assertThat(relays.get(1).connectionsAccepted()).isZero();
  }

  @Test
  void changingAddressesOfOneStoreCostNoHoldNoCallAndFewConnections(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Port port = rig.closeLater(Port.reserve());
    List<Relay> relays =
        IntStream.range(2, 7).mapToObj(n -> rig.closeLater(Relay.at(n, port, server))).toList();
    // Slow enough that a call is nearly always in flight.
    relays.forEach(relay -> relay.delay(Duration.ofMillis(100)));
    NamedClient client = client(rig, List.of(relays.get(0)), "lease=6s");
    assertThat(client.ask("hold")).isEqualTo("held");
    AtomicInteger turn = new AtomicInteger();

    eventually()
        .until(
            () -> {
              client.resolveTo(relays.get(1 + turn.incrementAndGet() % 4));
              assertThat(client.ask("locked")).isEqualTo("true");
              return relays.get(0).connections() == 0;
            });

    throughout(ofSeconds(3), () -> assertThat(client.ask("locked")).isEqualTo("true"));
    assertThat(client.ask("release")).isEqualTo("released");
    assertThat(relays.stream().mapToInt(Relay::connectionsAccepted).sum()).isLessThan(10);
  }

  @Test
  void aDeadServerIsLeftAtOnce(Rig rig) {
    List<Relay> relays = twoServers(rig);
    NamedClient client = client(rig, List.of(relays.get(0)));
    assertThat(client.ask("locked")).isEqualTo("false");

    client.resolveTo(relays.get(1));
    relays.get(0).refuse();

    client.ask("locked"); // This one may find the broken connection.
    assertThat(client.ask("locked")).isEqualTo("false");
  }

  @Test
  void addressesThatRefuseOrStaySilentArePassedOver(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Port port = rig.closeLater(Port.reserve());
    List<Relay> relays =
        IntStream.range(2, 5).mapToObj(n -> rig.closeLater(Relay.at(n, port, server))).toList();
    relays.get(0).refuse();
    relays.get(1).blackHole();

    assertKeepsAHold(client(rig, relays, "timeout=2s"));
  }

  @Test
  void aReplicaAmongTheAddressesIsPassedOver(Rig rig) {
    RedisServer primary = rig.ownServer();
    RedisServer replica = rig.closeLater(primary.startReplica());
    Port port = rig.closeLater(Port.reserve());
    Relay first = rig.closeLater(Relay.at(2, port, replica));
    NamedClient client = client(rig, List.of(first, rig.closeLater(Relay.at(3, port, primary))));

    assertThat(client.ask("hold")).isEqualTo("held");

    assertThat(client.ask("release")).isEqualTo("released");
    eventually().until(() -> first.connections() == 0);
  }

  @Test
  void anAddressThatIsNotReadyToServeIsPassedOver(Rig rig) {
    RedisServer stale = rig.closeLater(RedisServer.start("--replica-serve-stale-data", "no"));
    Port nobody = rig.closeLater(Port.reserve());
    stale.call(redis -> redis.replicaof(Port.HOST, nobody.number()));
    Port port = rig.closeLater(Port.reserve());
    Relay first = rig.closeLater(Relay.at(2, port, stale));
    Relay second = rig.closeLater(Relay.at(3, port, rig.ownServer()));
    NamedClient client = client(rig, List.of(first, second));

    assertThat(client.ask("hold")).isEqualTo("held");

    assertThat(client.ask("release")).isEqualTo("released");
  }

  @Test
  void whileLookUpsFailTheLastAddressIsKept(Rig rig) throws Exception {
    Relay relay = twoServers(rig).get(0);
    NamedClient client = client(rig, List.of(relay));
    assertThat(client.ask("locked")).isEqualTo("false");

    client.resolveTo();

    assertKeepsAHold(client);
    assertThat(relay.connectionsAccepted()).as("with the eviction check's").isEqualTo(4);
  }

  @Test
  void aNameThatIsUnknownAtFirstIsLookedUpAgain(Rig rig) {
    Relay relay = twoServers(rig).get(0);
    NamedClient client = new NamedClient(rig, directory, relay.port(), List.of(), "prefix=named:");
    assertThat(client.ask("locked")).contains(NAME, "unknown host");

    client.resolveTo(relay);

    assertThat(client.ask("hold")).isEqualTo("held");
  }

  @Test
  void failuresGiveTheAddressBesideTheName(Rig rig) {
    Relay relay = twoServers(rig).get(0);
    String both = "%s:%d (%s:%2$d)".formatted(NAME, relay.port(), relay.host());
    NamedClient client = client(rig, List.of(relay), "timeout=2s", "wakeups=poll");
    eventually().until(() -> client.ask("locked").equals("false"));

    relay.blackHole();
    assertThat(client.ask("locked")).as("silent").contains("No answer from " + both);
    assertThat(client.ask("locked")).as("silent on connecting").contains("No answer from " + both);

    relay.heal();
    eventually().until(() -> client.ask("locked").equals("false"));
    relay.cutAtNextReply(Relay.SCRIPT);
    relay.cutAtNextReply(Relay.SCRIPT);
    assertThat(client.ask("locked")).contains(both + " broke");

    relay.refuse();
    assertThat(client.ask("locked")).contains("Cannot connect to " + both);
  }

  private NamedClient client(Rig rig, List<Relay> relays, String... changes) {
    rig.configure("lease=" + LEASE, "prefix=named:");
    return new NamedClient(rig, directory, relays.get(0).port(), relays, changes);
  }

  private static List<Relay> twoServers(Rig rig) {
    Port port = rig.closeLater(Port.reserve());
    return List.of(
        rig.closeLater(Relay.at(2, port, rig.ownServer())),
        rig.closeLater(Relay.at(3, port, rig.ownServer())));
  }

  private static void assertKeepsAHold(NamedClient client) throws InterruptedException {
    assertThat(client.ask("hold")).isEqualTo("held");
    throughout(LEASE.plusMillis(200), () -> assertThat(client.ask("valid")).isEqualTo("true"));
    assertThat(client.ask("release")).isEqualTo("released");
  }
}
