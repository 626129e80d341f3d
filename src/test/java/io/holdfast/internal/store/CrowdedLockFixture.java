package io.holdfast.internal.store;

import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import redis.clients.jedis.Jedis;

/** A Redis for each test class, and short ways to crowd one lock on it through the scripts. */
@TestInstance(Lifecycle.PER_CLASS)
abstract class CrowdedLockFixture {
  static final Term HOUR = fixed(3_600_000);

  Jedis redis;
  Scripts scripts;

  private RedisServer server;
  private ManualClock clock;

  @BeforeAll
  void start() {
    server = RedisServer.start();
    redis = server.admin();
  }

  @AfterAll
  void stop() {
    redis.close();
    server.close();
  }

  void reset() {
    clock = new ManualClock();
    scripts = new Scripts(redis, clock::micros);
  }

  void pass(long millis) {
    clock.skipMicros(millis * 1_000);
  }

  void fill(String client, int count, int limit, IntFunction<Term> term) {
    scripts.acquireAll(
        IntStream.range(0, count).mapToObj(i -> once(client + ":" + i, limit, term.apply(i))));
  }

  void queue(String client, int count, int limit) {
    scripts.acquireAll(
        ids(client, 0, count).stream().map(id -> Requests.request(NAME, id, limit, true)));
  }

  Answer take(String id, int limit, Term term) {
    return scripts.acquire(once(id, limit, term), true);
  }

  Answer join(String id, int limit) {
    return scripts.acquire(Requests.request(NAME, id, limit, true), true);
  }

  boolean release(String id) {
    return scripts.release(new Release(NAME, id, false, 0));
  }

  private static Request once(String id, int limit, Term term) {
    return new Request(NAME, id, limit, term, OWNER, false, null, false, 0);
  }

  static List<String> ids(String client, int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> client + ":" + i).toList();
  }

  static Term fixed(long millis) {
    return new Term(millis, true, 0);
  }

  static long token(Answer answer) {
    assertThat(answer).isInstanceOf(Answer.Granted.class);
    return ((Answer.Granted) answer).token();
  }
}
