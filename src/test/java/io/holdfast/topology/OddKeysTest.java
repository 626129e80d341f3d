package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@LockTests
class OddKeysTest {
  private static final List<BiConsumer<Jedis, byte[]>> ODD =
      List.of(
          (redis, key) -> redis.set(key, bytes("text")),
          (redis, key) -> redis.set(key, bytes("-5")),
          (redis, key) -> redis.set(key, bytes("nan")),
          (redis, key) -> redis.set(key, bytes("1e300")),
          (redis, key) -> redis.set(key, bytes(Long.toString(Long.MAX_VALUE))),
          (redis, key) -> redis.rpush(key, bytes("item")),
          (redis, key) -> redis.hset(key, bytes("owner"), bytes("1")),
          (redis, key) -> redis.hset(key, bytes("mode"), bytes("holdfast/2")));

  @Test
  void aKeyThatIsNotOursCountsAsHeldAndIsNeverChanged(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    byte[] key = bytes(rig.prefix() + rig.name());
    DistributedLock lock = rig.lock();

    try (Jedis redis = server.admin()) {
      for (BiConsumer<Jedis, byte[]> odd : ODD) {
        odd.accept(redis, key);
        byte[] before = redis.dump(key);

        assertThat(lock.tryLock()).isFalse();
        assertThat(lock.isLocked()).isTrue();
        assertThat(lock.forceUnlock()).isFalse();
        assertThat(rig.here().list("", 5)).isEmpty();
        CompletableFuture<LockHandle> waiter = lock.acquireAsync(LONG);
        assertThat(rig.rival().tryAcquire(ofMillis(50))).isEmpty();

        assertThat(redis.dump(key)).isEqualTo(before);
        assertThat(redis.pttl(key)).isEqualTo(-1);
        redis.del(key);
        resultOf(waiter).close();
      }
    }
  }

  @Test
  void aLockThatIsOverwrittenIsLostAndItsReleaseLeavesTheKeyAlone(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.useShortLease();
    rig.allowWarnings("was lost: REMOVED");
    String key = rig.prefix() + rig.name();
    LockHandle hold = rig.lock().acquire(LONG);

    server.call(redis -> redis.set(key, "theirs"));

    eventually().until(() -> !hold.isValid());
    assertLost(hold::close, Reason.REMOVED);
    assertThat(server.<String>call(redis -> redis.getDel(key))).isEqualTo("theirs");
  }

  @Test
  void tokensKeepRisingWhateverIsPutInTheCountersPlace(Rig rig) {
    RedisServer server = rig.ownServer();
    DistributedLock lock = rig.lock();
    long last = lock.lockAndGetToken();
    lock.unlock();

    try (Jedis redis = server.admin()) {
      byte[] counter = redis.randomBinaryKey();
      for (BiConsumer<Jedis, byte[]> odd : ODD) {
        assertThat(redis.del(counter)).isOne();
        odd.accept(redis, counter);

        long token = lock.lockAndGetToken();
        lock.unlock();

        assertThat(token).isStrictlyBetween(last, 1L << 53);
        last = token;
      }
    }
  }

  @Test
  void withNoPrefixListShowsOnlyLocks(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(r -> r.eval("for i = 1, 3000 do redis.call('HSET', 'user:' .. i, 'a', 1) end"));
    server.call(redis -> redis.hset(new byte[] {(byte) 0xC3}, bytes("a"), bytes("b")));
    LockManager manager = rig.newManager("prefix=none");

    try (LockHandle hold = manager.getLock("user:x").acquire(LONG)) {
      assertThat(manager.list("", 10)).extracting(LockInfo::name).isEqualTo(hold.names());
    }
  }

  @Test
  void aPrefixIsPlainTextToList(Rig rig) throws Exception {
    rig.ownServer();
    LockManager odd = rig.newManager("prefix=[a]*?\\");
    LockHandle ours = odd.getLock("ours").acquire(LONG);
    LockHandle theirs = rig.newManager("prefix=a").getLock("x*theirs").acquire(LONG);

    assertThat(odd.list("", 10)).extracting(LockInfo::name).containsExactly("ours");

    ours.close();
    theirs.close();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
