package io.holdfast.it.redisson;

import io.holdfast.LockManager;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A Redis that the tests share. It starts when first used, and ends with the JVM. */
enum Site {
  STANDALONE,
  CLUSTER;

  static final Map<String, String> INTEROP = Map.of("holdfast.redisson.interop", "true");
  static final Map<String, String> TOKENS =
      Map.of("holdfast.redisson.interop", "true", "holdfast.redisson.tokens", "true");

  private static final class Single {
    static final RedisServer SERVER = RedisServer.start();
  }

  private static final class Clustered {
    static final RedisCluster NODES = RedisCluster.start();
  }

  static RedisCluster cluster() {
    return Clustered.NODES;
  }

  List<RedisServer> servers() {
    return this == CLUSTER ? cluster().nodes() : List.of(Single.SERVER);
  }

  RedisServer serverOf(String key) {
    return this == CLUSTER ? cluster().owner(RedisCluster.slot(key)) : Single.SERVER;
  }

  Map<String, String> settings(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(more);
    all.putAll(
        this == CLUSTER ? cluster().settings() : Map.of("holdfast.url", Single.SERVER.url()));
    return all;
  }

  LockManager holdfast(Map<String, String> more) {
    return LockManager.create(settings(more));
  }

  /** Redisson's defaults, but for fewer idle connections and threads, so that it starts quickly. */
  Config redissonConfig() {
    Config config = new Config().setNettyThreads(2).setThreads(2);
    String url = servers().get(0).url();
    if (this == CLUSTER) {
      config.useClusterServers().addNodeAddress(url).setMasterConnectionMinimumIdleSize(2);
    } else {
      config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(2);
    }
    return config;
  }

  RedissonClient redisson() {
    return Redisson.create(redissonConfig());
  }

  static void close(RedissonClient redisson) {
    redisson.shutdown(0, 5, TimeUnit.SECONDS);
  }
}
