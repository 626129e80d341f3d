package io.holdfast.internal.redis.transport;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Properties;
import redis.clients.jedis.JedisClientConfig;

/** The Jedis on the class path, which is the application's if it has one. */
public final class JedisVersion {
  private JedisVersion() {}

  /**
   * Logs in and exchanges one command in memory. That finds a Jedis that is missing, too old or too
   * new, whatever its number says.
   *
   * @throws IllegalStateException if this Jedis cannot be used
   */
  public static void check() {
    try {
      RedisConnection connection = new RedisConnection("memory");
      InputStream pong = new ByteArrayInputStream(Resp.bytes("+PONG\r\n"));
      connection.logIn(pong, OutputStream.nullOutputStream(), new Login(connection, null, null));
      connection.write(Resp.words("PING"));
      connection.flush();
      connection.read();
    } catch (LinkageError e) {
      throw new IllegalStateException(unfit(e), e);
    }
  }

  /** Whether a client config has {@code SslOptions} and an {@code AuthXManager}. */
  static boolean isAtLeast6() {
    try {
      return JedisClientConfig.class.getMethod("getAuthXManager") != null;
    } catch (NoSuchMethodException older) {
      return false;
    }
  }

  static String unfit(LinkageError error) {
    return "Holdfast cannot use the Jedis on the class path (%s): %s. It works with redis.clients:jedis 5.2 to 8"
        .formatted(number(), error);
  }

  private static String number() {
    Properties build = new Properties();
    try (InputStream in =
        JedisVersion.class.getResourceAsStream("/redis/clients/jedis/pom.properties")) {
      if (in == null) {
        return "missing, or of an unknown version";
      }
      build.load(in);
      return "version " + build.getProperty("version");
    } catch (IOException e) {
      return "of an unknown version";
    }
  }
}
