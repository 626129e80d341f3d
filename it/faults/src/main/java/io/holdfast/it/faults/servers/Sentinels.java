package io.holdfast.it.faults.servers;

import static org.awaitility.Awaitility.await;

import io.holdfast.it.faults.servers.Fault.Repair;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.SentinelSet;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * A primary, one replica and three sentinels. The sentinels are quick to give a primary up only
 * while one is being killed: a failover at another time would lose writes under the wrong name.
 */
final class Sentinels implements Deployment {
  private static final Duration PATIENT = Duration.ofMinutes(1);
  private static final Duration QUICK = Duration.ofSeconds(1);

  private final SentinelSet set = SentinelSet.start(3, PATIENT, List.of());
  private final int replicaAcks;

  Sentinels(int replicaAcks) {
    this.replicaAcks = replicaAcks;
    set.awaitReady();
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(set.settings());
    settings.put("holdfast.replica-acks", Integer.toString(replicaAcks));
    return settings;
  }

  @Override
  public List<RedisServer> servers() {
    return set.servers();
  }

  @Override
  public List<RedisServer> endpoints() {
    return Stream.concat(set.servers().stream(), set.sentinels().stream()).toList();
  }

  @Override
  public List<Fault> faults() {
    // The only replica is the one that gets promoted, so what it has confirmed survives a failover.
    // Nothing survives a primary that comes back empty before one: the replica copies it.
    boolean confirmed = replicaAcks > 0;
    return List.of(
        new Fault("Failover, old primary still up", confirmed, random -> failover()),
        new Fault("Primary killed, replica behind", confirmed, this::crash),
        Fault.losingWrites("Primary restarts empty", random -> restartEmpty()));
  }

  @Override
  public void close() {
    set.close();
  }

  /**
   * A sentinel may accept a failover and then abandon it, so it is asked until one has happened.
   */
  private Repair failover() {
    RedisServer next = set.replica();
    RedisServer sentinel = set.sentinels().get(0);
    await("a sentinel has promoted " + next)
        .dontCatchUncaughtExceptions()
        .atMost(PATIENT)
        .pollDelay(Duration.ZERO)
        .ignoreException(JedisDataException.class)
        .until(() -> sentinel.call(redis -> promote(redis, next)));
    set.awaitPrimary(next);
    return set::awaitReady;
  }

  /** Asks only between failovers, or a request could undo the one that has just ended. */
  private static boolean promote(Jedis sentinel, RedisServer next) {
    Map<String, String> primary = sentinel.sentinelMaster(SentinelSet.MASTER);
    boolean promoted = Integer.toString(next.port()).equals(primary.get("port"));
    if (!promoted && !primary.containsKey("failover-state")) {
      sentinel.sentinelFailover(SentinelSet.MASTER);
    }
    return promoted;
  }

  private Repair crash(Random random) throws InterruptedException {
    RedisServer primary = set.primary();
    RedisServer replica = set.replica();
    giveUpAfter(QUICK);
    Replication.cutThenKill(primary, replica, random);
    return () -> {
      set.awaitPrimary(replica);
      giveUpAfter(PATIENT);
      primary.restartWith("--replicaof", Port.HOST, Integer.toString(replica.port()));
      set.awaitReady();
    };
  }

  private Repair restartEmpty() {
    set.primary().restartWith();
    return set::awaitReady;
  }

  private void giveUpAfter(Duration silence) {
    Map<String, String> option =
        Map.of("down-after-milliseconds", Long.toString(silence.toMillis()));
    for (RedisServer sentinel : set.sentinels()) {
      sentinel.call(redis -> redis.sentinelSet(SentinelSet.MASTER, option));
    }
  }
}
