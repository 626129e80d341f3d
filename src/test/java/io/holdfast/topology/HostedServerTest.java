package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertWorks;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** What hosted services and proxies do, whoever runs them. */
@LockTests
class HostedServerTest {
  @Test
  void aServerThatClosesIdleConnectionsCausesNoWarningAndFailsNoCall(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure("lease=3s", "timeout=2s", "wakeups=poll");
    try (LockHandle hold = rig.lock().acquire(LONG)) {
      for (int round = 0; round < 3; round++) {
        throughout(ofMillis(1_100), () -> assertThat(hold.isValid()).isTrue());
        closeConnections(server);
      }
      assertThat(rig.lock().isLocked()).isTrue();
      assertThat(rig.here().list("", 5)).hasSize(1);
      closeConnections(server);
      assertThat(rig.here().list("", 5)).hasSize(1);
      closeConnections(server);
    }
    closeConnections(server);
    assertWorks(rig.lock());

    // A warning would come after one and a half timeouts.
    throughout(ofSeconds(5), () -> assertThat(rig.warnings()).isEmpty());
  }

  @Test
  void aRenewalThatFailsAgainIsStillWarnedOf(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure("lease=6s");
    try (LockHandle hold = rig.lock().acquire(LONG)) {
      server.call(redis -> redis.aclSetUser("default", "-pexpire"));

      assertThat(rig.awaitWarning("could not be renewed")).contains("PEXPIRE");

      server.call(redis -> redis.aclSetUser("default", "+pexpire"));
      assertThat(hold.isValid()).isTrue();
    }
  }

  @Test
  void aProxyThatClosesOnScanAndInfoLeavesTheLocksConnectionAlone(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(rig.servers().get(0).getPort()));
    for (int i = 0; i < 100; i++) {
      relay.cutAtNextReply(request -> List.of("SCAN", "INFO").contains(request.get(0)));
    }
    AtomicInteger firstUses = new AtomicInteger();
    relay.watch(request -> firstUses.addAndGet(request.get(0).equals("EVAL") ? 1 : 0));
    LockManager manager = rig.newManager("url=" + relay.url(), "wakeups=poll");
    assertWorks(rig.lock(manager));
    int scripts = firstUses.get();

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(() -> manager.list("", 5))
        .withMessageContaining("SCAN");

    assertWorks(rig.lock(manager));
    assertThat(firstUses).as("scripts sent in full, as on a new connection").hasValue(scripts);
    assertThat(rig.warnings()).isEmpty();
  }

  @Test
  void aListingThatHangsHoldsUpNoLock(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.relayHere("timeout=1m");
    var scan = relay.holdNextReply(request -> request.get(0).equals("SCAN"));
    var listing = rig.call(() -> rig.here().list("", 5));
    scan.awaitSprung();

    assertWorks(rig.lock());

    scan.deliver();
    assertThat(listing.get()).isEmpty();
  }

  @Test
  void aProxyThatClosesOnPubSubIsWarnedOfOnce(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    for (int i = 0; i < 100; i++) {
      relay.cutAtNextReply(request -> request.get(0).equals("PUBLISH"));
    }

    assertWorks(rig.lock(rig.newManager("url=" + relay.url())));

    assertThat(rig.awaitWarning("Waiters will poll")).contains("closing the connection");
    assertThat(rig.warnings()).hasSize(1);
  }

  /** The seed is on another host than the nodes, so its name is no stand-in for theirs. */
  @Test
  void aClusterThatGivesQuestionMarksForHostsIsFollowed(Rig rig) throws Exception {
    RedisCluster cluster =
        rig.closeLater(
            RedisCluster.start(
                2, false, ofSeconds(15), "--cluster-preferred-endpoint-type", "hostname"));
    Relay seed =
        rig.closeLater(Relay.at(2, rig.closeLater(Port.reserve()), cluster.nodes().get(0)));
    rig.configure("topology=cluster", "url=" + seed.url());
    int slot = RedisCluster.slot(rig.prefix() + rig.name());

    try (LockHandle hold = rig.lock().acquire(LONG)) {
      RedisServer owner = cluster.owner(slot);
      RedisServer other = cluster.nodes().get(1 - cluster.nodes().indexOf(owner));
      RedisCluster.Move move = cluster.beginMove(slot, other);
      move.moveKeys(move.remainingKeys().toArray(byte[][]::new));
      assertThat(rig.lock().isLocked()).as("after ASK").isTrue();
      move.finish();
      assertThat(rig.lock().isLocked()).as("after MOVED").isTrue();
      assertThat(hold.isValid()).isTrue();
    }
  }

  /** As Redis's {@code timeout} does, without the wait. */
  private static void closeConnections(RedisServer server) {
    server.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
  }
}
