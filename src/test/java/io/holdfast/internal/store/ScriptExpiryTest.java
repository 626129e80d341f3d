package io.holdfast.internal.store;

import static io.holdfast.internal.store.Requests.LEASE;
import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static io.holdfast.internal.store.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/**
 * {@code PEXPIRE} deletes a key whose new TTL ends while the command runs, as one of 1 ms can. A
 * write after that would make part of a lock, which never expires and which no script can read.
 */
class ScriptExpiryTest {
  private static RedisServer server;
  private static Jedis redis;

  private final ManualClock clock = new ManualClock();
  private final Scripts scripts = new Scripts(redis, clock::micros);

  @BeforeAll
  static void start() {
    server = RedisServer.start();
    redis = server.admin();
  }

  @AfterAll
  static void stop() {
    redis.close();
    server.close();
  }

  @Test
  void aWaiterLeavesInTheLastMillisecondOfTheHolder() {
    join("holder:1");
    clock.skipMicros(1_000 * (LEASE.leaseMillis() - 1));
    join("waiter:1");

    assertKeyIsGoneAfter(1, () -> scripts.release(new Release(NAME, "waiter:1", true, 0)));
  }

  @Test
  void theLockIsHandedToAWaiterInTheLastMillisecondOfItsSession() {
    join("holder:1");
    join("waiter:1");
    clock.skipMicros(1_000 * (Store.SESSION_MILLIS - 1));

    assertKeyIsGoneAfter(1, () -> scripts.release(new Release(NAME, "holder:1", false, 0)));
  }

  @Test
  void aReaderIsEvictedInTheLastMillisecondOfTheOther() {
    scripts.acquire(request(NAME, "reader:1", Request.SHARED, false), true);
    clock.skipMicros(1_000 * (LEASE.leaseMillis() - 1));
    scripts.acquire(request(NAME, "reader:2", Request.SHARED, false), true);

    assertKeyIsGoneAfter(1, () -> scripts.evict(NAME, List.of("reader:2")));
  }

  @Test
  void redisStallsForAWholeLeaseDuringARenewal() {
    long token = ((Answer.Granted) join("holder:1")).token();

    assertKeyIsGoneAfter(
        (int) LEASE.leaseMillis(), () -> scripts.renew(NAME, "holder:1", token, LEASE, OWNER));
  }

  private void assertKeyIsGoneAfter(int stallMillis, Runnable operation) {
    scripts.useLimits(Map.of("STALL", stallMillis));
    operation.run();
    assertThat(redis.hkeys(NAME)).isEmpty();
  }

  private Answer join(String id) {
    return scripts.acquire(request(NAME, id, Request.EXCLUSIVE, true), true);
  }
}
