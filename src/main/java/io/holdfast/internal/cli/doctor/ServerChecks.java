package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.EVICTION;
import static io.holdfast.internal.cli.doctor.Finding.Check.MEMORY;
import static io.holdfast.internal.cli.doctor.Finding.Check.PERSISTENCE;
import static io.holdfast.internal.cli.doctor.Finding.Check.REPLICAS;
import static io.holdfast.internal.cli.doctor.Finding.Check.TOPOLOGY;
import static io.holdfast.internal.cli.doctor.Finding.Check.VERSION;

import io.holdfast.internal.cli.doctor.Finding.Check;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.redis.EvictionCheck;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges what a server says about its version, settings and replicas. */
final class ServerChecks {
  static final String FREE_MEMORY =
      "Delete other data, or if the machine has room, raise maxmemory";

  private static final String KEEP = ", and in redis.conf or the provider's settings:";
  private static final String NO_EVICTION = "CONFIG SET maxmemory-policy " + EvictionCheck.SAFE;
  private static final String ALWAYS_SYNC = "CONFIG SET appendfsync always";
  private static final String TWO_HOLDERS = "so a lock can be granted twice";
  private static final Pattern MAJOR_MINOR = Pattern.compile("(\\d{1,4})\\.(\\d{1,3})");
  private static final long MEGABYTE = 1 << 20;

  private final Primary server;
  private final Settings settings;
  private final Facts facts;

  ServerChecks(Primary server, Facts facts) {
    this.server = server;
    this.facts = facts;
    settings = server.settings;
  }

  /** Present if the server is not of the kind that the settings say. */
  Optional<Finding> wrongTopology() {
    String mode = facts.info("redis_mode").or(() -> facts.info("server_mode")).orElse("");
    String set = "Set " + settings.key("topology");
    if (mode.equals("sentinel")) {
      return Optional.of(
          TOPOLOGY.problem(
              "This is a Sentinel, which keeps no locks",
              set + "=sentinel and " + settings.key("sentinel.master")));
    } else if (!mode.equals("cluster") || server.router.isCluster()) {
      return Optional.empty();
    }
    long shards =
        new Facts(server, server.ask("CLUSTER", "INFO")).number("cluster_size").orElse(0L);
    String node = "This is a node of a cluster, so locks in other nodes' slots ";
    return Optional.of(
        shards == 1
            ? TOPOLOGY.warning(node + "will fail once there is a second shard", set + "=cluster")
            : TOPOLOGY.problem(node + "cannot be taken", set + "=cluster"));
  }

  Finding version() {
    // These also give a redis_version, which is only there for old clients.
    for (String product : List.of("valkey", "kvrocks")) {
      Optional<String> version = facts.info(product + "_version");
      if (version.isPresent()) {
        return VERSION.ok(product + " " + version.get());
      }
    }
    String version = facts.info("redis_version").orElse("");
    Matcher parts = MAJOR_MINOR.matcher(version);
    if (!parts.lookingAt()) {
      return untold(
          VERSION,
          "INFO does not give the version. Holdfast needs Redis 6.2 or later",
          "the version with your provider");
    }
    return Integer.parseInt(parts.group(1)) * 1000 + Integer.parseInt(parts.group(2)) >= 6002
        ? VERSION.ok("Redis " + version)
        : VERSION.problem(
            "Redis " + version + " is too old for Holdfast's scripts to be relied on",
            "Upgrade to Redis 6.2 or later, or to Valkey");
  }

  Finding eviction() {
    String policy =
        facts.info("maxmemory_policy").or(() -> facts.config("maxmemory-policy")).orElse(null);
    if (policy == null) {
      return untold(
          EVICTION,
          "Neither INFO nor CONFIG gives the policy. Most providers start with one that can drop a"
              + " held lock",
          "in redis.conf or with your provider that maxmemory-policy is " + EvictionCheck.SAFE);
    } else if (!EvictionCheck.canEvict(policy)) {
      return EVICTION.ok("The policy is " + policy);
    }
    long evicted = facts.number("evicted_keys").orElse(0L);
    return EVICTION.problem(
        "With the policy %s, a full Redis can drop a held lock, %s%s"
            .formatted(
                policy,
                "which is then granted twice",
                evicted > 0 ? ". It has evicted " + evicted + " keys already" : ""),
        "If this Redis is also a cache, give locks their own. Otherwise set this now" + KEEP,
        NO_EVICTION);
  }

  /** Present if Redis says that it is nearly full. With eviction, being full is normal. */
  Optional<Finding> memory() {
    long limit = facts.number("maxmemory").orElse(0L);
    long used = facts.number("used_memory").orElse(0L);
    if (limit == 0
        || used < 0.9 * limit
        || facts.info("maxmemory_policy").filter(EvictionCheck::canEvict).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        MEMORY.warning(
            "%d%% of maxmemory is in use. A full Redis grants no locks"
                .formatted(Math.round(100.0 * used / limit)),
            FREE_MEMORY,
            moreMemory(facts)));
  }

