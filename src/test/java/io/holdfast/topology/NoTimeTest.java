package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/**
 * A user that may not call {@code TIME}, as on ElastiCache Serverless. The suite {@code no-time}
 * runs the contract tests as such a user. These need Redis 7.
 */
@LockTests
class NoTimeTest {
  @Test
  void tokensRiseBesideANodeThatHasTime(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    List<DistributedLock> locks = List.of(rig.lock(), rig.lock(withoutTime(rig, server)));
    long last = 0;

    for (int i = 0; i < 600; i++) {
      if (i % 25 == 0) {
        // The counter is lost, at once after a grant and long after the loss before.
        server.call(Jedis::flushAll);
      } else if (i % 25 == 1) {
        Thread.sleep(2);
      }
      try (LockHandle hold = locks.get(i / 3 % 2).withLease(LONG).acquire(LONG)) {
        assertThat(rig.token(hold)).isGreaterThan(last);
        last = rig.token(hold);
      }
    }
  }

  @Test
  void bothKindsOfNodeAgreeOnWhenALeaseEnds(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    LockManager restricted = withoutTime(rig, server);
    rig.allowWarnings("was lost: EXPIRED");

    for (List<LockManager> pair :
        List.of(List.of(restricted, rig.here()), List.of(rig.here(), restricted))) {
      LockHandle first = rig.lock(pair.get(0)).withLease(SHORT_LEASE).acquire(LONG);
      try (LockHandle second = rig.lock(pair.get(1)).acquire(LONG)) {
        assertThat(first.isValid()).isFalse();
        assertThat(rig.token(second)).isGreaterThan(rig.token(first));
      }
    }
  }

  @Test
  void keysThatHaveNoTtlAreLeftAsTheyWere(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock lock = rig.lock(withoutTime(rig, server));
    String key = rig.prefix() + rig.name();
    assertWorks(lock);
    server.call(redis -> redis.set(key, "theirs"));

    assertThat(lock.tryLock()).isFalse();
    assertThat(lock.isLocked()).isTrue();

    assertThat(server.<String>call(redis -> redis.get(key))).isEqualTo("theirs");
    assertThat(server.info("db0")).startsWith("keys=2,expires=0");
    server.call(redis -> redis.del(key));
  }

  @Test
  void aLockWhoseTtlWasRemovedStillExcludesAndCanBeReleased(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    LockManager restricted = withoutTime(rig, server);
    LockHandle hold = rig.lock().acquire(LONG);
    server.call(redis -> redis.persist(rig.prefix() + rig.name()));

    assertThat(rig.lock(restricted).tryLock()).isFalse();

    hold.close();
    assertWorks(rig.lock(restricted));
  }

  @Test
  void evictingFromALockThatHasGoneFindsNothing(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("default", "-time"));
    Relay relay = rig.relayHere();
    LockHandle hold = rig.rival().acquire(LONG);
    var inspection = relay.holdNextReply(Relay.SCRIPT);
    var removed = rig.call(rig.lock()::forceUnlock);
    inspection.awaitSprung();

    hold.close();
    inspection.deliver();

    assertThat(removed.get()).isFalse();
  }

  @Test
  void aFullRedisStillRenewsAndReleases(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.useShortLease();
    DistributedLock lock = rig.lock(withoutTime(rig, server));
    try (LockHandle hold = lock.acquire(LONG)) {
      server.call(redis -> redis.configSet("maxmemory", "1"));
      throughout(SHORT_LEASE.multipliedBy(2), () -> assertThat(hold.isValid()).isTrue());
    }

    assertThat(lock.isLocked()).isFalse();
    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(lock::tryLock)
        .withMessageContaining("OOM");
  }

  @Test
  void withNeitherClockBothAreNamed(Rig rig) {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("default", "-time", "-pexpiretime"));

    assertRefused(rig.lock()).withMessageContainingAll("use TIME", "PEXPIRETIME");
  }

  @Test
  void aLockWhoseTtlWasRemovedIsListedAndRenewed(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure("lease=3s");
    LockManager restricted = withoutTime(rig, server);
    try (LockHandle hold = rig.lock(restricted).acquire(LONG)) {
      server.call(redis -> redis.persist(rig.prefix() + rig.name()));
      assertThat(restricted.list("", 10)).hasSize(1);
      server.call(redis -> redis.persist(rig.prefix() + rig.name()));

      throughout(ofSeconds(4), () -> assertThat(hold.isValid()).isTrue());
    }
  }

  private static LockManager withoutTime(Rig rig, RedisServer server) {
    server.call(redis -> redis.aclSetUser("app", "on", ">pw", "~*", "&*", "+@all", "-time"));
    return rig.newManager("url=" + Checks.url(server, "app", "pw"));
  }
}
