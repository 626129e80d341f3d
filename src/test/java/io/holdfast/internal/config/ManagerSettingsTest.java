package io.holdfast.internal.config;

import static io.holdfast.internal.config.ConfigSettingsTest.config;
import static io.holdfast.internal.config.Inputs.SECRET;
import static io.holdfast.internal.config.Inputs.map;
import static io.holdfast.internal.config.Inputs.refusal;
import static io.holdfast.internal.config.Inputs.warnings;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.Config;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Named managers: how they are found, what they inherit, and how their mistakes are reported. */
class ManagerSettingsTest {
  private static final String JOBS = "managers.jobs.url=redis://jobs";

  private static ManagerSettings read(String... lines) {
    return ConfigSettings.readAll(config(map(lines), Map.of()));
  }

  private static Settings named(String name, ManagerSettings all) {
    return requireNonNull(all.byName().get(name), name);
  }

  private static ManagerSettings readQuietly(Config config) {
    assertThat(warnings(() -> ConfigSettings.readAll(config))).isEmpty();
    return ConfigSettings.readAll(config);
  }

  /** Lists the names as they were given, as implementations other than SmallRye do. */
  private static Config listingAsGiven(Map<String, String> file, Map<String, String> environment) {
    Config real = config(file, environment);
    Map<String, String> all = new HashMap<>(file);
    all.putAll(environment);
    return (Config)
        Proxy.newProxyInstance(
            Config.class.getClassLoader(),
            new Class<?>[] {Config.class},
            (proxy, method, arguments) ->
                method.getName().equals("getPropertyNames")
                    ? all.keySet()
                    : method.invoke(real, arguments));
  }

  private static List<Config> inBothListings(
      Map<String, String> file, Map<String, String> environment) {
    return List.of(config(file, environment), listingAsGiven(file, environment));
  }

  @Test
  void managersAreSortedAndTheDefaultOneNeedsItsUrl() {
    assertThat(read().byName()).containsOnlyKeys("");
    assertThat(read().anyNamed()).isFalse();
    assertThat(read(JOBS, "managers.a1.url=memory:").byName().keySet())
        .containsExactly("", "a1", "jobs");
    assertThat(read("url= ", JOBS).byName()).containsOnlyKeys("jobs");
    assertThat(read("url= ", JOBS).anyNamed()).isTrue();
    assertThat(refusal(() -> read("url="))).startsWith("holdfast.url: is required");
  }

  @Test
  void whereRedisIsAndHowToLogInIsNotInherited() {
    ManagerSettings all =
        read(
            JOBS,
            "url=rediss://s1",
            "topology=sentinel",
            "username=app",
            "password=" + SECRET,
            "sentinel.master=main",
            "sentinel.username=watcher",
            "sentinel.password=" + SECRET,
            "tls.trust-store=pom.xml",
            "tls.host-name=cache",
            "replica-acks=1",
            "redisson.interop=true",
            "redisson.tokens=true");

    assertThat(named("jobs", all)).isEqualTo(named("jobs", read(JOBS)));
    assertThat(named("jobs", all).prefix()).isEqualTo("holdfast:");
  }

  @Test
  void everythingElseIsInheritedUnlessItIsSet() {
    ManagerSettings all =
        read(
            "managers.same.url=redis://cache",
            "managers.same.lease= ",
            JOBS,
            "managers.jobs.lease=7s",
            "managers.jobs.max-hold=none",
            "prefix=shop:",
            "lease=1s",
            "wait=2s",
            "timeout=3s",
            "max-hold=4s",
            "outage.shed-after=5s",
            "wakeups=poll",
            "shutdown.grace=6s",
            "shutdown.release-all=true",
            "watchdog.executor=renewal",
            "fence.datasource=orders",
            "node=pay",
            "health.readiness=true");

    assertThat(named("same", all))
        .usingRecursiveComparison()
        .ignoringFields("name")
        .isEqualTo(named("", all));
    assertThat(named("jobs", all).name()).isEqualTo("jobs");
    assertThat(named("jobs", all).lease()).isEqualTo(ofSeconds(7));
    assertThat(named("jobs", all).maxHold()).isNull();
  }

