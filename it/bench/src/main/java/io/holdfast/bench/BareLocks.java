package io.holdfast.bench;

import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/**
 * The floor: the two cheapest commands that resemble a lock, on a connection of the thread's own.
 * It cannot wait, and would delete another holder's key.
 */
final class BareLocks implements Client {
  private final Address address;
  private final List<Jedis> connections = new ArrayList<>();

  BareLocks(Address address) {
    this.address = address;
  }

  @Override
  public Mutex mutex(Kind kind, String name) {
    Jedis jedis = new Jedis(Address.HOST, address.port());
    connections.add(jedis);
    String key = "bare:" + name;
    SetParams ifAbsent = SetParams.setParams().nx().px(30_000);
    return new Mutex(
        () -> {
          if (jedis.set(key, "held", ifAbsent) == null) {
            throw new IllegalStateException("SET NX found " + key + " taken");
          }
        },
        () -> jedis.del(key));
  }

  @Override
  public void close() {
    connections.forEach(Jedis::close);
  }
}
