package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.SentinelSet.MASTER;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static io.holdfast.topology.Checks.use;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static redis.clients.jedis.args.ClientType.PUBSUB;
import static redis.clients.jedis.params.ClientKillParams.clientKillParams;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.SentinelSet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@LockTests
class SentinelTest {
  @Test
  void afterAFailoverEverythingLeavesTheOldPrimaryThoughItIsStillUp(Rig rig) throws Exception {
    SentinelSet set = start(rig, 3, ofMinutes(1));
    RedisServer old = set.primary();
    rig.allowWarnings("could not be renewed");
    LockManager listening = rig.newManager(ENDLESS_LEASE);
    LockHandle hold = rig.lock(rig.newManager("lease=6s")).acquire(LONG);
    CompletableFuture<LockHandle> waiter = rig.rival().acquireAsync(ofMinutes(2));
    rig.awaitWaiters(1);

    RedisServer promoted = set.failover();

    awaitSubscribers(rig, promoted, 3);
    awaitSubscribers(rig, old, 0);
    assertHearsMessages(rig, listening);
    assertThat(old.<String>call(redis -> redis.clientList())).doesNotContain("cmd=eval");
    throughout(ofSeconds(6), () -> assertThat(hold.isValid() && !waiter.isDone()).isTrue());
    hold.close();
    try (LockHandle next = resultOf(waiter)) {
      assertThat(next.token()).isGreaterThan(hold.token());
      assertThat(Keys.leftOn(promoted.address(), rig.prefix())).hasSize(1);
    }
    assertThat(Keys.leftOn(promoted.address(), rig.prefix())).isEmpty();
  }

  @Test
  void aHoldOutlivesItsPrimary(Rig rig) throws Exception {
    SentinelSet set = start(rig, 1, ofSeconds(3));
    rig.allowWarnings("could not be renewed");
    LockHandle hold = rig.lock(rig.newManager(ENDLESS_LEASE)).acquire(LONG);

    set.killPrimary();

    assertThat(rig.rival().tryAcquire(ofSeconds(1))).isEmpty();
    hold.close();
    assertWorks(rig.rival());
  }

  @Test
  void oneSentinelThatAnswersIsEnough(Rig rig) throws Exception {
    SentinelSet set = start(rig, 3, ofMinutes(1));
    set.sentinels().get(0).freeze();
    set.sentinels().get(1).kill();

    assertWorks(rig.lock(rig.newManager("timeout=2m")));
  }

  @Test
  void aSentinelWithOldNewsIsNotFollowedEvenWhenThePrimaryDropsAConnection(Rig rig)
      throws Exception {
    SentinelSet stale = start(rig, 1, ofMinutes(1));
    RedisServer promoted = followAFailoverThenLoseItsSentinel(rig, stale);
    awaitSubscribers(rig, stale.primary(), 0);

    promoted.call(redis -> redis.clientKill(clientKillParams().type(PUBSUB)));

    throughout(ofSeconds(3), () -> assertThat(channelsOn(stale.primary())).isEmpty());
    awaitSubscribers(rig, promoted, 1);
  }

  @Test
  void aMajorityOverrulesASentinelThatIsGoneWithItsPrimary(Rig rig) throws Exception {
    rig.allowOutageWarnings();
    SentinelSet others = start(rig, 2, ofMinutes(1));

    followAFailoverThenLoseItsSentinel(rig, others).kill();

    assertWorks(rig.lock());
    awaitSubscribers(rig, others.primary(), 1);
  }

  @Test
  void aSentinelThatWasSetUpAnewIsFollowedThoughItsEpochIsLower(Rig rig) throws Exception {
    rig.allowOutageWarnings();
    SentinelSet set = start(rig, 1, ofMinutes(1));
    RedisServer promoted = set.failover();
    RedisServer fresh = rig.closeLater(RedisServer.start());
    LockManager manager = rig.newManager();
    awaitSubscribers(rig, promoted, 1);

    RedisServer sentinel = set.sentinels().get(0);
    sentinel.call(redis -> redis.sentinelRemove(MASTER));
    sentinel.call(redis -> redis.sentinelMonitor(MASTER, Port.HOST, fresh.port(), 1));
    promoted.kill();

    assertWorks(rig.lock(manager));
    awaitSubscribers(rig, fresh, 1);
  }

  @Test
  void aServerThatIsNotAPrimaryIsNotUsed(Rig rig) {
    SentinelSet set = start(rig, 1, ofMinutes(1));
    Port nobody = rig.closeLater(Port.reserve());
    set.primary().call(redis -> redis.replicaof(Port.HOST, nobody.number()));

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.lock()::isLocked)
        .withMessageContaining("is not a primary");
  }

  @Test
  void aWrongMasterNameIsRefusedWithItsSetting(Rig rig) {
    start(rig, 1, ofMinutes(1));

    assertRefused(rig.lock(rig.newManager("sentinel.master=lokcs")))
        .withMessageContainingAll("'lokcs'", "holdfast.sentinel.master");
  }

  @Test
  void sentinelsAndPrimaryHaveTheirOwnCredentials(Rig rig) throws Exception {
    SentinelSet set =
        rig.closeLater(SentinelSet.start(1, ofMinutes(1), List.of("user watch on >eye +@all")));
    set.primary().call(redis -> redis.aclSetUser("app", "on", ">key", "~*", "&*", "+@all"));
    use(rig, set.settings());
    rig.configure("username=app", "password=key", "sentinel.username=watch");

    assertWorks(rig.lock(rig.newManager("sentinel.password=eye")));
    assertThat(set.primary().<String>call(redis -> redis.clientList())).contains("user=app");
    assertRefused(rig.lock(rig.newManager("sentinel.password=blind")), "blind")
        .withMessageContaining("WRONGPASS");
  }

  private static SentinelSet start(Rig rig, int sentinels, Duration downAfter) {
    SentinelSet set = rig.closeLater(SentinelSet.start(sentinels, downAfter, List.of()));
    use(rig, set.settings());
    return set;
  }

  /**
   * Returns the primary that {@code rig.here()} then uses. The other sentinels never hear of it.
   */
  private static RedisServer followAFailoverThenLoseItsSentinel(Rig rig, SentinelSet others) {
    SentinelSet current = start(rig, 1, ofMinutes(1));
    RedisServer promoted = current.failover();
    rig.configure("url=" + others.url() + "," + current.url());
    rig.here();
    awaitSubscribers(rig, promoted, 1);
    current.sentinels().get(0).kill();
    return promoted;
  }

  private static List<String> channelsOn(RedisServer server) {
    return server.call(redis -> redis.pubsubChannels("t*"));
  }
}
