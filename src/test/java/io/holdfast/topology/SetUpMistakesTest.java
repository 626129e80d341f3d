package io.holdfast.topology;

import static io.holdfast.topology.Checks.assertWorks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.SentinelSet;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first message says what is probably wrong, and names the setting to change. */
@LockTests
class SetUpMistakesTest {
  private static Identity identity;
  private static SentinelSet set;
  private static RedisCluster cluster;

  @BeforeAll
  static void startServers(@TempDir Path directory) throws Exception {
    identity = Identity.generate(directory, "redis");
    set = SentinelSet.start(1, ofSeconds(60), List.of());
    cluster = RedisCluster.start();
  }

  @AfterAll
  static void stopServers() {
    set.close();
    cluster.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          standalone | sentinel |             | set holdfast.topology=sentinel
          standalone | sentinel | password=pw | set holdfast.topology=sentinel
          standalone | sentinel | /2          | set holdfast.topology=sentinel
          standalone | cluster  |             | set holdfast.topology=cluster
          standalone | cluster  | /2          | set holdfast.topology=cluster
          standalone | replica  |             | holdfast.url names a replica
          standalone | primary  | /99         | database at the end of holdfast.url
          sentinel   | primary  |             | list the sentinels in holdfast.url
          sentinel   | cluster  |             | change holdfast.topology
          sentinel   | sentinel | sentinel.master=x | check holdfast.sentinel.master
          sentinel   | sentinel | sentinel.password=pw | Check holdfast.sentinel.password
          cluster    | primary  |             | set holdfast.topology to standalone
          cluster    | sentinel |             | or to sentinel if it is a Sentinel
          """)
  void theWrongTopology(String topology, String actual, String more, String advice, Rig rig) {
    RedisServer server =
        switch (actual) {
          case "sentinel" -> set.sentinels().get(0);
          case "primary" -> set.primary();
          case "replica" -> set.replica();
          default -> notTheOwner(rig);
        };
    use(rig, topology, server.url());
    if (more != null) {
      rig.configure(more.startsWith("/") ? "url=" + server.url() + more : more);
    }

    assertFails(rig).withMessageContaining(advice);
  }

  @Test
  void redlockOnTheNodesOfACluster(Rig rig) {
    use(rig, "redlock", cluster.url());
    // The one node that has the slot grants it, and the release may come after the test.
    rig.configure("prefix=redlock:");

    assertFails(rig).withMessageContaining("set holdfast.topology=cluster");
  }

  @Test
  void aSentinelsPasswordIsASettingOfItsOwn(Rig rig) {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "sesame"));
    use(rig, "sentinel", server.url());
    rig.configure("password=sesame");

    assertFails(rig).withMessageContainingAll("holdfast.sentinel.password", "is not a Sentinel");
  }

  @Test
  void aPasswordWithoutItsUser(Rig rig) {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "other"));
    server.call(redis -> redis.aclSetUser("app", "on", ">sesame", "~*", "&*", "+@all"));
    rig.configure("url=" + server.url(), "password=sesame");

    assertFails(rig).withMessageContainingAll("missing user name", "holdfast.username");
  }

  @ParameterizedTest
  @ValueSource(strings = {"standalone", "sentinel", "cluster"})
  void noTlsOnATlsPort(String topology, Rig rig) {
    RedisServer server = rig.closeLater(RedisServer.start(identity.tlsOnly()));
    use(rig, topology, "redis://" + server.address());

    assertFails(rig).withMessageContaining("start holdfast.url with rediss://");
  }

  /** Hosted endpoints wait for the rest of a TLS handshake. */
  @Test
  void noTlsOnATlsPortThatStaysSilent(Rig rig) {
    Relay relay = rig.closeLater(Relay.to(set.primary()));
    relay.blackHole();
    use(rig, "standalone", relay.url());

    assertFails(rig).withMessageContaining("start holdfast.url with rediss://");
  }

  @ParameterizedTest
  @ValueSource(strings = {"standalone", "sentinel", "cluster"})
  void tlsOnAPlainPort(String topology, Rig rig) {
    use(rig, topology, "rediss://" + set.primary().address());

    assertFails(rig).withMessageContaining("start holdfast.url with redis://");
  }

  @Test
  void aPortOnWhichNothingListens(Rig rig) {
    use(rig, "standalone", "redis://" + Port.HOST + ":" + rig.closeLater(Port.reserve()).number());

    assertFails(rig).withMessageContaining("Check the host and port in holdfast.url");
  }

  @Test
  void thePortOfAWebServer(Rig rig) {
    byte[] answer = "HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8);
    Relay relay =
        rig.closeLater(Relay.to(set.primary().port(), c -> c.getOutputStream().write(answer)));
    use(rig, "standalone", relay.url());

    assertFails(rig).withMessageContaining("check that it is Redis's port");
  }

  @Test
  void anAnnouncedAddressThatCannotBeReached(Rig rig) {
    SentinelSet own = rig.closeLater(SentinelSet.start(1, ofSeconds(60), List.of()));
    own.primary().kill();
    use(rig, "sentinel", own.url());

    assertFails(rig).withMessageContainingAll("a sentinel gave this address", "HostAndPortMapper");
  }

  @Test
  void anOutageOfAServerThatHasWorkedIsNotBlamedOnTheSettings(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisServer.start());
    DistributedLock lock = rig.lock(rig.newManager("url=" + server.url(), "timeout=1s"));
    assertWorks(lock);
    server.kill();

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(() -> lock.acquire(ofMillis(200)))
        .withMessageContaining("Cannot connect")
        .withMessageNotContaining("holdfast.url");
  }

  private static RedisServer notTheOwner(Rig rig) {
    RedisServer owner = cluster.owner(RedisCluster.slot(rig.prefix() + rig.name()));
    return cluster.nodes().stream().filter(node -> node != owner).findFirst().orElseThrow();
  }

  private static void use(Rig rig, String topology, String url) {
    rig.configure("topology=" + topology, "url=" + url, "timeout=2s");
    if (topology.equals("sentinel")) {
      rig.configure("sentinel.master=" + SentinelSet.MASTER);
    }
  }

  private static ThrowableAssertAlternative<LockUnavailableException> assertFails(Rig rig) {
    rig.allowWarnings("has stopped answering", "Waiters will poll");
    return assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.lock()::tryLock);
  }
}
