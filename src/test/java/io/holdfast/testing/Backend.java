package io.holdfast.testing;

import static java.time.Duration.ofMinutes;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.HostAndPort;

/** The places where locks can be kept. Their servers start on first use and serve all tests. */
public enum Backend {
  MEMORY,
  STANDALONE,
  POLLING,
  SENTINEL,
  CLUSTER,
  REDLOCK_3,
  REDLOCK_5;

  public boolean supports(Kind kind) {
    return !isRedlock() || (kind != Kind.FAIR && kind != Kind.SEMAPHORE);
  }

  /** With {@code -Dtests.server}, only the stores on that server are. Twemproxy has no pub/sub. */
  boolean isTested() {
    String server = System.getProperty("tests.server", "");
    return server.isEmpty()
        || this == POLLING
        || (this == STANDALONE && !server.equals("twemproxy"));
  }

  public boolean isRedlock() {
    return this == REDLOCK_3 || this == REDLOCK_5;
  }

  Map<String, String> settings(String testId) {
    return switch (this) {
      case MEMORY -> Map.of("holdfast.url", "memory:" + testId);
      case STANDALONE, POLLING ->
          this == POLLING || !STANDALONE.isTested()
              ? Map.of("holdfast.url", SharedRedis.url(), "holdfast.wakeups", "poll")
              : Map.of("holdfast.url", SharedRedis.url());
      case SENTINEL -> Sentinels.SET.settings();
      case CLUSTER -> Cluster.NODES.settings();
      case REDLOCK_3, REDLOCK_5 -> redlock(servers());
    };
  }

  /** The servers that hold the keys. */
  List<HostAndPort> servers() {
    return switch (this) {
      case MEMORY -> List.of();
      case STANDALONE, POLLING -> List.of(SharedRedis.address());
      case SENTINEL -> List.of(Sentinels.SET.servers().get(0).address());
      case CLUSTER -> Cluster.NODES.nodes().stream().map(RedisServer::address).toList();
      case REDLOCK_3 -> Independent.SERVERS.subList(0, 3);
      case REDLOCK_5 -> Independent.SERVERS;
    };
  }

  static Map<String, String> redlock(List<HostAndPort> servers) {
    String url = servers.stream().map(server -> "redis://" + server).collect(joining(","));
    return Map.of("holdfast.url", url, "holdfast.topology", "redlock");
  }

  private static final class Sentinels {
    /** Patient enough that a busy machine causes no failover. */
    static final SentinelSet SET = SentinelSet.start(3, ofMinutes(1), List.of());
  }

  private static final class Cluster {
    static final RedisCluster NODES = RedisCluster.start();
  }

  private static final class Independent {
    static final List<HostAndPort> SERVERS =
        Stream.generate(() -> RedisServer.start().address()).limit(5).toList();
  }
}