  Finding persistence() {
    Optional<Boolean> appendOnly =
        facts
            .info("aof_enabled")
            .map("1"::equals)
            .or(() -> facts.config("appendonly").map("yes"::equals));
    String orStayDown = "Keep a restarted server out for the longest lease, or use fencing tokens.";
    String slower = orStayDown + " Or, at the cost of slower writes, set this now" + KEEP;
    if (appendOnly.isEmpty()) {
      return untold(
          PERSISTENCE,
          "Neither INFO nor CONFIG says whether there is an append-only file. Without one, a restart"
              + " forgets held locks",
          "in redis.conf or with your provider that appendonly is yes and appendfsync is always");
    } else if (!appendOnly.get()) {
      return PERSISTENCE.warning(
          "With no append-only file, a restart forgets held locks, " + TWO_HOLDERS,
          slower,
          "CONFIG SET appendonly yes",
          ALWAYS_SYNC);
    }
    String sync = facts.config("appendfsync").orElse(null);
    if (sync == null) {
      return PERSISTENCE.unknown(
          "There is an append-only file, but CONFIG does not say how often it is synced. A power"
              + " cut may forget the latest grants",
          "Check in redis.conf or the provider's settings that appendfsync is always");
    }
    return sync.equals("always")
        ? PERSISTENCE.ok("Every write is synced to an append-only file")
        : PERSISTENCE.warning(
            "With appendfsync %s, a power cut forgets the latest grants, %s"
                .formatted(sync, TWO_HOLDERS),
            slower,
            ALWAYS_SYNC);
  }

  Finding replicas() {
    String key = settings.key("replica-acks");
    int acks = settings.replicaAcks();
    if (facts.info("role").filter("slave"::equals).isPresent()) {
      return REPLICAS.warning(
          "This is a replica. A lock taken here would not exclude the primary's clients",
          usePrimary(server, facts));
    }
    if (settings.topology() == Topology.REDLOCK) {
      return REPLICAS.ok("Redlock needs none. Never put a replica in a failed server's place");
    }
    Long replicas = facts.number("connected_slaves").orElse(null);
    if (replicas == null) {
      return untold(
          REPLICAS,
          "INFO does not give the number of replicas. A failover to one that lags forgets locks",
          "that " + key + ", now " + acks + ", counts every replica that can be promoted");
    }
    String counts = "Replicas connected: %d, and %s is %d. ".formatted(replicas, key, acks);
    if (replicas < acks) {
      return REPLICAS.problem(
          counts + "No grant can be confirmed",
          "Bring the replicas back, or set " + key + "=" + replicas);
    } else if (replicas > acks) {
      return REPLICAS.warning(
          counts + "A failover can promote one that missed a grant, " + TWO_HOLDERS,
          "Use fencing tokens, or set %s=%d. Locking then stops while a replica is away"
              .formatted(key, replicas));
    } else if (replicas > 0) {
      return REPLICAS.ok("Every replica confirms each grant");
    } else if (settings.topology() == Topology.SENTINEL) {
      return noFailover(
          "REPLICAOF " + server.address.getHost() + " " + server.address.getPort() + " on it");
    } else if (settings.topology() == Topology.CLUSTER) {
      return noFailover("redis-cli --cluster add-node NEW:PORT NODE:PORT --cluster-slave");
    }
    return REPLICAS.ok("None, so no failover can forget a lock");
  }

  private static Finding noFailover(String how) {
    return REPLICAS.warning(
        "No replica can take over, so this server's locks are unavailable whenever it is down",
        "Start another server, and run " + how);
  }

  /** The command that makes room for twice the present data, if its size is known. */
  static String[] moreMemory(Facts facts) {
    return facts.number("used_memory").stream()
        .map(used -> "CONFIG SET maxmemory " + (2 * used / MEGABYTE + 1) + "mb")
        .toArray(String[]::new);
  }

  static String usePrimary(Primary server, Facts facts) {
    String where =
        facts
            .info("master_host")
            .flatMap(host -> facts.info("master_port").map(port -> ", " + host + ":" + port))
            .orElse("");
    return "Unless a failover is under way, point %s at the primary%s"
        .formatted(server.settings.key("url"), where);
  }

  private Finding untold(Check check, String message, String what) {
    String look = "Check " + what;
    return facts.areHiddenByAcl()
        ? check.unknown(
            message, look + ". Or let the user ask:", new Acl(settings).commands(List.of("INFO")))
        : check.unknown(message, look);
  }
}
