package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.holdfast.it.cli.Diagnosis.Finding;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.SentinelSet;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The doctor on several servers. */
class DoctorTopologyTest {

  @Test
  void everyPrimaryOfAClusterIsExaminedAndHandsALockOver() {
    try (RedisCluster cluster = RedisCluster.start()) {
      RedisServer evicting = cluster.nodes().get(2);
      evicting.call(admin -> admin.configSet("maxmemory-policy", "allkeys-lfu"));
      Cli cli = Cli.at(cluster.nodes().get(0).url()).variable("HOLDFAST_TOPOLOGY", "cluster");

      Diagnosis diagnosis = Diagnosis.of(cli, 1);

      assertThat(diagnosis.all("lock")).map(Finding::level).containsExactly("ok", "ok", "ok");
      assertThat(diagnosis.all("eviction"))
          .filteredOn(finding -> finding.level().equals("problem"))
          .map(Finding::server)
          .containsExactly(evicting.toString());
      assertThat(diagnosis.all("replicas")).allMatch(finding -> finding.level().equals("warning"));
      assertThat(cli.run("doctor").expect(1).out())
          .contains("On " + evicting + ": With the policy")
          .containsOnlyOnce("CONFIG SET appendonly yes");
      for (RedisServer node : cluster.nodes()) {
        assertThat(node.<Set<String>>call(admin -> admin.keys("*")))
            .singleElement()
            .asString()
            .contains("token:");
      }

      // A hash tag puts all locks on one node.
      Diagnosis.of(cli, 1, "prefix={shop}:").one("lock", "ok");

      evicting.kill();
      assertThat(Diagnosis.of(cli, 3).one("connection", "unreachable").server())
          .isEqualTo(evicting.toString());
    }
  }

  @Test
  void aClusterNodeTakenForAStandaloneServerIsAProblemUnlessItHasAllSlots() {
    try (RedisCluster two = RedisCluster.start(2, false, Duration.ofSeconds(15));
        RedisCluster one = RedisCluster.start(1, false, Duration.ofSeconds(15))) {
      assertThat(
              Diagnosis.of(Cli.at(two.nodes().get(0).url()), 1).one("topology", "problem").remedy())
          .contains("holdfast.topology=cluster");
      Diagnosis.of(Cli.at(one.url()), 0).one("topology", "warning");
    }
  }

  @Test
  void aClusterThatIsDownIsAProblem() {
    try (RedisCluster cluster = RedisCluster.start(1, false, Duration.ofSeconds(15))) {
      RedisServer node = cluster.nodes().get(0);
      node.call(admin -> admin.configSet("cluster-require-full-coverage", "yes"));
      node.call(admin -> admin.clusterDelSlots(0));
      await().until(() -> node.call(admin -> admin.clusterInfo()).contains("cluster_state:fail"));

      assertThat(Diagnosis.of(Cli.with(cluster.settings()), 1).one("writes", "problem").remedy())
          .contains("--cluster fix");
    }
  }

  @Test
  void withSentinelThePrimaryIsExamined() {
    try (SentinelSet set = SentinelSet.start()) {
      RedisServer primary = set.primary();
      Cli cli = Cli.with(set.settings());

      Diagnosis diagnosis = Diagnosis.of(cli, 0);

      assertThat(diagnosis.findings()).map(Finding::server).containsOnly(primary.toString());
      diagnosis.one("lock", "ok");
      assertThat(diagnosis.one("replicas", "warning").remedy()).contains("replica-acks=1");
      assertThat(cli.run("doctor", "--set=sentinel.master=other").failure(3)).contains("other");

      Cli asStandalone = Cli.at(set.sentinels().get(0).url());
      assertThat(Diagnosis.of(asStandalone, 1).one("topology", "problem").remedy())
          .contains("holdfast.topology=sentinel");

      set.replica().kill();
      await().until(() -> primary.info("connected_slaves").equals("0"));
      assertThat(Diagnosis.of(cli, 0).one("replicas", "warning").remedy())
          .contains("REPLICAOF 127.0.0.1 " + primary.port());
    }
  }

  @Test
  void everyRedlockServerIsExaminedAndAMinorityMayBeAway() {
    try (RedisServer a = RedisServer.start();
        RedisServer b = RedisServer.start();
        RedisServer c = RedisServer.start("--maxmemory-policy", "volatile-lru")) {
      Cli cli =
          Cli.at(String.join(",", List.of(a.url(), b.url(), c.url())))
              .variable("HOLDFAST_TOPOLOGY", "redlock");

      assertThat(Diagnosis.of(cli, 1).all("eviction"))
          .map(Finding::server, Finding::level)
          .containsExactlyInAnyOrder(
              tuple(a.toString(), "ok"), tuple(b.toString(), "ok"), tuple(c.toString(), "problem"));

      c.kill();
      Diagnosis minority = Diagnosis.of(cli, 0);
      assertThat(minority.one("connection", "warning").server()).isEqualTo(c.toString());
      assertThat(minority.all("lock")).map(Finding::level).containsExactly("ok", "ok");

      b.kill();
      assertThat(Diagnosis.of(cli, 3).all("connection")).hasSize(2);
    }
  }
}
