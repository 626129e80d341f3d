package io.holdfast.faults;

import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.testing.Across;
import io.holdfast.testing.Keys;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** A key that Holdfast did not write counts as held, and is never changed. */
@LockTests
class ForeignKeyTest {
  enum Foreign {
    STRING("SET", "value"),
    LIST("RPUSH", "item"),
    SET("SADD", "member"),
    SORTED_SET("ZADD", "1", "member"),
    STREAM("XADD", "*", "field", "value"),
    HASH("HSET", "0b1c:17", "1"),
    HASH_WITH_OUR_FIELDS("HSET", "mode", "write", "state", "text"),
    LATER_FORMAT("HSET", "mode", "holdfast/2", "state", "text");

    private final String command;
    private final String arguments;

    Foreign(String command, String... arguments) {
      this.command = command;
      this.arguments = String.join(" ", arguments);
    }

    void replace(Jedis redis, byte[] key) {
      List<byte[]> words = new ArrayList<>(List.of(key));
      Stream.of(arguments.split(" ")).forEach(word -> words.add(word.getBytes(UTF_8)));
      redis.del(key);
      redis.sendCommand(() -> command.getBytes(UTF_8), words.toArray(byte[][]::new));
    }
  }

  @ParameterizedTest
  @EnumSource
  void keepsEveryKindOutAndIsLeftAsItWas(Foreign foreign, Rig rig) throws Exception {
    byte[] before = plant(foreign, rig);

    for (Kind kind : Kind.values()) {
      DistributedLock lock = kind.of(rig.here(), rig.name());
      assertThat(lock.tryLock(10, MILLISECONDS)).isFalse();
      assertThat(lock.forceUnlock()).isFalse();
    }
    assertThat(rig.lock().isLocked()).isTrue();
    assertThatThrownBy(() -> rig.lock().acquire(ZERO)).isInstanceOf(LockBusyException.class);
    rig.here().getLock("another").acquire(ZERO).close();
    assertThat(rig.here().list("", 10)).allMatch(lock -> lock.name().equals(rig.name()));
    rig.here().close();

    assertUnchangedAndDelete(before, rig);
  }

  @ParameterizedTest
  @EnumSource
  void inPlaceOfAHeldLockIsALossAndSurvivesTheRelease(Foreign foreign, Rig rig) throws Exception {
    rig.useShortLease();
    rig.allowWarnings("was lost: REMOVED");
    LockHandle closedAtOnce = READ.of(rig.here(), rig.name()).acquire(LONG);
    LockHandle renewed = READ.of(rig.here(), rig.name()).acquire(LONG);

    byte[] before = plant(foreign, rig);

    assertLost(closedAtOnce::close, Reason.REMOVED);
    eventually().until(() -> !renewed.isValid());
    assertLost(renewed::close, Reason.REMOVED);
    rig.here().close();
    assertUnchangedAndDelete(before, rig);
  }

  @ParameterizedTest
  @EnumSource
  void inPlaceOfATokenCounterStopsNeitherLocksNorTokens(Foreign foreign, Rig rig) throws Exception {
    LockHandle first = rig.lock().acquire(LONG);
    first.close();
    Set<byte[]> counters = redis(rig, redis -> redis.keys((rig.prefix() + "*").getBytes(UTF_8)));
    assertThat(counters).hasSize(1);
    redis(
        rig,
        redis -> {
          foreign.replace(redis, counters.iterator().next());
          return null;
        });

    try (LockHandle second = rig.lock().acquire(ZERO)) {
      assertThat(second.token()).isGreaterThan(first.token());
    }
  }

  @Across(
      kinds = {PLAIN, FAIR, READ},
      stores = STANDALONE)
  void aWaiterProceedsWithinTwoSecondsOfItsGoing(Rig rig) throws Exception {
    byte[] before = plant(Foreign.STRING, rig);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(LONG);
    throughout(ofMillis(200), () -> assertThat(waiting).isNotDone());

    assertUnchangedAndDelete(before, rig);

    waiting.get(2, SECONDS).close();
  }

  private static byte[] plant(Foreign foreign, Rig rig) {
    return redis(
        rig,
        redis -> {
          foreign.replace(redis, key(rig));
          return redis.dump(key(rig));
        });
  }

  private static void assertUnchangedAndDelete(byte[] before, Rig rig) {
    redis(
        rig,
        redis -> {
          assertThat(redis.dump(key(rig))).isEqualTo(before);
          assertThat(redis.pttl(key(rig))).isEqualTo(-1);
          return redis.del(key(rig));
        });
  }

  private static byte[] key(Rig rig) {
    return (rig.prefix() + rig.name()).getBytes(UTF_8);
  }

  private static <T> T redis(Rig rig, Function<Jedis, T> commands) {
    return Keys.call(rig.servers().get(0), commands);
  }
}
