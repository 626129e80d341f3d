package io.holdfast.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** Looks at Redis behind the managers' backs. */
public final class Keys {
  private Keys() {}

  public static <T> T call(HostAndPort server, Function<Jedis, T> commands) {
    try (Jedis redis = new Jedis(server, new Admin(null, null))) {
      return commands.apply(redis);
    }
  }

  /**
   * The keys under a prefix and their fields, but for those that outlast a lock by design: token
   * counters, reports of blocked threads, and a hash that only bars a late request until it
   * expires.
   */
  public static List<String> leftOn(HostAndPort server, String prefix) {
    return call(
        server,
        redis -> {
          List<String> left = new ArrayList<>();
          for (byte[] key : redis.keys((prefix + "*").getBytes(UTF_8))) {
            boolean noLock = new String(key, ISO_8859_1).indexOf(0xFF) >= 0;
            if (!noLock) {
              List<String> fields =
                  redis.hkeys(key).stream().map(f -> new String(f, UTF_8)).toList();
              if (redis.pttl(key) == -1 || !onlyBars(fields)) {
                left.add(new String(key, UTF_8) + " " + fields + " on " + server);
              }
            }
          }
          return left;
        });
  }

  private static boolean onlyBars(List<String> fields) {
    return fields.stream().anyMatch(field -> field.startsWith("b:"))
        && fields.stream().allMatch(field -> field.matches("mode|state|b:.*"));
  }
}
