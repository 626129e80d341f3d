package io.holdfast.internal.redis;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.JedisVersion;
import io.holdfast.internal.redis.transport.TokenShare;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;

/** Opens stores on Redis. */
public final class RedisStores {
  private RedisStores() {}

  /**
   * Opens a store without waiting for Redis, which need not be up.
   *
   * @param endpoints the sentinels, some nodes of the cluster, or else one server
   * @param jedisClientConfig the application's {@link JedisClientConfig}, if it has one for locks
   * @throws IllegalArgumentException if a TLS file cannot be opened
   * @throws IllegalStateException if the Jedis on the class path cannot be used
   */
  public static Server open(
      Settings settings,
      List<Endpoint> endpoints,
      @Nullable Object jedisClientConfig,
      String client,
      Listener listener) {
    JedisVersion.check();
    JedisClientConfig config = (JedisClientConfig) jedisClientConfig;
    return open(settings, endpoints, config, TokenShare.ifPossible(config), client, listener);
  }

  /** For each server of Redlock, what opens it. */
  public static List<Function<Listener, Server>> each(
      Settings settings, @Nullable Object jedisClientConfig, String client) {
    JedisVersion.check();
    JedisClientConfig config = (JedisClientConfig) jedisClientConfig;
    TokenShare tokens = TokenShare.ifPossible(config);
    List<Function<Listener, Server>> servers = new ArrayList<>();
    for (Endpoint endpoint : settings.endpoints()) {
      servers.add(listener -> open(settings, List.of(endpoint), config, tokens, client, listener));
    }
    return servers;
  }

  private static Server open(
      Settings settings,
      List<Endpoint> endpoints,
      @Nullable JedisClientConfig config,
      @Nullable TokenShare tokens,
      String client,
      Listener listener) {
    try {
      Dialer dialer = new Dialer(settings, endpoints.get(0), config, tokens);
      Router router = Router.create(settings, endpoints, dialer);
      RedisStore store =
          new RedisStore(settings, router, describe(settings, endpoints), client, listener);
      store.start();
      return store;
    } catch (RuntimeException | Error e) {
      if (tokens != null) {
        tokens.close();
      }
      throw e;
    }
  }

  private static String describe(Settings settings, List<Endpoint> endpoints) {
    SortedSet<String> urls = new TreeSet<>();
    for (Endpoint endpoint : endpoints) {
      urls.add(endpoint.toString());
    }
    Sentinel sentinel = settings.sentinel();
    return (sentinel == null ? "" : sentinel.master() + " via ").concat(String.join(",", urls));
  }
}
