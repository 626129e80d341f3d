package io.holdfast.bench;

import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;

/** Spring Integration's registry in pub/sub mode, on Jedis, with a connection for every thread. */
final class SpringLocks implements Client {
  private final JedisConnectionFactory connections;
  private final RedisLockRegistry registry;

  SpringLocks(Address address, int threads) {
    int size = threads + 2; // The subscription takes connections from the same pool.
    GenericObjectPoolConfig<Object> pool = new GenericObjectPoolConfig<>();
    pool.setMaxTotal(size);
    pool.setMaxIdle(size);
    connections =
        new JedisConnectionFactory(
            new RedisStandaloneConfiguration(Address.HOST, address.port()),
            JedisClientConfiguration.builder().usePooling().poolConfig(pool).build());
    connections.afterPropertiesSet();
    registry = new RedisLockRegistry(connections, "spring");
    registry.setRedisLockType(RedisLockRegistry.RedisLockType.PUB_SUB_LOCK);
  }

  @Override
  public Mutex mutex(Kind kind, String name) {
    if (kind != Kind.PLAIN) {
      throw new IllegalArgumentException("Spring Integration has no lock of the kind " + kind);
    }
    return Mutex.of(registry.obtain(name));
  }

  @Override
  public void close() {
    registry.destroy();
    connections.destroy();
  }
}
