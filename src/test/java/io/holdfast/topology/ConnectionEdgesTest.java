package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.managerWith;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;

/** Rarer states of logins, clocks, clusters and certificates. */
@LockTests
class ConnectionEdgesTest {
  /** Jedis calls cleanUp after a provider has thrown, which must not shift the blame to Redis. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProviderThatThrowsLeavesOpenConnectionsAlone(boolean withHooks, Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    AtomicBoolean down = new AtomicBoolean();
    Supplier<RedisCredentials> plain =
        () -> {
          if (down.get()) {
            throw new IllegalStateException("The vault is down");
          }
          return new DefaultRedisCredentials(null, (char[]) null);
        };
    RedisCredentialsProvider hooked = plain::get;
    var config =
        DefaultJedisClientConfig.builder().credentialsProvider(withHooks ? hooked : plain).build();
    rig.allowOutageWarnings();
    try (LockManager manager =
        managerWith(rig, config, "url=" + relay.url(), "wakeups=poll", "lease=3s")) {
      assertWorks(rig.lock(manager));
      eventually().until(() -> relay.connections() == 1);
      AtomicInteger pings = new AtomicInteger();
      relay.watch(request -> pings.addAndGet(request.contains("PING") ? 1 : 0));
      down.set(true);

      try (LockHandle hold = rig.lock(manager).acquire(LONG)) {
        throughout(ofSeconds(4), () -> assertThat(hold.isValid()).isTrue());
      }

      assertThat(pings).as("checks of a connection that never failed").hasValue(0);
    }
  }

  @Test
  @ResourceLock(Resources.GLOBAL)
  void theThreadForQueriesEndsWhenItsConnectionIsDropped(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.relayHere("wakeups=poll");
    rig.allowOutageWarnings();
    assertWorks(rig.lock());
    rig.here().list("", 10);
    relay.answerNext(Relay.SCRIPT, "-READONLY You can't write against a read only replica.");

    assertWorks(rig.lock());

    eventually()
        .atMost(ofSeconds(3))
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .doesNotContain("holdfast-redis-queries"));
  }

  @Test
  void withoutTimeALockThatHasNoTtlCanBeListed(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    LockManager manager = withoutTime(rig, server);
    try (LockHandle hold = rig.lock(manager).acquire(LONG)) {
      server.call(redis -> redis.persist(rig.prefix() + rig.name()));

      assertThat(manager.list("", 10)).hasSize(1);
      assertThat(hold.isValid()).isTrue();
    }
  }

  @Test
  void withoutTimeALockThatHasNoTtlIsRenewed(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure("lease=2s");
    try (LockHandle hold = rig.lock(withoutTime(rig, server)).acquire(LONG)) {
      server.call(redis -> redis.persist(rig.prefix() + rig.name()));

      throughout(ofSeconds(3), () -> assertThat(hold.isValid()).isTrue());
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
  void aChainThatRepeatsItsCaIsNotBlamedOnTheKey(@TempDir Path directory, Rig rig)
      throws Exception {
    Identity ca = Identity.generate(directory, "ca", "-keyalg EC -ext bc:c");
    Identity client = Identity.generate(directory, "client").signedBy(ca, "-validity 9");
    Path chain =
        Files.writeString(
            directory.resolve("chain"),
            Files.readString(client.certificate()) + Files.readString(ca.certificate()));
    rig.configure("url=rediss://localhost:" + rig.closeLater(Port.reserve()).number());

    try {
      rig.newManager("tls.certificate=" + chain, "tls.key=" + client.key());
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasMessageStartingWith("holdfast.tls.certificate");
    }
  }

  @Test
  void theKeyOfAnotherCertificateFailsAtTheStart(@TempDir Path directory, Rig rig)
      throws Exception {
    Identity one = Identity.generate(directory, "one");
    Identity other = Identity.generate(directory, "other");
    rig.configure("url=rediss://localhost:" + rig.closeLater(Port.reserve()).number());

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> rig.newManager("tls.certificate=" + one.certificate(), "tls.key=" + other.key()))
        .withMessageContaining("holdfast.tls.key");
  }

  /** Docker Compose gives services such names. */
  @Test
  void aHostNameWithAnUnderscoreIsNotBlamedOnTheTrustStore(@TempDir Path directory, Rig rig)
      throws Exception {
    Identity redis = Identity.generate(directory, "redis");
    TlsTest.start(rig, rig.closeLater(Port.reserve()), redis, redis, false);
    rig.configure("tls.trust-store=" + redis.certificate(), "tls.host-name=my_redis");

    LockUnavailableException refusal = assertRefused(rig.lock()).actual();

    assertThat(refusal).hasMessageNotContaining("trust-store");
  }

  private static LockManager withoutTime(Rig rig, RedisServer server) {
    server.call(redis -> redis.aclSetUser("app", "on", ">pw", "~*", "&*", "+@all", "-time"));
    return rig.newManager("url=" + Checks.url(server, "app", "pw"));
  }
}
