package io.holdfast.bench;

import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson with its default settings. The locks used here are renewed, and have no token. */
final class RedissonLocks implements Client {
  private final RedissonClient redisson;

  RedissonLocks(Address address) {
    Config config = new Config();
    if (address.cluster()) {
      config.useClusterServers().addNodeAddress(address.url());
    } else {
      config.useSingleServer().setAddress(address.url());
    }
    redisson = Redisson.create(config);
  }

  @Override
  public Mutex mutex(Kind kind, String name) {
    return Mutex.of(
        switch (kind) {
          case PLAIN -> redisson.getLock(name);
          case FAIR -> redisson.getFairLock(name);
          case READ -> redisson.getReadWriteLock(name).readLock();
          case MULTI ->
              redisson.getMultiLock(
                  Client.members(name).map(redisson::getLock).toArray(RLock[]::new));
        });
  }

  @Override
  public void close() {
    redisson.shutdown(0, 5, TimeUnit.SECONDS);
  }
}
