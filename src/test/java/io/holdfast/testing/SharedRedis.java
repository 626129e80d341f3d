package io.holdfast.testing;

import org.testcontainers.containers.GenericContainer;
import redis.clients.jedis.HostAndPort;

/**
 * One standalone Redis for all the tests that do it no harm, each under its own prefix. It comes
 * from the PATH, or from Docker if the PATH has none, and ends with the JVM.
 */
public final class SharedRedis {
  private static final HostAndPort ADDRESS =
      RedisServer.binary().isPresent() ? RedisServer.start().address() : startContainer();

  private SharedRedis() {}

  public static HostAndPort address() {
    return ADDRESS;
  }

  public static String url() {
    return "redis://" + ADDRESS;
  }

  private static HostAndPort startContainer() {
    GenericContainer<?> redis = new GenericContainer<>("redis:7-alpine");
    redis.addExposedPort(6379);
    redis.start();
    return new HostAndPort(redis.getHost(), redis.getFirstMappedPort());
  }
}