  @Test
  void derivedDefaultsFollowTheManagersOwnSettings() {
    String wait = "managers.jobs.wait=3s";
    String interop = "managers.jobs.redisson.interop=true";

    Settings derived = named("jobs", read(JOBS, wait, interop, "wait=1m"));
    Settings given = named("jobs", read(JOBS, wait, interop, "outage.shed-after=1m", "prefix=a:"));

    assertThat(derived.shedAfter()).isEqualTo(ofSeconds(3));
    assertThat(derived.prefix()).isEmpty();
    assertThat(given.shedAfter()).isEqualTo(ofMinutes(1));
    assertThat(given.prefix()).isEqualTo("a:");
  }

  @ParameterizedTest
  @ValueSource(strings = {"url=redis://cache", "url="})
  void eachProblemIsReportedOnceUnderTheKeyThatWasWritten(String url) {
    String[] lines = {
      url,
      "lease=5",
      "prefix=${ABSENT}",
      "wait=x",
      JOBS,
      "managers.jobs.wait=y",
      "managers.b.wait=1s"
    };

    assertThat(refusal(() -> read(lines)).lines())
        .map(line -> line.substring(0, line.indexOf(':')))
        .containsExactly(
            "holdfast.prefix",
            "holdfast.lease",
            "holdfast.wait",
            "holdfast.managers.b.url",
            "holdfast.managers.jobs.wait");
  }

