package io.holdfast.internal.redis;

import static io.holdfast.internal.redis.StoreTests.PREFIX;
import static io.holdfast.internal.redis.StoreTests.kindOf;
import static io.holdfast.internal.redis.StoreTests.open;
import static io.holdfast.internal.store.Request.EXCLUSIVE;
import static io.holdfast.internal.store.Requests.request;
import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Outcomes.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.Term;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Renewals that share a script, on real servers. {@code ProtocolTest} checks what that script does
 * to a lock. Each test renews many locks in a row, so that some share a batch on any machine.
 */
@LockTests
class RenewalsTest {
  private static final int LOCKS = 1_000;
  private static final Duration LEASE = Duration.ofHours(1);
  private static final Predicate<List<String>> BATCH =
      Relay.SCRIPT.and(request -> Integer.parseInt(request.get(2)) > 2);

  private record Held(String name, long token) {}

  @Test
  void manyRenewalsShareFewScriptsOfAHundredLocksAtMost(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(server));
    try (Server store = open(rig, "url=" + relay.url())) {
      List<Held> locks = hold(store);
      AtomicInteger scripts = new AtomicInteger();
      relay.watch(request -> scripts.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));

      assertThat(renew(store, locks)).extracting(CompletableFuture::join).containsOnly(true);

      assertThat(scripts).hasValueBetween(LOCKS / 100, LOCKS / 5);
      for (Held lock : List.of(locks.get(0), locks.get(LOCKS / 2), locks.get(LOCKS - 1))) {
        var holding = resultOf(store.inspect(lock.name())).holdings().get(0);
        assertThat(holding.thread()).isEqualTo("renews " + lock.name());
        assertThat(holding.remaining()).isGreaterThan(LEASE.dividedBy(2));
        assertThat(server.<Long>call(redis -> redis.pttl(PREFIX + lock.name())))
            .isGreaterThan(LEASE.toMillis() / 2);
      }
    }
  }

  @Test
  void onlyTheLostLeasesOfABatchAreReportedLost(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Server store = open(rig)) {
      List<Held> locks = new ArrayList<>(hold(store));
      server.call(redis -> redis.del(PREFIX + "n500"));
      server.call(redis -> redis.set(PREFIX + "n501", "theirs"));
      server.call(redis -> redis.hdel(PREFIX + "n502", "mode"));
      locks.set(503, new Held("n503", locks.get(503).token() - 1));

      List<CompletableFuture<Boolean>> renewed = renew(store, locks);

      assertThat(IntStream.range(0, LOCKS).filter(i -> !renewed.get(i).join()))
          .containsExactly(500, 501, 502, 503);
      assertThat(server.<Long>call(redis -> redis.pttl(PREFIX + "n500"))).isEqualTo(-2);
      assertThat(server.<Long>call(redis -> redis.pttl(PREFIX + "n501"))).isEqualTo(-1);
    }
  }

  @Test
  void aKeyThatIsDeniedOrBrokenFailsOnlyItsOwnRenewal(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("u", "on", ">secret", "+@all", "~" + PREFIX + "[^x]*"));
    try (Server store = open(rig, "url=" + server.url().replace("//", "//u:secret@"))) {
      List<Held> locks = new ArrayList<>(hold(store));
      locks.set(300, new Held("x", 1));
      server.call(redis -> redis.hset(PREFIX + "n700", "h:c:n700", "garbage"));

      List<CompletableFuture<Boolean>> renewed = renew(store, locks);

      assertThat(
              IntStream.range(0, LOCKS)
                  .filter(i -> !renewed.get(i).exceptionally(e -> false).join()))
          .containsExactly(300, 700);
      assertThat(kindOf(renewed.get(300))).isEqualTo(Kind.REFUSED);
    }
  }

  /** A cluster of one node, used as a standalone server, refuses as some hosted servers do. */
  @Test
  void aServerThatRefusesSeveralSlotsRenewsEveryLeaseAndGetsNoMoreBatches(Rig rig) {
    RedisServer server =
        rig.closeLater(RedisCluster.start(1, false, Duration.ofSeconds(15))).nodes().get(0);
    try (Server store = open(rig, "url=" + server.url())) {
      List<Held> locks = hold(store);
      assertThat(renew(store, locks)).extracting(CompletableFuture::join).containsOnly(true);
      String refusals = server.info("errorstat_CROSSSLOT");

      assertThat(renew(store, locks)).extracting(CompletableFuture::join).containsOnly(true);

      assertThat(refusals).isNotEmpty().isEqualTo(server.info("errorstat_CROSSSLOT"));
    }
  }

  @Test
  void aShortLeaseNeverWaitsForABatchThatMightLeaveIt(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url())) {
      List<Held> locks = hold(store);
      AtomicInteger batches = new AtomicInteger();
      relay.watch(request -> batches.addAndGet(BATCH.test(request) ? 1 : 0));

      assertThat(renew(store, locks, Duration.ofSeconds(9)))
          .extracting(CompletableFuture::join)
          .containsOnly(true);

      assertThat(batches).hasValue(0);
    }
  }

  @Test
  void aBatchCountsOnlyOnceReplicasHaveIt(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig);
        Server confirming = open(rig, "replica-acks=1", "timeout=600ms")) {
      List<Held> locks = hold(store).subList(0, 100);

      assertThat(renew(confirming, locks))
          .allSatisfy(renewal -> assertThat(failureOf(renewal)).isInstanceOf(StoreException.class));
    }
  }

  @Test
  void closingEndsTheRenewalsThatWaitForABatch(Rig rig) {
    rig.ownServer();
    Server store = open(rig);
    List<CompletableFuture<Boolean>> renewed = new ArrayList<>();
    try (store) {
      renewed.addAll(renew(store, hold(store).subList(0, 10)));
    }
    renewed.addAll(renew(store, List.of(new Held("late", 1))));

    assertThat(renewed).allMatch(CompletableFuture::isDone);
  }

  private static List<Held> hold(Server store) {
    List<CompletableFuture<Held>> held = new ArrayList<>();
    for (int i = 0; i < LOCKS; i++) {
      String name = "n" + i;
      held.add(
          store
              .acquire(request(name, "c:" + name, EXCLUSIVE, false), Io.BACKGROUND)
              .thenApply(grant -> new Held(name, ((Answer.Granted) grant).token())));
    }
    return held.stream().map(CompletableFuture::join).toList();
  }

  private static List<CompletableFuture<Boolean>> renew(Server store, List<Held> locks) {
    return renew(store, locks, LEASE);
  }

  private static List<CompletableFuture<Boolean>> renew(
      Server store, List<Held> locks, Duration lease) {
    Term term = new Term(lease.toMillis(), false, 0);
    return locks.stream()
        .map(
            lock ->
                store.renew(
                    lock.name(),
                    "c:" + lock.name(),
                    lock.token(),
                    term,
                    new Owner("node", "renews " + lock.name())))
        .toList();
  }
}
