package io.holdfast.it.faults.servers;

import io.holdfast.testing.RedisServer;
import java.util.Random;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/**
 * On loopback a replica is hardly ever behind, so a failover loses writes only if it is made to.
 */
final class Replication {
  /** Kills a primary whose replica has had none of its writes for a while. */
  static void cutThenKill(RedisServer primary, RedisServer replica, Random random)
      throws InterruptedException {
    // The primary has no password, and turns away a replica that offers one.
    replica.call(redis -> redis.configSet("masterauth", "wrong"));
    replica.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.MASTER)));
    Fault.last(random);
    primary.kill();
    replica.call(redis -> redis.configSet("masterauth", ""));
  }

  private Replication() {}
}
