package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertWorks;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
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
import redis.clients.jedis.Jedis;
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

  /** A new node has no slots, so CLUSTER SLOTS does not list it. */
  @Test
  void aHoldSurvivesAMoveToANewNodeThatHasNoHostName(Rig rig) throws Exception {
    String[] byName = {"--cluster-preferred-endpoint-type", "hostname"};
    RedisCluster cluster = rig.closeLater(RedisCluster.start(2, false, ofSeconds(15), byName));
    RedisServer added =
        rig.closeLater(RedisServer.start("--cluster-enabled", "yes", byName[0], byName[1]));
    String id = added.call(Jedis::clusterMyId);
    for (RedisServer node : cluster.nodes()) {
      added.call(redis -> redis.clusterMeet(Port.HOST, node.port()));
    }
    for (RedisServer node : cluster.nodes()) {
      eventually().until(() -> node.call(Jedis::clusterNodes).contains(id));
    }
    eventually().until(() -> added.call(Jedis::clusterInfo).contains("cluster_state:ok"));
    rig.configure("topology=cluster", "url=" + cluster.url(), "lease=3s");

    try (LockHandle hold = rig.lock().acquire(LONG)) {
      RedisCluster.Move move =
          cluster.beginMove(RedisCluster.slot(rig.prefix() + rig.name()), added);
      move.moveKeys(move.remainingKeys().toArray(byte[][]::new));

      throughout(ofSeconds(4), () -> assertThat(hold.isValid()).isTrue());
    }
  }

  @Test
  void theThreadForQueriesEndsWhenItsConnectionIsDropped(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.relayHere("wakeups=poll");
    rig.allowOutageWarnings();
    assertWorks(rig.lock());
    rig.here().list("", 10);
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    relay.answerNext(Relay.SCRIPT, "-READONLY You can't write against a read only replica.");

    assertWorks(rig.lock());

    eventually()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getThreadGroup() == group)
                    .extracting(Thread::getName)
                    .doesNotContain("holdfast-redis-queries"));
  }

  @Test
  void aLoginThatHasExpiredAtAReleaseIsNotTakenForADenial(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.relayHere("wakeups=poll");
    LockHandle hold = rig.lock().acquire(LONG);
    relay.answerNext(Relay.SCRIPT, "-NOAUTH Log in again");

    // Unlike a real server, the relay has let the release run, so the retry finds the hold gone.
    assertLost(hold::close, Reason.REMOVED);

    rig.awaitWarning("was lost: REMOVED");
    throughout(ofMillis(300), () -> assertThat(rig.warnings()).hasSize(1));
  }

  /** As Redis's {@code timeout} does, without the wait. */
  private static void closeConnections(RedisServer server) {
    server.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
  }
}
