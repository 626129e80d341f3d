package io.holdfast.internal.config;

import static io.holdfast.internal.config.Inputs.SECRET;
import static io.holdfast.internal.config.Inputs.map;
import static io.holdfast.internal.config.Inputs.refusal;
import static io.holdfast.internal.config.Inputs.warnings;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.Config;
import org.junit.jupiter.api.Test;

class ConfigSettingsTest {

  private static Settings read(Config config) {
    return requireNonNull(ConfigSettings.readAll(config).byName().get(""));
  }

  static Config config(Map<String, String> file, Map<String, String> environment) {
    return new SmallRyeConfigBuilder()
        .addDefaultInterceptors()
        .withProfile("prod")
        .withSources(new PropertiesConfigSource(file, "file", 100))
        .withSources(new EnvConfigSource(environment, 300))
        .build();
  }

  @Test
  void readsEnvironmentVariablesWithoutWarnings() {
    Config config =
        config(
            Map.of(),
            Map.of(
                "HOLDFAST_URL", "redis://:a,b@h1,redis://h2",
                "HOLDFAST_TOPOLOGY", "cluster",
                "HOLDFAST_SHUTDOWN_RELEASE_ALL", "true",
                "HOLDFAST_MAX_HOLD", "1m",
                "_DEV_HOLDFAST_REPLICA_ACKS", "0"));

    Settings settings = read(config);

    assertThat(settings.endpoints()).map(Endpoint::password).containsExactly("a,b", "a,b");
    assertThat(settings.releaseAll()).isTrue();
    assertThat(settings.maxHold()).isEqualTo(Duration.ofMinutes(1));
    assertThat(warnings(() -> read(config))).isEmpty();
  }

  @Test
  void followsTheActiveProfileAndDoesNotWarnOfOthers() {
    Config config =
        config(
            Map.of("%prod.holdfast.url", "redis://live", "%test.holdfast.url", "memory:"),
            Map.of());

    assertThat(read(config).endpoints()).map(Endpoint::host).containsExactly("live");
    assertThat(warnings(() -> read(config))).isEmpty();
  }

  @Test
  void warnsOnceOfEachMistypedKey() {
    Config config = config(map("max.hold=1m"), Map.of("HOLDFAST_LEAES", "5s"));

    assertThat(warnings(() -> read(config)))
        .satisfiesExactly(
            warning -> assertThat(warning).containsIgnoringCase("leaes"),
            warning -> assertThat(warning).endsWith("did you mean holdfast.max-hold?"));
  }

  @Test
  void theVariablesOfKubernetesServicesAreNotTakenForMistakes() {
    Map<String, String> environment = new HashMap<>(Map.of("HOLDFAST_LEAES", "5s"));
    for (String service : List.of("HOLDFAST", "HOLDFAST_REDIS", "HOLDFAST_NODE")) {
      environment.put(service + "_SERVICE_HOST", "10.0.0.7");
      environment.put(service + "_SERVICE_PORT", "6379");
      environment.put(service + "_SERVICE_PORT_TCP_REDIS", "6379");
      environment.put(service + "_PORT", "tcp://10.0.0.7:6379");
      for (String port : List.of("_PORT_6379_TCP", "_PORT_53_UDP")) {
        environment.put(service + port, "tcp://10.0.0.7:6379");
        environment.put(service + port + "_PROTO", "tcp");
        environment.put(service + port + "_PORT", "6379");
        environment.put(service + port + "_ADDR", "10.0.0.7");
      }
    }

    assertThat(warnings(() -> read(config(map(), environment))))
        .singleElement()
        .asString()
        .endsWith("did you mean holdfast.lease?");
  }

  @Test
  void aPortThatTheUserHasSetIsWarnedOf() {
    Config config = config(map(), Map.of("HOLDFAST_PORT", "6380"));

    assertThat(warnings(() -> read(config)))
        .singleElement()
        .asString()
        .containsIgnoringCase("port");
  }

  @Test
  void expandsReferences() {
    Config config =
        config(
            map("url=redis://${REDIS_HOST}", "password=${REDIS_PASSWORD:}", "lease=${LEASE:5s}"),
            Map.of("REDIS_HOST", "live"));

    assertThat(read(config)).isEqualTo(Inputs.settings("url=redis://live", "lease=5s"));
  }

  @Test
  void theManualsLinesForQuarkusReuseItsRedisSettings() throws IOException {
    Map<String, String> file = new HashMap<>();
    for (String line : Files.readAllLines(Path.of("docs/redis.md"))) {
      if (line.startsWith("holdfast.") && line.contains("=${quarkus.redis.")) {
        file.put(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1));
      }
    }
    file.put("quarkus.redis.hosts", "redis://a:26379,redis://b:26379");
    file.put("quarkus.redis.client-type", "SENTINEL");
    assertThat(read(config(file, Map.of("QUARKUS_REDIS_PASSWORD", SECRET))))
        .isEqualTo(
            Inputs.settings(
                "url=redis://a,redis://b",
                "topology=sentinel",
                "sentinel.master=mymaster",
                "password=" + SECRET));

    file.keySet().removeAll(List.of("holdfast.sentinel.master", "quarkus.redis.client-type"));
    file.put("quarkus.redis.hosts", "redis://cache");
    assertThat(read(config(file, Map.of()))).isEqualTo(Inputs.settings());
  }

  @Test
  void aDanglingReferenceIsAnErrorRatherThanTheDefault() {
    Config config =
        config(map("prefix=${APP}:", "password=" + SECRET + "${holdfast.password}"), Map.of());

    assertThat(refusal(() -> read(config)).lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("holdfast.password: has a ${...} reference"),
            line -> assertThat(line).startsWith("holdfast.prefix: has a ${...} reference"));
  }
}
