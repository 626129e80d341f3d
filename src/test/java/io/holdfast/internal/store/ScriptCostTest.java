package io.holdfast.internal.store;

import static io.holdfast.internal.store.Requests.LEASE;
import static io.holdfast.internal.store.Requests.OWNER;
import static io.holdfast.internal.store.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/**
 * Counts the commands that the scripts run, which unlike their time is the same on every machine.
 */
class ScriptCostTest {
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
  void aQueueOperationCostsTheSameAt10000WaitersAsAt1000() {
    assertThat(costsWith("long", 10_000)).isEqualTo(costsWith("short", 1_000));
    assertThat(redis.memoryUsage("long", 0)).isLessThan(13 * redis.memoryUsage("short", 0));
  }

  private Map<String, Long> costsWith(String name, int waiters) {
    Map<String, Long> costs = new LinkedHashMap<>();
    long token = ((Answer.Granted) join(name, "holder:1")).token();
    queue(name, "a", waiters);
    assertThat(join(name, "b:1")).isInstanceOf(Answer.Queued.class);
    costs.put("join", scripts.calls());
    assertThat(join(name, "a:500")).isInstanceOf(Answer.Queued.class);
    costs.put("heartbeat", scripts.calls());
    assertThat(
            scripts
                .heartbeats(List.of(request(name, "a:500", Request.EXCLUSIVE, true)), true)
                .get(0))
        .isPresent();
    costs.put("heartbeat in a batch", scripts.calls());
    Answer refusal = scripts.acquire(request(name, "b:2", Request.EXCLUSIVE, false), true);
    assertThat(((Answer.Busy) refusal).waiters()).isEqualTo(waiters + 1);
    costs.put("refusal", scripts.calls());
    assertThat(scripts.release(new Release(name, "a:500", true, 0))).isFalse();
    costs.put("leave", scripts.calls());
    assertThat(scripts.renew(name, "holder:1", token, LEASE, OWNER)).isTrue();
    costs.put("renewal", scripts.calls());
    assertThat(scripts.release(new Release(name, "holder:1", false, 0))).isTrue();
    costs.put("hand-off", scripts.calls());
    assertThat(scripts.takeMessages("a")).singleElement().asString().startsWith("handed a:0 ");
    return costs;
  }

  @Test
  void tenThousandDeadWaitersDelayTheNextForOneSessionAndLeaveNothing() {
    join("dead", "holder:1");
    queue("dead", "killed", 10_000);
    scripts.release(new Release("dead", "holder:1", false, 0));
    for (long waited = 0; waited <= Store.SESSION_MILLIS; waited += 1_000) {
      assertThat(join("dead", "alive:1")).isInstanceOf(Answer.Queued.class);
      clock.skipMicros(1_000_000);
    }
    long calls = 0;
    Answer answer;
    do {
      answer = join("dead", "alive:1");
      calls += scripts.calls();
      assertThat(scripts.calls()).isLessThan(1_000);
    } while (answer instanceof Answer.Queued place && place.retryMillis() == 0);
    assertThat(answer).isInstanceOf(Answer.Granted.class);
    assertThat(calls).isLessThan(3 * 10_000);
    assertThat(redis.hkeys("dead")).containsExactlyInAnyOrder("mode", "state", "h:alive:1");
  }

  @Test
  void aRefusalDoesNotReadEveryReaderEachTime() {
    Term brief = new Term(1_000, false, 0);
    Answer first =
        scripts.acquire(
            new Request("read", "b:1", Request.SHARED, brief, OWNER, false, null, false, 0), true);
    scripts.acquireAll(
        IntStream.range(0, 500).mapToObj(i -> request("read", "a:" + i, Request.SHARED, false)));
    scripts.renew("read", "b:1", ((Answer.Granted) first).token(), LEASE, OWNER);
    clock.skipMicros(2_000_000);
    for (String id : new String[] {"c:1", "c:2"}) {
      assertThat(scripts.acquire(request("read", id, Request.EXCLUSIVE, false), true))
          .isInstanceOf(Answer.Busy.class);
    }
    assertThat(scripts.calls()).isLessThan(10);
  }

