package io.holdfast.internal.redis;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;

/** Opens stores on Redis. */
public final class RedisStores {
  private RedisStores() {}

  /**
   * Opens a store without waiting for Redis, which need not be up.
   *
   * @param endpoints the sentinels, some nodes of the cluster, or else one server
   * @param jedisClientConfig the application's {@link JedisClientConfig}, if it has one for locks
   * @throws IllegalArgumentException if a TLS store cannot be opened
   */
  public static Server open(
      Settings settings,
      List<Endpoint> endpoints,
      @Nullable Object jedisClientConfig,
      String client,
      Listener listener) {
    JedisClientConfig config = (JedisClientConfig) jedisClientConfig;
    if (settings.tls().trustStore() != null || settings.tls().keyStore() != null) {
      TlsLayer.check(settings.tls());
    }
    Router router = router(settings, endpoints, new Dialer(settings, endpoints.get(0), config));
    RedisStore store =
        new RedisStore(settings, router, describe(settings, endpoints), client, listener);
    store.start();
    return store;
  }

  private static Router router(Settings settings, List<Endpoint> endpoints, Dialer dialer) {
    List<HostAndPort> addresses = new ArrayList<>();
    for (Endpoint endpoint : endpoints) {
      HostAndPort address = new HostAndPort(endpoint.host(), endpoint.port());
      if (!addresses.contains(address)) {
        addresses.add(address);
      }
    }
    Sentinel sentinel = settings.sentinel();
    if (sentinel != null) {
      return new SentinelRouter(settings, dialer, addresses, sentinel);
    }
    return settings.topology() == Topology.CLUSTER
        ? new ClusterRouter(settings, dialer, addresses)
        : new StandaloneRouter(settings, dialer, addresses.get(0));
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
