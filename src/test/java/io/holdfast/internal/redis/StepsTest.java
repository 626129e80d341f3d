package io.holdfast.internal.redis;

import static io.holdfast.internal.store.Request.EXCLUSIVE;
import static io.holdfast.internal.store.Request.SHARED;
import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Operations of the store that take several scripts, because each does only so much. */
@LockTests
class StepsTest {
  private static final String PREFIX = "steps:";
  private static final String INTEROP = "redisson.interop=true";
  private static final long MINUTE = 60_000;

  @Test
  void oneAttemptGetsPastDeadReaders(Rig rig) throws Exception {
    rig.ownServer();
    for (String interop : List.of("redisson.interop=false", INTEROP)) {
      try (Server store = open(rig, interop)) {
        killReaders(store, 1_000);

        assertThat(resultOf(take(store, "w:1", EXCLUSIVE, MINUTE, false)))
            .isInstanceOf(Answer.Granted.class);
        assertThat(release(store, "w:1", 0)).isTrue();
      }
    }
  }

  @Test
  void anAttemptThatRunsOutOfTimeFailsAndItsWorkIsKept(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(server));
    try (Server store = open(rig);
        Server far = open(rig, "url=" + relay.url(), "timeout=1s")) {
      killReaders(store, 3_000);
      long fields = server.call(redis -> redis.hlen(PREFIX + NAME));
      // Time for four scripts at most, since a slow machine has cleared many readers already.
      relay.delay(ofMillis(125));

      assertThat(failureOf(take(far, "w:1", EXCLUSIVE, MINUTE, false)))
          .isInstanceOf(StoreException.class);

      assertThat((long) server.call(redis -> redis.hlen(PREFIX + NAME))).isBetween(1L, fields - 1);
    }
  }

  @Test
  void aReleaseAdmitsEveryReaderBeforeItEnds(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig)) {
      queueReadersBehindAWriter(store, 1_000);

      assertThat(release(store, "w:1", 0)).isTrue();

      assertThat(resultOf(store.inspect(NAME)).holdings()).hasSize(1_000);
    }
  }

  @Test
  void aReleaseSucceedsThoughItsFurtherStepsFail(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url())) {
      // So that Redis knows the scripts, and each takes one request.
      resultOf(store.evict(NAME, List.of("none:1")));
      release(store, "none:1", 0);
      queueReadersBehindAWriter(store, 1_000);
      AtomicInteger scripts = new AtomicInteger();
      relay.cutAtNextReply(Relay.SCRIPT.and(request -> scripts.incrementAndGet() == 2));

      assertThat(release(store, "w:1", 0)).isTrue();

      assertThat(resultOf(store.inspect(NAME)).waiters()).isPositive();
    }
  }

  @Test
  void noScriptOfAnEvictionRemovesEveryHolder(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url())) {
      takeAll(store, 1_050, MINUTE, false);
      AtomicInteger longest = new AtomicInteger();
      relay.watch(request -> longest.accumulateAndGet(request.size(), Math::max));

      assertThat(resultOf(store.evict(NAME, ids(1_250)))).isTrue();

      assertThat(longest).hasValueLessThan(200);
      assertThat(resultOf(store.inspect(NAME)).holdings()).isEmpty();
    }
  }

  @Test
  void withInteropATombstoneNeitherReadsEveryHolderNorOutlastsThem(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Server store = open(rig, INTEROP)) {
      takeAll(store, 1_000, MINUTE, false);
      long before = Long.parseLong(server.info("total_commands_processed"));

      release(store, "late:1", 60 * MINUTE);
      assertThat(ttl(server)).isBetween(MINUTE / 2, MINUTE + 1_000);
      resultOf(take(store, "long:1", SHARED, 10 * MINUTE, false));
      release(store, "r:1", 0);

      assertThat(ttl(server)).isBetween(9 * MINUTE, 10 * MINUTE + 1_000);
      assertThat(Long.parseLong(server.info("total_commands_processed")) - before).isLessThan(300);
    }
  }

  @Test
  void withInteropEveryWaiterBehindRedissonIsCounted(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.hset(PREFIX + NAME, "redisson:1", "1"));
    try (Server store = open(rig, INTEROP)) {
      takeAll(store, 1_200, MINUTE, true);

      assertThat(resultOf(store.inspect(NAME)).waiters()).isEqualTo(1_200);
    }
  }

  @Test
  void withInteropAWaiterThatGivesUpBehindDeadOnesLeavesTheQueue(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.hset(PREFIX + NAME, "redisson:1", "1"));
    try (Server store = open(rig, INTEROP)) {
      takeAll(store, 1_000, MINUTE, true);
      resultOf(take(store, "w:1", EXCLUSIVE, MINUTE, true));
      String endTheReadersSession =
          """
          local room = redis.call('KEYS', '*room:*')[1]
          local session = cmsgpack.unpack(redis.call('HGET', room, 's:r'))
          session.deadline = 0
          return redis.call('HSET', room, 's:r', cmsgpack.pack(session))
          """;
      server.call(redis -> redis.eval(endTheReadersSession));

      assertThat(resultOf(take(store, "w:1", EXCLUSIVE, MINUTE, false)))
          .isInstanceOf(Answer.Busy.class);

      assertThat(resultOf(store.inspect(NAME)).waiters()).isZero();
    }
  }

  private static long ttl(RedisServer server) {
    return server.call(redis -> redis.pttl(PREFIX + NAME));
  }

  /** They first hold for long, so that they all die together and the key outlives them. */
  private static void killReaders(Server store, int readers) throws Exception {
    // Renewed, since a fixed lease cannot be shortened.
    takeAll(store, readers, new Term(MINUTE, false, 0), false);
    resultOf(take(store, "last:1", SHARED, MINUTE, false));
    takeAll(store, readers, 1_000, false);
    release(store, "last:1", 0);
    eventually().until(() -> resultOf(store.inspect(NAME)).holdings().isEmpty());
  }

  private static void queueReadersBehindAWriter(Server store, int readers) throws Exception {
    resultOf(take(store, "w:1", EXCLUSIVE, MINUTE, false));
    takeAll(store, readers, MINUTE, true);
  }

  private static void takeAll(Server store, int readers, long lease, boolean join)
      throws Exception {
    takeAll(store, readers, new Term(lease, true, 0), join);
  }

  private static void takeAll(Server store, int readers, Term term, boolean join) throws Exception {
    for (var answer :
        ids(readers).stream().map(id -> take(store, id, SHARED, term, join)).toList()) {
      resultOf(answer);
    }
  }

  private static List<String> ids(int count) {
    return IntStream.range(0, count).mapToObj(i -> "r:" + i).toList();
  }

  private static CompletableFuture<Answer> take(
      Server store, String id, int limit, long lease, boolean join) {
    return take(store, id, limit, new Term(lease, true, 0), join);
  }

  private static CompletableFuture<Answer> take(
      Server store, String id, int limit, Term term, boolean join) {
    return store.acquire(
        new Request(NAME, id, limit, term, OWNER, join, null, false, 0), Io.BACKGROUND);
  }

  private static boolean release(Server store, String id, long tombstoneMillis) throws Exception {
    return resultOf(store.release(new Release(NAME, id, false, tombstoneMillis), Io.CALLER));
  }

  private static Server open(Rig rig, String... changes) {
    // A prefix of its own, since these tests leave holds behind.
    rig.configure("wakeups=poll", "prefix=" + PREFIX);
    // The last of a thousand requests sent at once waits for all the others.
    rig.configure("timeout=" + LONG);
    Settings settings = Settings.from(rig.settings(changes));
    return RedisStores.open(settings, settings.endpoints(), null, "c", new Inbox());
  }
}
