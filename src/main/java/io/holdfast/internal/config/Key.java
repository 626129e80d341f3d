package io.holdfast.internal.config;

/** Every setting, with its default as a user would write it. */
enum Key {
  URL("url", ""),
  TOPOLOGY("topology", "standalone"),
  USERNAME("username", ""),
  PASSWORD("password", ""),
  SENTINEL_MASTER("sentinel.master", ""),
  SENTINEL_USERNAME("sentinel.username", ""),
  SENTINEL_PASSWORD("sentinel.password", ""),
  TRUST_STORE("tls.trust-store", ""),
  TRUST_STORE_PASSWORD("tls.trust-store-password", ""),
  KEY_STORE("tls.key-store", ""),
  KEY_STORE_PASSWORD("tls.key-store-password", ""),
  CERTIFICATE("tls.certificate", ""),
  PRIVATE_KEY("tls.key", ""),
  HOST_NAME("tls.host-name", ""),
  PREFIX("prefix", "holdfast:"),
  LEASE("lease", "30s"),
  WAIT("wait", "10s"),
  TIMEOUT("timeout", "2s"),
  MAX_HOLD("max-hold", "none"),
  SHED_AFTER("outage.shed-after", ""),
  MIXED_COUNTS("semaphore.mixed-counts", "false"),
  DEADLOCKS("deadlocks", "log"),
  REPLICA_ACKS("replica-acks", "0"),
  WAKEUPS("wakeups", "pubsub"),
  SHUTDOWN_GRACE("shutdown.grace", "10s"),
  RELEASE_ALL("shutdown.release-all", "false"),
  WATCHDOG_EXECUTOR("watchdog.executor", ""),
  FENCE_DATASOURCE("fence.datasource", ""),
  NODE("node", ""),
  READINESS("health.readiness", "false"),
  REDISSON_INTEROP("redisson.interop", "false"),
  REDISSON_TOKENS("redisson.tokens", "false");

  /** What a named manager's keys start with, before its name. */
  private static final String MANAGERS = "holdfast.managers.";

  /** Stands for the default manager in metrics, so no named one may have it. */
  static final String DEFAULT_MANAGER = "default";

  private final String suffix;
  private final String fullName;
  private final String defaultText;

  Key(String suffix, String defaultText) {
    this.suffix = suffix;
    this.fullName = "holdfast." + suffix;
    this.defaultText = defaultText;
  }

  /** The full key for a manager, whose name is empty if it is the default one. */
  static String of(String manager, String suffix) {
    return manager.isEmpty() ? "holdfast." + suffix : MANAGERS + manager + "." + suffix;
  }

  String of(String manager) {
    return manager.isEmpty() ? fullName : of(manager, suffix);
  }

  /** Whether a named manager may have this name, which must fit in an environment variable's. */
  static boolean isManagerName(String name) {
    return name.matches("[a-z0-9]+") && !name.equals(DEFAULT_MANAGER);
  }

  /** False for the keys that say where Redis is and how to log in. */
  boolean isInherited() {
    return switch (this) {
      case URL, TOPOLOGY, USERNAME, PASSWORD, REPLICA_ACKS -> false;
      default ->
          !suffix.startsWith("sentinel.")
              && !suffix.startsWith("tls.")
              && !suffix.startsWith("redisson.");
    };
  }

  /** Empty where there is no default, or it is not a fixed text. */
  String defaultText() {
    return defaultText;
  }

  /** The default manager's full key, such as {@code holdfast.url}. */
  @Override
  public String toString() {
    return fullName;
  }
}
