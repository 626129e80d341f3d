package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.it.cli.Diagnosis.Finding;
import io.holdfast.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The doctor on a Redis that denies or lacks commands, as hosted ones do. */
class DoctorRightsTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  private final Cli cli = Cli.at("redis://app:a-secret@" + redis.address());

  @ParameterizedTest
  @CsvSource({
    "-@scripting -@hash, commands, problem, scripts",
    "-evalsha, commands, problem, EVALSHA",
    "-hset -del -hkeys, commands, problem, 'DEL, HSET, HKEYS'",
    "-time -pexpiretime, commands, problem, TIME",
    "resetkeys ~other:*, commands, problem, holdfast.prefix",
    "-scan, commands, warning, SCAN",
    "-ping, commands, warning, PING",
    "resetchannels, wakeups, warning, channels",
    "-@pubsub resetchannels, wakeups, warning, PUBLISH",
    "-info -config, eviction, unknown, policy"
  })
  void aMissingRightIsNamedAndItsRemedyWorks(
      String rules, String check, String level, String named) {
    allowAllBut(rules);

    Finding finding = Diagnosis.of(cli, level.equals("problem") ? 1 : 0).one(check, level);

    assertThat(finding.message()).contains(named);
    assertThat(finding.toString()).doesNotContain("secret");
    assertThat(redis.<List<String>>call(admin -> List.copyOf(admin.keys("*doctor*")))).isEmpty();
    finding.mend(redis);
    Diagnosis mended = Diagnosis.of(cli, 0);
    mended.one(check, "ok");
    mended.one("lock", "ok");
  }

  @Test
  void theManualsSmallestUserHasAllThatIsNeeded() throws Exception {
    String start = "ACL SETUSER holdfast on >secret ";
    String line =
        Files.readAllLines(Path.of("../../docs/redis.md")).stream()
            .filter(text -> text.startsWith(start))
            .findFirst()
            .orElseThrow();
    allowAllBut("-@all resetkeys " + line.substring(start.length()));

    Diagnosis diagnosis = Diagnosis.of(cli, 0);

    List.of("lock", "commands", "wakeups").forEach(check -> diagnosis.one(check, "ok"));
  }

  @Test
  void timeIsNotNeededWhereExpiryTimesGiveTheClock() {
    allowAllBut("-time");

    Diagnosis.of(cli, 0).one("commands", "ok");
  }

  @Test
  void waitIsNeededOnlyForReplicaAcknowledgements() {
    allowAllBut("-wait");
    try (RedisServer ignored = redis.startReplica()) {
      Diagnosis.of(cli, 0).one("commands", "ok");

      Diagnosis.of(cli, 1, "replica-acks=1").one("commands", "problem").mend(redis);

      Diagnosis.of(cli, 0, "replica-acks=1").one("lock", "ok");
    }
  }

  @Test
  void aPrefixStaysPlainTextInTheRemedy() {
    allowAllBut("resetkeys");

    assertThat(Diagnosis.of(cli, 1, "prefix=a*[b] c:").one("commands", "problem").commands())
        .containsExactly("ACL SETUSER app \"~a\\\\*\\\\[b\\\\]?c:*\"");
  }

  @Test
  void whatIsHiddenIsUnknownEvenIfItIsBad() {
    redis.restartWith(
        "--maxmemory-policy",
        "allkeys-lru",
        "--rename-command",
        "INFO",
        "",
        "--rename-command",
        "CONFIG",
        "");

    Diagnosis diagnosis = Diagnosis.of(Cli.at(redis.url()), 0);

    diagnosis.one("lock", "ok");
    for (String check : List.of("version", "eviction", "persistence", "replicas")) {
      assertThat(diagnosis.one(check, "unknown").remedy()).startsWith("Check ");
    }
  }

  @Test
  void withoutConfigInfoStillShowsEviction() {
    redis.restartWith("--maxmemory-policy", "volatile-lru", "--appendonly", "yes");
    allowAllBut("-config");

    Diagnosis diagnosis = Diagnosis.of(cli, 1);

    diagnosis.one("eviction", "problem");
    assertThat(diagnosis.one("persistence", "unknown").remedy()).contains("appendfsync");
  }

  @ParameterizedTest
  @CsvSource({"EVAL, commands, problem", "HDEL, commands, problem", "SUBSCRIBE, wakeups, warning"})
  void aRenamedCommandGetsNoAclRemedy(String command, String check, String level) {
    redis.restartWith("--rename-command", command, "");

    Finding finding =
        Diagnosis.of(Cli.at(redis.url()), level.equals("problem") ? 1 : 0).one(check, level);

    assertThat(finding.remedy()).containsAnyOf("rename-command", "holdfast.wakeups=poll");
    assertThat(finding.commands()).isEmpty();
  }

  /** Only the lock itself can show this. */
  @Test
  void aLockThatCannotBeTakenIsAProblem() {
    allowAllBut("-info");

    assertThat(
            Diagnosis.of(cli, 1, "replica-acks=1", "timeout=1s").one("lock", "problem").message())
        .contains("could not be taken");
  }

  private void allowAllBut(String rules) {
    String all = "on >a-secret allkeys allchannels +@all " + rules;
    redis.call(admin -> admin.aclSetUser("app", all.split(" ", -1)));
  }
}
