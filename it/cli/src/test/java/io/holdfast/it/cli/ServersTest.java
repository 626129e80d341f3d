package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import io.holdfast.testing.Identity;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.SentinelSet;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on each kind of server, and on one that fails them. */
class ServersTest {
  @Test
  void aPassword() {
    try (RedisServer redis = RedisServer.start("--requirepass", "right-secret")) {
      assertCommandsWork(Map.of("holdfast.url", redis.url(), "holdfast.password", "right-secret"));

      assertThat(Cli.at(redis.url()).run("list", "--json").failure(3)).contains("NOAUTH");
      String wrong = "redis://:wrong-secret@" + redis.address();
      assertThat(Cli.plain().run("list", "--url", wrong).failure(3))
          .contains("WRONGPASS")
          .doesNotContain("wrong-secret")
          .hasLineCount(1);
    }
  }

  @Test
  void theLoginInALaterUrlWinsOverAVariable() {
    try (RedisServer redis = RedisServer.start("--requirepass", "right-secret")) {
      Cli cli = Cli.plain().variable("HOLDFAST_PASSWORD", "stale");

      Result result = cli.run("list", "--url", "redis://:right-secret@" + redis.address());

      assertThat(result.ok().out()).doesNotContain("right-secret");
    }
  }

  @Test
  void anAclUserWithOnlyTheDocumentedRights() {
    String rules =
        "on >secret resetchannels ~holdfast:* &holdfast:client:* +eval +evalsha +time +get +set +del"
            + " +exists +pexpire +pttl +hget +hmget +hset +hdel +hkeys +subscribe +publish +ping +scan";
    try (RedisServer redis = RedisServer.start("--requirepass", "admin")) {
      redis.call(admin -> admin.aclSetUser("app", rules.split(" ")));
      String url = "redis://app:secret@" + redis.address();
      assertCommandsWork(Map.of("holdfast.url", url));

      redis.call(admin -> admin.aclSetUser("app", "-scan"));
      assertThat(Cli.at(url).run("list").failure(3)).contains("NOPERM", "scan");
    }
  }

  @Test
  void tls(@TempDir Path directory) throws Exception {
    Identity identity = Identity.generate(directory, "redis");
    try (RedisServer redis = RedisServer.start(identity.tlsOnly())) {
      assertCommandsWork(
          Map.of(
              "holdfast.url", redis.url(),
              "holdfast.tls.host-name", "localhost",
              "holdfast.tls.trust-store", identity.certificate().toString(),
              "holdfast.tls.key-store", identity.keyStore().toString(),
              "holdfast.tls.key-store-password", Identity.PASSWORD));

      assertThat(Cli.at(redis.url()).run("list").failure(3)).contains("certificate");
      String wrongPassword =
          Cli.at(redis.url())
              .variable("HOLDFAST_TLS_KEY_STORE", identity.keyStore().toString())
              .run("list", "--set", "tls.key-store-password=wrong-secret")
              .failure(2);
      assertThat(wrongPassword).contains("key-store").doesNotContain("wrong-secret");
    }
  }

  @Test
  void sentinel() {
    try (SentinelSet set = SentinelSet.start()) {
      assertCommandsWork(set.settings());
      assertDeadlockIsShown(set.settings());
    }
  }

  @Test
  void cluster() {
    try (RedisCluster cluster = RedisCluster.start()) {
      assertCommandsWork(cluster.settings());
      assertDeadlockIsShown(cluster.settings());
    }
  }

  @Test
  void redlockAlsoWithAServerDown() {
    try (RedisServer one = RedisServer.start();
        RedisServer two = RedisServer.start();
        RedisServer three = RedisServer.start()) {
      String url = String.join(",", one.url(), two.url(), three.url());
      Map<String, String> settings = Map.of("holdfast.url", url, "holdfast.topology", "redlock");
      assertDeadlockIsShown(settings);
      three.stop();
      assertCommandsWork(settings);

      two.stop();
      assertThat(Cli.with(settings).run("list").failure(3)).contains(two.address().toString());
    }
  }

  @Test
  void aServerThatIsDownOrSilent() {
    try (RedisServer redis = RedisServer.start()) {
      Cli cli = Cli.at(redis.url());
      redis.freeze();
      assertThat(cli.run("show", "a", "--set=timeout=300ms").failure(3)).contains("No answer");

      redis.kill();
      assertThat(cli.run("unlock", "a", "--yes").failure(3)).contains(redis.url()).hasLineCount(1);
      assertThat(cli.run("deadlocks", "--json").failure(3)).contains(redis.url()).hasLineCount(1);
    }
  }

  @Test
  void theLibrarysOwnWarningsAreNotPrinted() {
    try (RedisServer redis = RedisServer.start("--maxmemory-policy", "allkeys-lru")) {
      assertThat(Cli.at(redis.url()).run("list").ok().out()).hasLineCount(1);
    }
  }

  private static void assertDeadlockIsShown(Map<String, String> settings) {
    try (Nodes nodes = new Nodes(settings)) {
      DeadlocksTest.deadlock(nodes, Cli.with(settings));
    }
  }

  private static void assertCommandsWork(Map<String, String> settings) {
    Cli cli = Cli.with(settings);
    try (Nodes nodes = new Nodes(settings)) {
      LockManager web = nodes.node("web-1");
      // A Cluster has each of these on another primary.
      for (String name : new String[] {"{a}", "{b}", "{c}"}) {
        web.getLock(name).lock();
      }

      assertThat(cli.run("list", "{", "--json").ok().names()).containsExactly("{a}", "{b}", "{c}");
      assertThat(cli.run("show", "{b}").ok().out()).contains("web-1");
      cli.run("unlock", "{b}", "--yes").ok();
      assertThat(web.list("{", 3)).extracting(LockInfo::name).containsExactly("{a}", "{c}");
    }
  }
}
