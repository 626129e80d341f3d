package io.holdfast.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Knows each setting's type and bounds, and which settings contradict each other. */
final class SettingsReader {
  private static final String MEMORY = "memory:";
  private static final Duration MIN_TIMEOUT = Duration.ofMillis(10);
  private static final Duration LONGEST = Duration.ofHours(24);
  private static final int MAX_REPLICA_ACKS = 100;
  private static final int MAX_LABEL_BYTES = 256;

  private final Values values;

  private SettingsReader(Values values) {
    this.values = values;
  }

  /** Notes the problems in {@code values}. If there are any, the result must not be used. */
  static Settings read(Values values) {
    if (!values.isSet(Key.URL)) {
      values.problem(Key.URL, "is required; write redis://host:6379, or memory: in a test");
    }
    return new SettingsReader(values).checkedSettings();
  }

  /** Notes the problems of a default manager that is only there to be inherited from. */
  static void checkWithoutUrl(Values values) {
    new SettingsReader(values).checkedSettings();
  }

  private Settings checkedSettings() {
    Settings settings = settings();
    checkConflicts(settings);
    return settings;
  }

  private Settings settings() {
    String memory = memory();
    Topology topology = topology();
    boolean interop = values.flag(Key.REDISSON_INTEROP);
    Duration wait = values.duration(Key.WAIT, Duration.ZERO, Durations.FOREVER);
    return new Settings(
        values.manager(),
        memory == null && values.isSet(Key.URL) ? Servers.read(values, topology) : List.of(),
        memory,
        topology,
        topology == Topology.SENTINEL ? sentinel() : null,
        memory == null ? tls() : Tls.NONE,
        prefix(interop),
        values.duration(Key.LEASE, Settings.SHORTEST_RENEWED_LEASE, LONGEST),
        wait,
        values.duration(Key.TIMEOUT, MIN_TIMEOUT, LONGEST),
        maxHold(),
        values.isSet(Key.SHED_AFTER) ? shedAfter() : wait,
        values.flag(Key.MIXED_COUNTS),
        deadlocks(),
        values.count(Key.REPLICA_ACKS, MAX_REPLICA_ACKS),
        values.keyword(Key.WAKEUPS, List.of("pubsub", "poll")).equals("poll"),
        values.duration(Key.SHUTDOWN_GRACE, Duration.ZERO, LONGEST),
        values.flag(Key.RELEASE_ALL),
        values.optional(Key.WATCHDOG_EXECUTOR),
        values.optional(Key.FENCE_DATASOURCE),
        values.isSet(Key.NODE) ? label(Key.NODE) : NodeName.DEFAULT,
        values.flag(Key.READINESS),
        interop,
        values.flag(Key.REDISSON_TOKENS));
  }

  private @Nullable String memory() {
    String url = values.text(Key.URL);
    if (!url.regionMatches(true, 0, MEMORY, 0, MEMORY.length())) {
      return null;
    }
    if (url.indexOf("://", MEMORY.length()) >= 0) {
      values.problem(Key.URL, "lists memory: with a server; keep one of them");
    }
    return url.substring(MEMORY.length()).replaceFirst("^//", "").strip();
  }

  private Topology topology() {
    List<String> words = List.of("standalone", "sentinel", "cluster", "redlock");
    return Topology.valueOf(values.keyword(Key.TOPOLOGY, words).toUpperCase(Locale.ROOT));
  }

  private Deadlocks deadlocks() {
    List<String> words = List.of("log", "refuse", "off");
    return Deadlocks.valueOf(values.keyword(Key.DEADLOCKS, words).toUpperCase(Locale.ROOT));
  }

  private Sentinel sentinel() {
    if (!values.isSet(Key.SENTINEL_MASTER)) {
      values.problem(
          Key.SENTINEL_MASTER,
          "is required with Sentinel; write the primary's name, like mymaster");
    }
    needs(Key.SENTINEL_USERNAME, Key.SENTINEL_PASSWORD);
    return new Sentinel(
        label(Key.SENTINEL_MASTER),
        values.optional(Key.SENTINEL_USERNAME),
        values.secret(Key.SENTINEL_PASSWORD));
  }

