package io.holdfast.internal.config;

import static io.holdfast.internal.config.Inputs.SECRET;
import static io.holdfast.internal.config.Inputs.refusal;
import static io.holdfast.internal.config.Inputs.settings;
import static io.holdfast.internal.config.Inputs.warnings;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {

  @Test
  void onlyTheUrlIsRequired() {
    Settings settings = settings();

    assertThat(settings.node()).matches("[\\w.-]+:" + ProcessHandle.current().pid());
    assertThat(settings)
        .isEqualTo(
            new Settings(
                /* name= */ "",
                List.of(new Endpoint("cache", 6379, false, 0, null, null)),
                /* memory= */ null,
                Topology.STANDALONE,
                /* sentinel= */ null,
                Tls.NONE,
                "holdfast:",
                /* lease= */ ofSeconds(30),
                /* waitTime= */ ofSeconds(10),
                /* timeout= */ ofSeconds(2),
                /* maxHold= */ null,
                /* shedAfter= */ ofSeconds(10),
                /* mixedCounts= */ false,
                Deadlocks.LOG,
                /* replicaAcks= */ 0,
                /* poll= */ false,
                /* shutdownGrace= */ ofSeconds(10),
                /* releaseAll= */ false,
                /* watchdogExecutor= */ null,
                /* fenceDataSource= */ null,
                settings.node(),
                /* readiness= */ false,
                /* redissonInterop= */ false,
                /* redissonTokens= */ false));
  }

  @Test
  void readsEveryKeyAsPeopleTypeItAndPrintsNoSecret(@TempDir Path dir) throws IOException {
    Path trust = Files.createFile(dir.resolve("trust.p12"));
    Path key = Files.createFile(dir.resolve("key.p12"));

    Settings settings =
        settings(
            "url=rediss://s1/2",
            "topology= Sentinel ",
            "username=app ",
            "password=" + SECRET + "a\r\n",
            "sentinel.master=Main ",
            "sentinel.username=watcher",
            "sentinel.password=" + SECRET + "b",
            "tls.trust-store=" + trust,
            "tls.trust-store-password=" + SECRET + "c",
            "tls.key-store= " + key,
            "tls.key-store-password=" + SECRET + "d",
            "prefix=Shop: ",
            "lease=1 S",
            "wait=FOREVER",
            "timeout=pt3s",
            "max-hold=4s",
            "outage.shed-after= 6 S",
            "semaphore.mixed-counts= True",
            "deadlocks=Refuse ",
            "replica-acks= 2",
            "wakeups=POLL\n",
            "shutdown.grace=5s",
            "shutdown.release-all=TRUE",
            "watchdog.executor=java:app/Renewal ",
            "fence.datasource= java:app/Orders",
            "node=\"pay 2\"",
            "health.readiness=yes",
            "redisson.interop=On",
            "redisson.tokens=1");

    assertThat(settings)
        .isEqualTo(
            new Settings(
                /* name= */ "",
                List.of(new Endpoint("s1", 26379, true, 2, "app", SECRET + "a")),
                /* memory= */ null,
                Topology.SENTINEL,
                new Sentinel("Main", "watcher", SECRET + "b"),
                new Tls(trust, SECRET + "c", key, SECRET + "d", null, null, null),
                "Shop:",
                /* lease= */ ofSeconds(1),
                /* waitTime= */ Durations.FOREVER,
                /* timeout= */ ofSeconds(3),
                /* maxHold= */ ofSeconds(4),
                /* shedAfter= */ ofSeconds(6),
                /* mixedCounts= */ true,
                Deadlocks.REFUSE,
                /* replicaAcks= */ 2,
                /* poll= */ true,
                /* shutdownGrace= */ ofSeconds(5),
                /* releaseAll= */ true,
                "java:app/Renewal",
                "java:app/Orders",
                "pay 2",
                /* readiness= */ true,
                /* redissonInterop= */ true,
                /* redissonTokens= */ true));
    assertThat(settings.toString()).doesNotContain(SECRET);
  }

  @Test
  void anEmptyValueIsNotSet() {
    assertThat(settings("lease=", "prefix= ", "password=", "topology=\"\"")).isEqualTo(settings());
  }

  @Test
  void thePrefixIsNoneWhenAskedForAndByDefaultWithInterop() {
    assertThat(settings("prefix=NONE").prefix()).isEmpty();
    assertThat(settings("redisson.interop=true").prefix()).isEmpty();
  }

  @Test
  void aPasswordKeepsItsSpacesAndQuotes() {
    assertThat(settings("password=\"a b\" ").endpoints().get(0).password()).isEqualTo("\"a b\" ");
  }

  @Test
  void aPasswordSettingReplacesTheUrlsWithAWarning() {
    String[] lines = {"url=redis://app:old@cache", "password=" + SECRET};

    assertThat(settings(lines).endpoints())
        .containsExactly(new Endpoint("cache", 6379, false, 0, "app", SECRET));
    assertThat(warnings(() -> settings(lines)))
        .singleElement()
        .asString()
        .startsWith("holdfast.password replaces");
  }

  @Test
  void aTestProfileNeedNotUnsetWhatOnlyRedisUses() {
    Settings settings = settings("url=memory:", "password=x", "tls.trust-store=/run/absent.p12");

    assertThat(settings.memory()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url=                                             | url: is required
          topology=clustr & url=redis://a,b                | topology: 'clustr' is not one of
          topology=redis://:hunter2@cache                  | topology: the value is not one of
          lease=30                                         | lease: '30' is ambiguous
          lease=99ms                                       | lease: '99ms' is too short
          lease=25h                                        | lease: '25h' is too long
          lease=forever                                    | lease: 'forever' is too long
          wait=-1s                                         | wait: '-1s' is negative
          timeout=0                                        | timeout: '0' is too short
          max-hold=0                                       | max-hold: '0' is too short
          shutdown.grace=soon                              | shutdown.grace: 'soon' is not a duration
          replica-acks=-1                                  | replica-acks: '-1' is not a whole number
          replica-acks=99999999999                         | replica-acks: '99999999999' is not a whole
          wakeups=push                                     | wakeups: 'push' is not one of pubsub, poll
          health.readiness=ture                            | health.readiness: 'ture' is not one of true
          prefix=a\tb                                      | prefix: has a control character
          username=app                                     | password: is needed with a user name
          topology=sentinel                                | sentinel.master: is required
          sentinel.master=m                                | sentinel.master: needs holdfast.topology
          topology=sentinel & sentinel.master=m & sentinel.username=u | sentinel.username: needs
          url=rediss://a & tls.key-store=absent.p12        | tls.key-store: 'absent.p12' is not the path
          url=rediss://a & tls.key-store-password=hunter2  | tls.key-store-password: needs
          tls.trust-store=pom.xml                          | tls.trust-store: is set, but
          url=memory: & topology=cluster                   | topology: does not apply
          topology=cluster & url=redis://a/1               | url: names a database
          topology=cluster & url=redis://a,rediss://b      | url: mixes redis:// and rediss://
          topology=cluster & url=redis://:hunter2@a,redis://:x@b | url: mixes passwords
          topology=redlock & url=redis://a,b               | url: needs at least 3 servers
          topology=redlock & url=redis://a,b,redis://:hunter2@A/1 | url: lists redis://A:6379/1 twice
          topology=redlock & url=redis://localhost,b,127.0.0.1 | url: lists redis://127.0.0.1:6379 twice
          topology=redlock & url=redis://a,b,c & replica-acks=1 | replica-acks: does not apply
          topology=redlock & url=redis://a,b,c & redisson.interop=true | redisson.interop: cannot
          redisson.tokens=true                             | redisson.tokens: needs
          """)
  void oneMistakeGivesOneProblemUnderItsKey(String lines, String problem) {
    assertThat(refusal(lines.split(" & ", -1))).startsWith("holdfast." + problem).hasLineCount(1);
  }

  @Test
  void reportsAllProblemsAtOnce() {
    assertThat(refusal("url=cache", "lease=5", "wakeups=a\nb").lines())
        .map(line -> line.substring(0, line.indexOf(':')))
        .containsExactly("holdfast.url", "holdfast.lease", "holdfast.wakeups");
  }

  @Test
  void refusesOverlongValuesWithoutRepeatingThem() {
    assertThat(refusal("url=redis://" + "a@".repeat(1_000_000)))
        .isEqualTo("holdfast.url: is longer than 16384 characters");
    assertThat(refusal("node=" + "é".repeat(129)))
        .isEqualTo("holdfast.node: is longer than 256 bytes");
  }

  @Test
  void createNamesTheMissingUrl() {
    assertThat(refusal(() -> LockManager.create((String) null))).startsWith("holdfast.url: is req");
    assertThat(refusal(() -> LockManager.create(Map.of()))).startsWith("holdfast.url: is req");
  }

  @Test
  void warnsOfUnknownKeysButNotOfForeignOnes() {
    Map<String, String> map =
        Inputs.map("maxHold=1m", "pasword=" + SECRET, "{0}\nx=1", "managers.other.url=x");
    map.put("quarkus.http.port", "8080");
    map.put("holdfast.Orders/place/Locked/waitTime", "2s");
    map.put("HOLDFAST_LEASE", "5s");
    map.put("holdfsat.wait", "5s");
    map.put("holdfast.tls.hostname", "cache");

    assertThat(warnings(() -> Settings.from(map)))
        .containsExactlyInAnyOrder(
            "Ignoring the unknown setting 'holdfast.maxHold'; did you mean holdfast.max-hold?",
            "Ignoring the unknown setting 'HOLDFAST_LEASE'; did you mean holdfast.lease?",
            "Ignoring the unknown setting 'holdfast.pasword'; did you mean holdfast.password?",
            "Ignoring the unknown setting 'holdfsat.wait'; did you mean holdfast.wait?",
            "Ignoring the unknown setting 'holdfast.tls.hostname'; did you mean holdfast.tls.host-name?",
            "Ignoring the unknown setting 'holdfast.{0}" + "\\" + "u000ax'");
  }
}
