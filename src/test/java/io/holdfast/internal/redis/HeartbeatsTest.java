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
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Trap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * {@code acquireAll} on real servers. {@code ProtocolTest} checks what its script does to a lock.
 */
@LockTests
class HeartbeatsTest {

  @Test
  void theHeartbeatsOfAHundredLocksTakeOneScript(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url())) {
      List<Request> waiters = queueOn(store, names(256));
      AtomicInteger scripts = new AtomicInteger();
      relay.watch(request -> scripts.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));

      assertStillQueued(waiters, store.acquireAll(waiters));

      assertThat(scripts).hasValue(3);
    }
  }

  @Test
  void eachRequestThatIsNoPlainHeartbeatGetsTheAnswerOfAnAcquire(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Server store = open(rig)) {
      List<Request> all =
          new ArrayList<>(queueOn(store, List.of("plain", "handed", "left", "broken")));
      all.set(2, request("left", all.get(2).id(), EXCLUSIVE, false));
      List.of("free", "string", "hash").forEach(name -> all.add(waiter(name)));
      resultOf(store.release(new Release("handed", "holder:handed", false, 0), Io.CALLER));
      server.call(redis -> redis.hset(PREFIX + "broken", "state", "garbage"));
      server.call(redis -> redis.set(PREFIX + "string", "theirs"));
      server.call(redis -> redis.hset(PREFIX + "hash", "w:c:hash", "theirs"));

      List<CompletableFuture<Answer>> answers = store.acquireAll(all);

      assertThat(failureOf(answers.get(3))).isInstanceOf(StoreException.class);
      assertThat(IntStream.of(0, 1, 2, 4, 5, 6).mapToObj(i -> answers.get(i).join()))
          .hasExactlyElementsOfTypes(
              Answer.Queued.class,
              Answer.Granted.class,
              Answer.Busy.class,
              Answer.Granted.class,
              Answer.Busy.class,
              Answer.Busy.class);
      assertThat(resultOf(store.inspect("left")).waiters()).isZero();
      assertThat(server.<Long>call(redis -> redis.pttl(PREFIX + "string"))).isEqualTo(-1);
      assertThat(server.<Long>call(redis -> redis.hlen(PREFIX + "hash"))).isOne();
    }
  }

  @Test
  void newWaitersJoinInTheOrderGiven(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig)) {
      queueOn(store, List.of("n"));

      List<CompletableFuture<Answer>> answers =
          store.acquireAll(
              IntStream.range(0, 201)
                  .mapToObj(i -> request("n", "c:" + i, EXCLUSIVE, true))
                  .toList());

      assertThat(answers.stream().map(a -> ((Answer.Queued) a.join()).ticket())).isSorted();
    }
  }

  @Test
  void aKeyThatTheAclDeniesFailsOnlyItsOwnRequest(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("u", "on", ">secret", "+@all", "~" + PREFIX + "[^x]*"));
    try (Server store = open(rig, "url=" + server.url().replace("//", "//u:secret@"))) {
      List<Request> waiters = queueOn(store, names(2));

      List<CompletableFuture<Answer>> answers =
          store.acquireAll(List.of(waiters.get(0), waiters.get(1), waiter("x")));

      assertStillQueued(waiters, answers);
      assertThat(kindOf(answers.get(2))).isEqualTo(Kind.REFUSED);
    }
  }

  @Test
  void aBatchThatMayHaveRunIsNotReportedAsNotRun(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url())) {
      List<Request> waiters = queueOn(store, names(2));
      Trap trap = relay.dropNextReply(Relay.SCRIPT);
      List<CompletableFuture<Answer>> answers = store.acquireAll(waiters);
      trap.awaitSprung();

      relay.refuse();

      assertThat(answers).extracting(StoreTests::kindOf).containsOnly(Kind.UNKNOWN);
      assertThat(store.acquireAll(waiters))
          .extracting(StoreTests::kindOf)
          .containsOnly(Kind.NOT_RUN);
    }
  }

  @Test
  void onlyAGrantNeedsReplicas(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig);
        Server confirming = open(rig, "replica-acks=1", "timeout=2s")) {
      List<Request> waiters = queueOn(store, names(2));

      List<CompletableFuture<Answer>> answers =
          confirming.acquireAll(List.of(waiters.get(0), waiters.get(1), waiter("free")));

      assertStillQueued(waiters, answers);
      assertThat(kindOf(answers.get(2))).isEqualTo(Kind.UNCONFIRMED);
    }
  }

  @Test
  void aClusterGetsOneScriptForEachSlot(Rig rig) throws Exception {
    RedisCluster cluster = rig.closeLater(RedisCluster.start());
    try (Server store = open(rig, "url=" + cluster.url(), "topology=cluster")) {
      List<Request> waiters = queueOn(store, List.of("{a}1", "{b}1", "{a}2", "{c}1", "{b}2"));
      cluster.nodes().forEach(node -> node.call(redis -> redis.configResetStat()));

      assertStillQueued(waiters, store.acquireAll(waiters));

      // Each script reads the clock once.
      assertThat(
              cluster.nodes().stream()
                  .map(node -> node.info("cmdstat_time"))
                  .filter(stat -> !stat.isEmpty())
                  .mapToInt(stat -> Integer.parseInt(stat.split("[=,]", -1)[1]))
                  .sum())
          .isEqualTo(3);
    }
  }

  @Test
  void withInteropEachHeartbeatIsAnAcquire(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url(), "redisson.interop=true")) {
      List<Request> waiters = queueOn(store, names(5));
      AtomicInteger scripts = new AtomicInteger();
      relay.watch(request -> scripts.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));

      assertStillQueued(waiters, store.acquireAll(waiters));

      assertThat(scripts).hasValue(5);
    }
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "n" + i).toList();
  }

  private static Request waiter(String name) {
    return request(name, "c:" + name, EXCLUSIVE, true);
  }

  /** Gives each lock a holder and a waiter, and returns the waiters' requests. */
  private static List<Request> queueOn(Server store, List<String> names) {
    names.stream()
        .map(
            name -> store.acquire(request(name, "holder:" + name, EXCLUSIVE, false), Io.BACKGROUND))
        .toList()
        .forEach(CompletableFuture::join);
    List<Request> waiters = names.stream().map(HeartbeatsTest::waiter).toList();
    waiters.stream()
        .map(waiter -> store.acquire(waiter, Io.BACKGROUND))
        .toList()
        .forEach(CompletableFuture::join);
    return waiters;
  }

  /** Only a waiter that was queued already is told the holders. */
  private static void assertStillQueued(
      List<Request> waiters, List<CompletableFuture<Answer>> answers) throws Exception {
    for (int i = 0; i < waiters.size(); i++) {
      assertThat(((Answer.Queued) resultOf(answers.get(i))).holders())
          .containsExactly("holder:" + waiters.get(i).name());
    }
  }
}
