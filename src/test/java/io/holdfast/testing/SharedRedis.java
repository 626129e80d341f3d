package io.holdfast.testing;

import java.util.List;
import org.testcontainers.containers.GenericContainer;
import redis.clients.jedis.HostAndPort;

/**
 * One standalone Redis for all the tests that do it no harm, each under its own prefix. It comes
 * from the PATH, or from Docker if the PATH has none, and ends with the JVM.
 */
public final class SharedRedis {
  /** What {@code -Dtests.server} puts in the place of a plain Redis, or "". */
  private static final String VARIANT = System.getProperty("tests.server", "");

  private static final HostAndPort ADDRESS = start();
  private static final HostAndPort ENTRANCE =
      VARIANT.equals("twemproxy") ? untilExit(OtherServer.twemproxy(ADDRESS)) : ADDRESS;

  private SharedRedis() {}

  /** The server that has the keys. */
  public static HostAndPort address() {
    return ADDRESS;
  }

  public static String url() {
    return "redis://" + ENTRANCE;
  }

  private static HostAndPort start() {
    return switch (VARIANT) {
      case "", "twemproxy" ->
          RedisServer.binary().isPresent() ? RedisServer.start().address() : startContainer();
      case "no-time" -> {
        RedisServer server = RedisServer.start();
        server.call(redis -> redis.aclSetUser("default", "-time"));
        yield server.address();
      }
      case "kvrocks" -> untilExit(OtherServer.kvrocks());
      default -> throw new IllegalArgumentException("There is no tests.server " + VARIANT);
    };
  }

  private static HostAndPort untilExit(OtherServer server) {
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server.address();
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
