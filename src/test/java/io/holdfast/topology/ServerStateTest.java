package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertWorks;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

@LockTests
class ServerStateTest {
  @Test
  void readOnly(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Port nobody = rig.closeLater(Port.reserve());
    ridesOut(
        rig,
        "READONLY",
        () -> server.call(redis -> redis.replicaof(Port.HOST, nobody.number())),
        () -> server.call(Jedis::replicaofNoOne));
  }

  @Test
  void tooFewReplicasToWrite(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    if (server.info("redis_version").startsWith("6.")) {
      // As the manual warns, this version does not hold scripts to the setting.
      set(server, "min-replicas-to-write", "1");
      assertWorks(rig.lock());
      return;
    }
    ridesOut(
        rig,
        "NOREPLICAS",
        () -> set(server, "min-replicas-to-write", "1"),
        () -> set(server, "min-replicas-to-write", "0"));
  }

  @Test
  void busyWithAScript(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    set(server, "lua-time-limit", "10");
    ridesOut(
        rig,
        "BUSY",
        () -> {
          rig.call(() -> server.call(redis -> redis.eval("while true do end")));
          awaitError(server, "BUSY");
        },
        () -> server.call(Jedis::scriptKill));
  }

  @Test
  void loadingItsData(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.restartWith("--appendonly", "yes");
    server.call(redis -> redis.eval("for i = 1, 120000 do redis.call('INCR', 'filler') end"));
    ridesOut(
        rig,
        "LOADING",
        () -> {
          rig.start(() -> server.restartWith("--appendonly", "yes", "--key-load-delay", "100"));
          awaitError(server, "LOADING");
        },
        () -> server.restartWith("--appendonly", "yes"));
  }

  @Test
  void fullMemoryRefusesNewLocksButNeitherRenewalNorRelease(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.useShortLease();
    LockHandle hold = rig.lock().acquire(LONG);

    set(server, "maxmemory", "1");

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.here().getLock("another")::tryLock)
        .withMessageContaining("OOM");
    throughout(SHORT_LEASE.multipliedBy(2), () -> assertThat(hold.isValid()).isTrue());
    hold.close();
    assertThat(rig.rival().isLocked()).isFalse();
    set(server, "maxmemory", "0");
    assertWorks(rig.lock());
  }

  @Test
  void fullMemoryLetsOneOfSeveralReadersLeave(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock read = rig.here().getReadWriteLock(rig.name()).readLock();
    List<LockHandle> readers = List.of(read.acquire(LONG), read.acquire(LONG), read.acquire(LONG));
    set(server, "maxmemory", "1");

    readers.get(1).close();

    assertThat(read.info().holders()).hasSize(2);
    readers.forEach(LockHandle::close);
    set(server, "maxmemory", "0");
  }

  @Test
  void scriptsFlushedBeforeEveryStepAreSentAgain(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.useShortLease();
    Relay relay = rig.relayHere();
    relay.watch(request -> server.call(Jedis::scriptFlush));
    assertWorks(rig.lock());

    try (LockHandle hold = rig.lock().acquire(LONG)) {
      throughout(SHORT_LEASE.multipliedBy(2), () -> assertThat(hold.isValid()).isTrue());
      assertThat(rig.here().list("", 5)).hasSize(1);
    }

    rig.assertFree();
    assertThat(server.info("errorstat_NOSCRIPT")).isNotEmpty();
  }

  @Test
  void anEvictionPolicyIsWarnedOfOnceEvenIfRedisStartsLate(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.kill();
    DistributedLock lock = rig.lock();

    server.restartWith("--maxmemory-policy", "volatile-lru");

    assertThat(rig.awaitWarning("eviction policy")).contains("volatile-lru", "noeviction");
    server.restart();
    assertWorks(lock);
    assertThat(rig.warnings()).hasSize(1);
  }

  @Test
  void theEvictionPolicyIsAlsoReadWhereOnlyConfigIsAllowed(Rig rig) {
    RedisServer server = rig.ownServer();
    set(server, "maxmemory-policy", "allkeys-lfu");
    server.call(redis -> redis.aclSetUser("default", "-info"));

    rig.here();

    assertThat(rig.awaitWarning("eviction policy")).contains("allkeys-lfu");
  }

  /** Meets the state while acquiring, waiting, renewing and releasing. */
  private static void ridesOut(Rig rig, String code, Runnable enter, Runnable leave)
      throws Exception {
    LockManager manager = rig.newManager("lease=18s");
    LockHandle released = rig.lock(manager).acquire(LONG);
    LockHandle kept = manager.getLock("kept").acquire(LONG);
    CompletableFuture<LockHandle> waiter = rig.rival().acquireAsync(ofMinutes(1));
    rig.awaitWaiters(1);

    enter.run();
    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(() -> manager.getLock("new").tryAcquire(ofMillis(300)))
        .withMessageContaining(code);
    released.close();
    rig.awaitWarning("could not be renewed");
    assertThat(waiter).isNotDone();
    leave.run();

    resultOf(waiter).close();
    eventually().until(() -> kept.remaining().compareTo(ofSeconds(13)) > 0);
    kept.close();
    assertWorks(manager.getLock("new"));
  }

  private static void awaitError(RedisServer server, String code) {
    eventually()
        .untilAsserted(
            () ->
                assertThatExceptionOfType(JedisDataException.class)
                    .isThrownBy(() -> server.call(Jedis::dbSize))
                    .withMessageStartingWith(code));
  }

  private static void set(RedisServer server, String key, String value) {
    server.call(redis -> redis.configSet(key, value));
  }
}