  @Test
  void aUrlThatCannotBeExpandedDoesNotMakeItsManagerVanish() {
    assertThat(refusal(() -> read("url=${ABSENT}", "managers.jobs.url=${ABSENT}")).lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("holdfast.url: has a ${...}"),
            line -> assertThat(line).startsWith("holdfast.managers.jobs.url: has a ${...}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "url=redis://:hunter2@a,b",
        "url=redis://a/1 & topology=cluster",
        "url=redis://a,b & topology=redlock",
        "url=redis://a,b,c & topology=redlock & redisson.interop=true",
        "url=memory: & topology=cluster",
        "url=redis://a & sentinel.master=m",
        "url=redis://a & tls.host-name=a",
        "url=redis://a & redisson.tokens=true",
        "url=rediss://a & tls.key-store-password=hunter2",
        "url=rediss://a & tls.key-store=pom.xml & tls.certificate=pom.xml & tls.key=pom.xml"
      })
  void aHintNamesTheManagersOwnKeys(String mistake) {
    String[] lines = mistake.split(" & ", -1);
    String[] ofJobs = Arrays.stream(lines).map("managers.jobs."::concat).toArray(String[]::new);

    assertThat(refusal(() -> read(ofJobs)))
        .isEqualTo(refusal(lines).replace("holdfast.", "holdfast.managers.jobs."));
  }

  @Test
  void soDoesAWarning() {
    String url = "managers.jobs.url=redis://:old@a?x=1";

    assertThat(warnings(() -> read(url, "managers.jobs.password=" + SECRET)))
        .containsExactly(
            "holdfast.managers.jobs.url: ignoring the unsupported option x",
            "holdfast.managers.jobs.password replaces what holdfast.managers.jobs.url has in its place");
  }

  @Test
  void aPasswordThatNoManagerUsesIsWarnedOf() {
    assertThat(warnings(() -> read("url=", "password=" + SECRET, "lease=5s", JOBS)))
        .singleElement()
        .asString()
        .startsWith("Ignoring holdfast.password")
        .endsWith("holdfast.managers.<name>.password");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PAYMENTS", "JOBS2", "2FA", "2", "007", "SENTINEL", "SERVICE", "URL"})
  void environmentVariablesMakeAManager(String variable) {
    String start = "HOLDFAST_MANAGERS_" + variable;
    String name = Spelling.letters(variable);
    Map<String, String> environment =
        Map.of(start + "_URL", "redis://a", start + "_MAX_HOLD", "1m", start + "_PASSWORD", SECRET);

    for (Config config : inBothListings(Map.of(), environment)) {
      ManagerSettings all = readQuietly(config);
      assertThat(all.byName()).containsOnlyKeys(name);
      assertThat(named(name, all).maxHold()).isEqualTo(ofMinutes(1));
      assertThat(named(name, all).endpoints()).map(Endpoint::password).containsExactly(SECRET);
    }
  }

  @Test
  void onlyTheActiveProfileMakesManagers() {
    Map<String, String> file = map();
    file.put("%prod.holdfast.managers.live.url", "redis://live");
    file.put("%test.holdfast.managers.live.max-hold", "1s");
    file.put("%test.holdfast.managers.x.url", "memory:");
    file.put("%test.holdfast.managers.x.leaes", "1s");
    file.put("%test.holdfast.managers.Bad.url", "memory:");
    Map<String, String> environment =
        Map.of(
            "_PROD_HOLDFAST_MANAGERS_3_URL", "memory:",
            "_TEST_HOLDFAST_MANAGERS_Y_URL", "memory:",
            "_TEST_HOLDFAST_MANAGERS_LIVE_EU_URL", "memory:");

    for (Config config : inBothListings(file, environment)) {
      assertThat(readQuietly(config).byName()).containsOnlyKeys("", "3", "live");
    }
  }

  @Test
  void blankValuesMakeNoManager() {
    Map<String, String> file = map("managers.a.url= ", "managers.b.url=${ABSENT:}");

    assertThat(readQuietly(config(file, Map.of("HOLDFAST_MANAGERS_C_URL", ""))).anyNamed())
        .isFalse();
  }

  @Test
  void norDoTheVariablesOfKubernetesServices() {
    Map<String, String> environment = new HashMap<>();
    for (String service : List.of("HOLDFAST_MANAGERS", "HOLDFAST_MANAGERS_JOBS")) {
      environment.put(service + "_SERVICE_HOST", "10.0.0.7");
      environment.put(service + "_SERVICE_PORT", "6379");
      environment.put(service + "_SERVICE_PORT_NODE", "6379");
      environment.put(service + "_PORT", "tcp://10.0.0.7:6379");
      environment.put(service + "_PORT_6379_TCP", "tcp://10.0.0.7:6379");
      environment.put(service + "_PORT_6379_TCP_ADDR", "10.0.0.7");
    }

    for (Config config : inBothListings(map(), environment)) {
      assertThat(readQuietly(config).anyNamed()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          holdfast.managers.Payments.url   | lower-case letters and digits; write 'payments'
          holdfast.managers.my-jobs.url    | lower-case letters and digits; write 'myjobs'
          holdfast.managers.my_jobs.lease  | lower-case letters and digits; write 'myjobs'
          holdfast.managers.my.jobs.url    | lower-case letters and digits; write 'myjobs'
          holdfast.managers.My-Jobs.colour | lower-case letters and digits; write 'myjobs'
          holdfast.managers."jobs".url     | lower-case letters and digits; write 'jobs'
          holdfast.managers.büro.url       | lower-case letters and digits
          HOLDFAST_MANAGERS_MY_JOBS_URL    | lower-case letters and digits; write 'myjobs'
          HOLDFAST_MANAGERS_JOBS_2_URL     | lower-case letters and digits; write 'jobs2'
          holdfast.managers.default.url    | 'default' is reserved for the default manager
          HOLDFAST_MANAGERS_DEFAULT_URL    | 'default' is reserved for the default manager
          holdfast.managers.jobs           | no key after the manager's name; for its URL, write holdfast.managers.jobs.url
          HOLDFAST_MANAGERS_JOBS           | no key after the manager's name
          holdfast.managers.url            | no manager's name; write holdfast.managers.<name>.url
          holdfast.managers..url           | no manager's name; write holdfast.managers.<name>.url
          HOLDFAST_MANAGERS_MAX_HOLD       | no manager's name; write holdfast.managers.<name>.max-hold
          holdfast.managers                | no manager's name
          """)
  void aMalformedKeyIsRefusedWithItsCause(String key, String cause) {
    Map<String, String> given = Map.of(key, "redis://:" + SECRET + "@a");
    boolean variable = key.startsWith("HOLDFAST");

    for (Config config : inBothListings(variable ? Map.of() : given, variable ? given : Map.of())) {
      assertThat(refusal(() -> ConfigSettings.readAll(config)))
          .startsWith(key + ": ")
          .contains(cause)
          .hasLineCount(1);
    }
  }

  @Test
  void unknownKeysGetOneWarningEach() {
    Map<String, String> file =
        map(JOBS, "managers.jobs.maxHold=1m", "managers.jobs.colour=red", "manager.b.url=memory:");
    file.put("HOLDFAST_MANAGERS_JOBS_WAIT", "1s");
    file.put("%test.holdfast.managers.jobs.timeuot", "1s");
    file.put("holdfast.managers.Orders/place/Locked/waitTime", "2s");
    Map<String, String> environment =
        Map.of(
            "HOLDFAST_MANAGERS_JOBS_PASWORD", SECRET, "HOLDFAST_MANAGERS_JOBS_EU_URL", "memory:");

    assertThat(warnings(() -> ConfigSettings.readAll(config(file, environment))))
        .map(warning -> warning.replace("Ignoring the unknown setting ", ""))
        .containsExactlyInAnyOrder(
            "'holdfast.managers.jobs.maxHold'; did you mean holdfast.managers.jobs.max-hold?",
            "'holdfast.managers.jobs.colour'",
            "'holdfast.manager.b.url'; did you mean holdfast.managers.b.url?",
            "'HOLDFAST_MANAGERS_JOBS_WAIT'; did you mean holdfast.managers.jobs.wait?",
            "'%test.holdfast.managers.jobs.timeuot'; did you mean holdfast.managers.jobs.timeout?",
            "'HOLDFAST_MANAGERS_JOBS_PASWORD'; did you mean holdfast.managers.jobs.password?",
            "'HOLDFAST_MANAGERS_JOBS_EU_URL'; if 'jobs_eu' is meant as a name, a manager's name has"
                + " only lower-case letters and digits");
  }

  @Test
  void aMistypedUrlKeyLeavesItsManagerWithoutOne() {
    assertThat(refusal(() -> read("managers.jobs.uri=memory:")))
        .startsWith("holdfast.managers.jobs.url: is required");
  }

  @Test
  void plainJavaPassesOverOtherManagers() {
    Map<String, String> shared =
        map(JOBS, "lease=5s", "managers.b.lease=x", "managers.Bad.url=x", "managers.b.colour=red");

    assertThat(Settings.from(shared)).isEqualTo(Inputs.settings("lease=5s"));
    assertThat(Settings.from(shared, "jobs")).isEqualTo(named("jobs", read(JOBS, "lease=5s")));
    assertThat(warnings(() -> Settings.from(shared))).isEmpty();
    assertThat(warnings(() -> Settings.from(shared, "jobs"))).isEmpty();
  }

  @Test
  void oneManagerFromAMapHasItsOwnAndItsInheritedProblems() {
    Map<String, String> map = map("url=bad", "lease=5", "node=" + "n".repeat(20_000));

    assertThat(refusal(() -> Settings.from(map, "jobs")).lines())
        .map(line -> line.substring(0, line.indexOf(':')))
        .containsExactly("holdfast.managers.jobs.url", "holdfast.lease", "holdfast.node");
    assertThat(refusal(() -> Settings.from(map, "Jobs"))).endsWith("write 'jobs'");
    assertThat(warnings(() -> Settings.from(map(JOBS, "managers.jobs.leaes=1s"), "jobs")))
        .singleElement()
        .asString()
        .endsWith("did you mean holdfast.managers.jobs.lease?");
  }

  @Test
  void keysInAMessageBecomeTheManagersOwnButHostsAndPathsStay() {
    Settings jobs = named("jobs", read(JOBS));
    String others = "holdfast.node:6379 holdfast.url.example /etc/holdfast.tls.key holdfast.lock";

    String message = jobs.withOwnKeys("Set holdfast.tls.key-store or holdfast.url. " + others);

    assertThat(message)
        .isEqualTo(
            "Set holdfast.managers.jobs.tls.key-store or holdfast.managers.jobs.url. " + others)
        .isEqualTo(jobs.withOwnKeys(message));
  }
}
