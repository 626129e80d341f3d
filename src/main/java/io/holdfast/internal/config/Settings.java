package io.holdfast.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything a manager is configured with. Its text form holds no secret.
 *
 * @param name empty for the default manager
 * @param endpoints empty with {@code memory:}; for Sentinel and Cluster they differ only in address
 * @param memory the name of the in-process store, empty for a private one, or null for Redis
 * @param sentinel present exactly when the topology is Sentinel
 * @param prefix empty for none
 * @param waitTime may be {@link Durations#FOREVER}
 * @param shedAfter {@link Durations#FOREVER} for never
 */
public record Settings(
    String name,
    List<Endpoint> endpoints,
    @Nullable String memory,
    Topology topology,
    @Nullable Sentinel sentinel,
    Tls tls,
    String prefix,
    Duration lease,
    Duration waitTime,
    Duration timeout,
    @Nullable Duration maxHold,
    Duration shedAfter,
    boolean mixedCounts,
    Deadlocks deadlocks,
    int replicaAcks,
    boolean poll,
    Duration shutdownGrace,
    boolean releaseAll,
    @Nullable String watchdogExecutor,
    @Nullable String fenceDataSource,
    String node,
    boolean readiness,
    boolean redissonInterop,
    boolean redissonTokens) {

  /** A shorter lease than this could not be renewed in time. */
  public static final Duration SHORTEST_RENEWED_LEASE = Duration.ofMillis(100);

  public Settings {
    endpoints = List.copyOf(endpoints);
  }

  /** This manager's full key, such as {@code holdfast.managers.jobs.url} for {@code url}. */
  public String key(String suffix) {
    return Key.of(name, suffix);
  }

  /** A message that names keys such as {@code holdfast.url}, with this manager's in their place. */
  public String withOwnKeys(String message) {
    return name.isEmpty() ? message : KeysInText.rename(message, name);
  }

  /**
   * Reads the default manager's settings by their full keys, and warns of unknown {@code holdfast.}
   * keys. Those of named managers are passed over.
   *
   * @throws IllegalArgumentException with every problem found, each naming its key
   */
  public static Settings from(Map<String, String> settings) {
    return from(settings, "");
  }

  /**
   * Reads one manager's settings, with those that it inherits. Other managers' are passed over.
   *
   * @param manager empty for the default manager
   * @throws IllegalArgumentException with every problem found, each naming its key
   */
  public static Settings from(Map<String, String> settings, String manager) {
    return ManagerSettings.readOne(settings, manager);
  }
}
