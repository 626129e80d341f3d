package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.it.cli.Diagnosis.Finding;
import io.holdfast.testing.Identity;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The doctor on one server, and on its settings and state. */
class DoctorTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  private final Cli cli = Cli.at(redis.url());

  @Test
  void aSoundRedisIsLeftAsItWasButForOneTokenCounter() {
    redis.restartWith("--appendonly", "yes", "--appendfsync", "always");
    Map<String, String> before = redis.call(admin -> admin.configGet("*"));

    Diagnosis diagnosis = Diagnosis.of(cli, 0);
    Diagnosis.of(cli, 0, "wakeups=poll").one("lock", "ok");

    assertThat(diagnosis.findings())
        .filteredOn(finding -> !finding.check().equals("round-trip")) // A busy machine may be slow.
        .allMatch(finding -> finding.level().equals("ok") && finding.remedy().isEmpty())
        .map(Finding::check)
        .containsExactly(
            "lock", "version", "commands", "wakeups", "eviction", "persistence", "replicas");
    assertThat(keys()).singleElement().asString().matches("holdfast:.token:\\d+");
    assertThat(redis.<Map<String, String>>call(admin -> admin.configGet("*"))).isEqualTo(before);
  }

  @Test
  void itLeavesNoCounterOfRedissonsBehind() {
    Diagnosis.of(cli, 0, "redisson.interop=true", "redisson.tokens=true").one("lock", "ok");

    assertThat(keys()).noneMatch(key -> key.startsWith("redisson_lock_token"));
  }

  @Test
  void theTextHasARowForEachCheckAndARemedyForEachRisk() {
    set("maxmemory-policy", "volatile-lru");

    Result result = cli.run("doctor").expect(1);

    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .contains(redis.url(), "Remedy: ", "Problems: 1.")
        .containsPattern("(?m)^ok +lock +Taken")
        .containsPattern("(?m)^problem +eviction +With the policy volatile-lru")
        .containsPattern("(?m)^ +CONFIG SET maxmemory-policy noeviction$")
        .doesNotContain("\033");
    assertThat(result.out().lines()).allMatch(line -> line.length() <= 100);
  }

  @Test
  void evictionIsAProblem() {
    set("maxmemory-policy", "allkeys-lru");

    Diagnosis diagnosis = Diagnosis.of(cli, 1);

    assertThat(diagnosis.level()).isEqualTo("problem");
    diagnosis.one("lock", "ok");
    diagnosis.one("eviction", "problem").mend(redis);
    Diagnosis.of(cli, 0).one("eviction", "ok");
  }

  @Test
  void noAppendOnlyFileIsAWarning() {
    Diagnosis.of(cli, 0).one("persistence", "warning").mend(redis);

    Diagnosis.of(cli, 0).one("persistence", "ok");
  }

  @Test
  void aFileThatIsSyncedLaterIsAWarning() {
    redis.restartWith("--appendonly", "yes");

    Finding finding = Diagnosis.of(cli, 0).one("persistence", "warning");

    assertThat(finding.message()).contains("everysec");
    finding.mend(redis);
    Diagnosis.of(cli, 0).one("persistence", "ok");
  }

  @Test
  void aFullRedisIsAProblem() {
    set("maxmemory", "1");

    Diagnosis diagnosis = Diagnosis.of(cli, 1);

    diagnosis.one("lock", "unknown");
    diagnosis.one("writes", "problem").mend(redis);
    Diagnosis.of(cli, 0).one("lock", "ok");
  }

  @Test
  void aNearlyFullRedisIsAWarning() {
    redis.call(admin -> admin.setrange("other-data", 40_000_000, "x"));
    set("maxmemory", Long.toString(Long.parseLong(redis.info("used_memory")) * 100 / 93));

    Diagnosis.of(cli, 0).one("memory", "warning").mend(redis);

    assertThat(Diagnosis.of(cli, 0).all("memory")).isEmpty();
  }

  @Test
  void aDemandForMissingReplicasIsAProblem() {
    set("min-replicas-to-write", "1");

    Diagnosis.of(cli, 1).one("writes", "problem").mend(redis);

    Diagnosis.of(cli, 0).one("lock", "ok");
  }

  @Test
  void aSnapshotThatCannotBeSavedIsAProblem() throws Exception {
    Files.createDirectory(redis.directory().resolve("dump.rdb"));
    set("save", "3600 1");
    redis.call(Jedis::bgsave);
    await().until(() -> redis.info("rdb_last_bgsave_status").equals("err"));

    Diagnosis.of(cli, 1).one("writes", "problem").mend(redis);

    Diagnosis.of(cli, 0).one("lock", "ok");
  }

  @Test
  void aReadOnlyReplicaIsAProblemAndAWritableOneAWarning() {
    try (RedisServer replica = redis.startReplica()) {
      assertThat(Diagnosis.of(Cli.at(replica.url()), 1).one("writes", "problem").remedy())
          .contains("holdfast.url", redis.address().toString());

      replica.call(admin -> admin.configSet("replica-read-only", "no"));
      assertThat(Diagnosis.of(Cli.at(replica.url()), 0).one("replicas", "warning").message())
          .contains("This is a replica");
    }
  }

  @Test
  void replicasAreComparedWithTheAcknowledgementsAskedFor() {
    try (RedisServer ignored = redis.startReplica()) {
      assertThat(Diagnosis.of(cli, 0).one("replicas", "warning").remedy())
          .contains("holdfast.replica-acks=1");
      assertThat(Diagnosis.of(cli, 1, "replica-acks=2").one("replicas", "problem").remedy())
          .contains("holdfast.replica-acks=1");
      Diagnosis.of(cli, 0, "replica-acks=1").one("replicas", "ok");
    }
  }

  @Test
  void aRemedyNamesTheKeysOfANamedManager() {
    Result result =
        Cli.plain().run("doctor", "--manager=jobs", "--url=" + redis.url(), "--set=replica-acks=1");

    assertThat(result.expect(1).out()).contains("holdfast.managers.jobs.replica-acks=0");
  }

  @Test
  void aDistantRedisIsAWarning() {
    try (Relay relay = Relay.to(redis)) {
      relay.delay(Duration.ofMillis(15));
      Cli far = Cli.at(relay.url());

      assertThat(Diagnosis.of(far, 0, "lease=200ms").one("round-trip", "warning").remedy())
          .containsPattern("holdfast.lease=\\d+s");
      assertThat(Diagnosis.of(far, 0).one("round-trip", "warning").remedy()).contains("region");
    }
  }

  @Test
  void anOldVersionIsAProblem() {
    Diagnosis diagnosis = withInfo("redis_version:6.0.16", 1);

    assertThat(diagnosis.one("version", "problem").remedy()).contains("6.2");
  }

  @Test
  void configTellsWhatInfoLeavesOutAndTheRestIsUnknown() {
    set("maxmemory-policy", "volatile-ttl");

    Diagnosis diagnosis = withInfo("redis_version:10.0.1", 1);

    diagnosis.one("version", "ok");
    diagnosis.one("eviction", "problem");
    diagnosis.one("persistence", "warning");
    diagnosis.one("replicas", "unknown");
  }

  @Test
  void aRedisThatIsDownOrRefusesTheLoginIsUnreachable() {
    redis.restartWith("--requirepass", "right-secret");
    Result refused = cli.run("doctor", "--set=password=wrong-secret");
    assertThat(refused.failure(3)).contains("holdfast.password").doesNotContain("secret");

    redis.kill();
    assertThat(cli.run("doctor").failure(3)).contains(redis.address().toString());
  }

  @Test
  void itUsesTheLoginAndCertificatesOfTheSettings(@TempDir Path directory) throws Exception {
    Identity identity = Identity.generate(directory, "redis");
    try (RedisServer secure = RedisServer.start(identity.tlsOnly())) {
      secure.call(admin -> admin.configSet("requirepass", "a-secret"));

      Diagnosis diagnosis =
          Diagnosis.of(
              Cli.at("rediss://:a-secret@" + secure.address() + "/2"),
              0,
              "tls.host-name=localhost",
              "tls.trust-store=" + identity.certificate(),
              "tls.certificate=" + identity.certificate(),
              "tls.key=" + identity.key());

      diagnosis.one("lock", "ok");
      diagnosis.one("eviction", "ok");
      assertThat(diagnosis.toString()).doesNotContain("secret");
    }
  }

  /** A relay answers the doctor's INFO with this one field. */
  private Diagnosis withInfo(String field, int status) {
    try (Relay relay = Relay.to(redis)) {
      relay.answerNext(List.of("INFO")::equals, "+" + field);
      return Diagnosis.of(Cli.at(relay.url()), status);
    }
  }

  private void set(String parameter, String value) {
    redis.call(admin -> admin.configSet(parameter, value));
  }

  private Set<String> keys() {
    return redis.call(admin -> admin.keys("*"));
  }
}
