package io.holdfast.bench;

import io.holdfast.bench.Workload.Network;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** The Redis processes of a run, and what they report about themselves. */
final class Servers implements AutoCloseable {
  private final RedisServer redis = RedisServer.start();
  private final Jedis admin = redis.admin();
  private final DelayLine delayed = new DelayLine(redis.port(), Duration.ofMillis(1));

  /** Started when a row first needs it. */
  private RedisCluster cluster;

  Servers() throws IOException {}

  Address address(Network network) {
    return switch (network) {
      case DIRECT -> new Address(redis.port(), false);
      case DELAYED -> new Address(delayed.port(), false);
      case CLUSTER -> new Address(cluster().nodes().get(0).port(), true);
    };
  }

  /** The user and system time that the network's Redis processes have used. */
  double cpuSeconds(Network network) {
    double seconds = 0;
    for (RedisServer node : network == Network.CLUSTER ? cluster().nodes() : List.of(redis)) {
      String info = node.call(jedis -> jedis.info("cpu"));
      seconds += Double.parseDouble(field(info, "used_cpu_user"));
      seconds += Double.parseDouble(field(info, "used_cpu_sys"));
    }
    return seconds;
  }

  /** A number from the standalone server's {@code INFO}. */
  double statistic(String name) {
    return Double.parseDouble(field(admin.info(), name));
  }

  String version() {
    return field(admin.info(), "redis_version");
  }

  int countKeys(String pattern) {
    return admin.keys(pattern).size();
  }

  long fieldsOf(String key) {
    return admin.hlen(key);
  }

  long bytesOf(String key) {
    return admin.memoryUsage(key, 0);
  }

  double pingMillis(Network network) {
    List<Double> millis = new ArrayList<>();
    try (Jedis jedis = new Jedis(Address.HOST, address(network).port())) {
      for (int i = 0; i < 500; i++) {
        long began = System.nanoTime();
        jedis.ping();
        millis.add((System.nanoTime() - began) / 1e6);
      }
    }
    return Spread.of(millis).median();
  }

  private RedisCluster cluster() {
    if (cluster == null) {
      cluster = RedisCluster.start();
    }
    return cluster;
  }

  private static String field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("This Redis does not report " + name));
  }

  @Override
  public void close() {
    admin.close();
    delayed.close();
    redis.close();
    if (cluster != null) {
      cluster.close();
    }
  }
}