  /** The batch does not keep the index, so their old deadlines would have to be checked later. */
  @Test
  void aBatchOfRenewalsLeavesTheReadersOfACrowdedLock() {
    long token = read("crowded", "b:1", LEASE);
    read("crowded", "b:2", LEASE);
    assertThat(scripts.renewInBatch("crowded", "b:1", token, 60_000, OWNER)).isTrue();

    IntStream.range(0, 40).forEach(i -> read("crowded", "a:" + i, LEASE));

    assertThat(scripts.renewInBatch("crowded", "b:1", token, 60_000, OWNER)).isFalse();
  }

  @Test
  void aBatchOfRenewalsDoesNotReviveAHolderThatIsOnlyWaitingToBeCleared() {
    long token = read("expired", "b:1", new Term(1_000, false, 0));
    read("expired", "b:2", LEASE);
    clock.skipMicros(1_002_000);

    assertThat(scripts.renewInBatch("expired", "b:1", token, 60_000, OWNER)).isFalse();
    assertThat(scripts.inspect("expired").holdings()).hasSize(1);
  }

  private long read(String name, String id, Term term) {
    Request request = new Request(name, id, Request.SHARED, term, OWNER, false, null, false, 0);
    return ((Answer.Granted) scripts.acquire(request, true)).token();
  }

  /** If it missed the renewals, the holder would seem to expire once in every lease. */
  @Test
  void aBatchAnswersEveryHeartbeatCheaplyWhileTheHolderRenews() {
    long token = ((Answer.Granted) join("idle", "holder:1")).token();
    join("idle", "a:1");
    List<Request> heartbeat = List.of(request("idle", "a:1", Request.EXCLUSIVE, true));
    int dearer = 0;
    for (int second = 0; second < 100; second++) {
      clock.skipMicros(1_000_000);
      if (second % 10 == 0) {
        scripts.renew("idle", "holder:1", token, LEASE, OWNER);
      }

      assertThat(scripts.heartbeats(heartbeat, true).get(0)).isPresent();
      dearer += scripts.calls() > 3 ? 1 : 0;
    }
    assertThat(dearer).isLessThan(10);
  }

  @Test
  void aBatchLeavesAHeartbeatToAcquireWhileAHandOffIsUnfinished() {
    join("read", "writer:1");
    scripts.acquireAll(
        IntStream.range(0, 150).mapToObj(i -> request("read", "a:" + i, Request.SHARED, true)));
    List<Request> heartbeat = List.of(request("read", "a:149", Request.SHARED, true));
    assertThat(scripts.heartbeats(heartbeat, true).get(0)).isPresent();

    scripts.startRelease(new Release("read", "writer:1", false, 0));

    assertThat(scripts.heartbeats(heartbeat, true).get(0)).isEmpty();
  }

  /** Otherwise a slow round of heartbeats would make the next one slower, and so on for good. */
  @Test
  void aLoneWaiterWhoseSessionLapsedJoinsAgainInABatch() {
    join("lapsed", "holder:1");
    long ticket = ((Answer.Queued) join("lapsed", "a:1")).ticket();
    clock.skipMicros(1_000 * (Store.SESSION_MILLIS + 1));

    var answers =
        scripts.heartbeats(List.of(request("lapsed", "a:1", Request.EXCLUSIVE, true)), true);

    assertThat(answers.get(0))
        .hasValueSatisfying(
            answer -> assertThat(((Answer.Queued) answer).ticket()).isGreaterThan(ticket));
    scripts.release(new Release("lapsed", "holder:1", false, 0));
    assertThat(scripts.takeMessages("a")).singleElement().asString().startsWith("handed a:1 ");
  }

  private Answer join(String name, String id) {
    return scripts.acquire(request(name, id, Request.EXCLUSIVE, true), true);
  }

  private void queue(String name, String client, int waiters) {
    scripts.acquireAll(
        IntStream.range(0, waiters)
            .mapToObj(i -> request(name, client + ":" + i, Request.EXCLUSIVE, true)));
  }
}
