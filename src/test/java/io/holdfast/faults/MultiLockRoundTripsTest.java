package io.holdfast.faults;

import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/**
 * A multi-lock asks for all its members at once. These tests hold back the first reply to see it.
 */
@LockTests
class MultiLockRoundTripsTest {
  private static final List<String> MEMBERS = members(10);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFreeMultiLockIsTakenInOneRoundTripAndReleasedInAnother(boolean waits, Rig rig)
      throws Exception {
    Relay relay = rig.relayHere("timeout=1m");
    DistributedLock multi = connected(rig);

    Trap firstGrant = relay.holdNextReply(Relay.SCRIPT);
    Task<LockHandle> taking = rig.call(() -> multi.acquire(waits ? LONG : ZERO));
    eventually().until(() -> held(rig).equals(MEMBERS));
    firstGrant.deliver();
    LockHandle handle = taking.get();

    letConnectionGoIdle(rig);
    Trap firstRelease = relay.holdNextReply(Relay.SCRIPT);
    Task<Void> releasing = rig.start(handle::close);
    eventually().until(() -> held(rig).isEmpty());
    firstRelease.deliver();
    releasing.get();
  }

  @Test
  void soItIsForAnAsynchronousCaller(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=1m");
    DistributedLock multi = connected(rig);

    Trap firstGrant = relay.holdNextReply(Relay.SCRIPT);
    CompletableFuture<LockHandle> taking = multi.acquireAsync(LONG);
    eventually().until(() -> held(rig).equals(MEMBERS));
    firstGrant.deliver();
    LockHandle handle = resultOf(taking);

    letConnectionGoIdle(rig);
    Trap firstRelease = relay.holdNextReply(Relay.SCRIPT);
    CompletableFuture<Void> releasing = handle.closeAsync().toCompletableFuture();
    eventually().until(() -> held(rig).isEmpty());
    firstRelease.deliver();
    resultOf(releasing);
  }

  @Test
  void whileItWaitsForAMemberItHoldsOnlyEarlierOnes(Rig rig) throws Exception {
    DistributedLock busy = rig.there().getLock("m3");
    LockHandle holder = busy.acquire(LONG);

    Task<LockHandle> taking = rig.call(() -> rig.here().getMultiLock(MEMBERS).acquire(LONG));
    eventually().until(() -> busy.info().waiters() == 1);

    assertThat(held(rig)).containsExactly("m0", "m1", "m2", "m3");
    holder.close();
    try (LockHandle handle = taking.get()) {
      assertThat(held(rig)).isEqualTo(handle.names()).isEqualTo(MEMBERS);
    }
  }

  @Test
  void noMemberAfterABusyOneIsTakenEvenForAMoment(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock multi = connected(rig);
    for (int busy : List.of(0, 3)) {
      LockHandle holder = rig.there().getLock("m" + busy).acquire(LONG);
      server.call(Jedis::configResetStat);

      assertThat(multi.tryLock()).isFalse();

      // Each grant stores its token with one SET.
      assertThat(server.info("cmdstat_set")).matches(busy == 0 ? "" : "calls=3,.*");
      holder.close();
    }
  }

  @Test
  void aBusyFirstMemberCostsAHundredScriptsHoweverManyFollow(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    LockHandle holder = rig.there().getLock("m0").acquire(LONG);
    AtomicInteger scripts = new AtomicInteger();
    relay.watch(request -> scripts.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));

    assertThat(rig.here().getMultiLock(members(1_000)).tryLock()).isFalse();

    letConnectionGoIdle(rig);
    assertThat(scripts).hasValueLessThanOrEqualTo(101);
    holder.close();
  }

  @Test
  void membersDoNotEachSendAScriptThatRedisHasLost(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock multi = rig.here().getMultiLock(members(100));
    multi.acquire(LONG).close();
    server.call(Jedis::scriptFlush);
    server.call(Jedis::configResetStat);

    multi.acquire(LONG).close();

    // Once for each of two scripts, and a few more if the calls were resent in several writes.
    assertThat(Integer.parseInt(server.info("cmdstat_eval").split("[=,]", -1)[1]))
        .isBetween(2, 100);
  }

  /** A cluster of one node, used as a standalone server, refuses as some hosted servers do. */
  @Test
  void aServerThatRefusesKeysInSeveralSlotsIsAskedOneByOneFromThenOn(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisCluster.start(1, false, ofSeconds(15))).nodes().get(0);
    rig.configure("url=" + server.url());
    DistributedLock multi = connected(rig);
    String refusals = server.info("errorstat_CROSSSLOT");

    try (LockHandle handle = multi.acquire(ZERO)) {
      assertThat(held(rig)).isEqualTo(handle.names()).isEqualTo(MEMBERS);
    }

    assertThat(refusals).isNotEmpty().isEqualTo(server.info("errorstat_CROSSSLOT"));
  }

  @Test
  void cancellingItWhileTheRepliesAreLateLeavesNothingHeld(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=1m");
    DistributedLock multi = connected(rig);
    Trap firstGrant = relay.holdNextReply(Relay.SCRIPT);
    CompletableFuture<LockHandle> taking = multi.acquireAsync(LONG);
    eventually().until(() -> held(rig).equals(MEMBERS));

    assertThat(taking.cancel(false)).isTrue();
    firstGrant.deliver();

    eventually().until(() -> held(rig).isEmpty());
  }

  @Test
  void aSilentRedisIsReportedAsSuch(Rig rig) throws Exception {
    rig.allowOutageWarnings();
    Relay relay = rig.relayHere("timeout=500ms", "lease=1s");
    DistributedLock multi = connected(rig);
    relay.blackHole();

    assertThatThrownBy(() -> multi.acquire(ofMillis(100)))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageMatching("(?i).*'m0'.*no answer.*");
    relay.heal();
  }

  private static List<String> members(int count) {
    return IntStream.range(0, count).mapToObj(n -> "m" + n).toList();
  }

  private static DistributedLock connected(Rig rig) throws InterruptedException {
    DistributedLock multi = rig.here().getMultiLock(MEMBERS);
    multi.acquire(LONG).close();
    letConnectionGoIdle(rig);
    return multi;
  }

  /** While the connection's thread is still busy, it may send the start of a batch early. */
  private static void letConnectionGoIdle(Rig rig) {
    assertThat(rig.here().getLock("other").isLocked()).isFalse();
  }

  private static List<String> held(Rig rig) {
    return rig.there().list("m", 100).stream().map(LockInfo::name).sorted().toList();
  }
}
