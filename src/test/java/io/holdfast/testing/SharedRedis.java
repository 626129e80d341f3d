package io.holdfast.testing;

import java.util.List;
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

  /** Testcontainers waits until the port is open, and removes the container after the JVM ends. */
  private static HostAndPort startContainer() {
    GenericContainer<?> redis = new GenericContainer<>("redis:7-alpine");
    redis.addExposedPort(6379);
    // A free port on loopback. The default is every interface, and this Redis has no password.
    redis.setPortBindings(List.of(Port.HOST + "::6379"));
    redis.start();
    return new HostAndPort(Port.HOST, redis.getFirstMappedPort());
  }
}