  private Tls tls() {
    needs(Key.TRUST_STORE_PASSWORD, Key.TRUST_STORE);
    needs(Key.KEY_STORE_PASSWORD, Key.KEY_STORE);
    needs(Key.CERTIFICATE, Key.PRIVATE_KEY);
    needs(Key.PRIVATE_KEY, Key.CERTIFICATE);
    if (values.isSet(Key.KEY_STORE)) {
      refuse(
          "cannot be used with " + values.name(Key.KEY_STORE) + "; keep one of them",
          Key.CERTIFICATE);
    }
    return new Tls(
        values.file(Key.TRUST_STORE),
        values.secret(Key.TRUST_STORE_PASSWORD),
        values.file(Key.KEY_STORE),
        values.secret(Key.KEY_STORE_PASSWORD),
        values.file(Key.CERTIFICATE),
        values.file(Key.PRIVATE_KEY),
        values.isSet(Key.HOST_NAME) ? hostName() : null);
  }

  private String hostName() {
    String name = values.text(Key.HOST_NAME).toLowerCase(Locale.ROOT);
    if (!name.matches("[\\w.-]{1,253}")) {
      values.problem(
          Key.HOST_NAME,
          "must be a host name alone, with no scheme, port or *; for a wildcard certificate, write"
              + " any name that it covers");
    }
    return name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
  }

  private String prefix(boolean interop) {
    boolean none = values.isSet(Key.PREFIX) ? is(Key.PREFIX, "none") : interop;
    return none ? "" : label(Key.PREFIX);
  }

  private @Nullable Duration maxHold() {
    if (is(Key.MAX_HOLD, "none")) {
      return null;
    }
    Duration maxHold = values.duration(Key.MAX_HOLD, Duration.ofMillis(1), Durations.FOREVER);
    return maxHold.equals(Durations.FOREVER) ? null : maxHold;
  }

  private Duration shedAfter() {
    return is(Key.SHED_AFTER, "never")
        ? Durations.FOREVER
        : values.duration(Key.SHED_AFTER, Duration.ZERO, Durations.FOREVER);
  }

  /** Text that goes to Redis and comes back in logs. */
  private String label(Key key) {
    String text = values.text(key);
    if (text.getBytes(UTF_8).length > MAX_LABEL_BYTES) {
      values.problem(key, "is longer than " + MAX_LABEL_BYTES + " bytes");
    } else if (!Text.printable(text).equals(text)) {
      values.problem(key, "has a control character or malformed Unicode; remove it");
    }
    return text;
  }

  private void checkConflicts(Settings settings) {
    Topology topology = settings.topology();
    if (settings.memory() != null && topology != Topology.STANDALONE) {
      values.problem(
          Key.TOPOLOGY,
          "does not apply to " + values.name(Key.URL) + "=memory:; set it to standalone there");
    }
    if (settings.memory() == null && topology != Topology.SENTINEL && !values.isBad(Key.TOPOLOGY)) {
      refuse(
          "needs " + values.name(Key.TOPOLOGY) + "=sentinel",
          Key.SENTINEL_MASTER,
          Key.SENTINEL_USERNAME,
          Key.SENTINEL_PASSWORD);
    }
    if (!settings.endpoints().isEmpty() && settings.endpoints().stream().noneMatch(Endpoint::tls)) {
      refuse(
          "is set, but " + values.name(Key.URL) + " does not ask for TLS; start it with rediss://",
          Key.TRUST_STORE,
          Key.KEY_STORE,
          Key.CERTIFICATE,
          Key.HOST_NAME);
    }
    if (topology == Topology.REDLOCK && settings.replicaAcks() > 0) {
      refuse("does not apply to redlock, whose servers are independent", Key.REPLICA_ACKS);
    }
    if (topology == Topology.REDLOCK && settings.redissonInterop()) {
      refuse("cannot be used with " + values.name(Key.TOPOLOGY) + "=redlock", Key.REDISSON_INTEROP);
    }
    if (settings.redissonTokens() && !settings.redissonInterop()) {
      refuse("needs " + values.name(Key.REDISSON_INTEROP) + "=true", Key.REDISSON_TOKENS);
    }
  }

  private boolean is(Key key, String word) {
    return values.text(key).equalsIgnoreCase(word);
  }

  private void needs(Key key, Key other) {
    if (!values.isSet(other)) {
      refuse("needs " + values.name(other), key);
    }
  }

  private void refuse(String why, Key... keys) {
    for (Key key : keys) {
      if (values.isSet(key)) {
        values.problem(key, why);
      }
    }
  }
}
