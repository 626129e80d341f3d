package io.holdfast.internal.store.memory;

import static io.holdfast.internal.store.Requests.NAME;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Scripts;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import redis.clients.jedis.Jedis;

/**
 * The Lua scripts and the in-memory store on one clock. Each command goes to both, and fails the
 * test if their replies, messages or states differ, or if either breaks its {@link Promises}.
 */
final class StorePair {
  static final List<String> CLIENTS = List.of("a", "b:with:colons", "polling");

  /** Limits of the scripts that a handful of holders or waiters exceed. */
  private static final Map<String, Integer> LOW_LIMITS =
      Map.of("FEW", 2, "BATCH", 1, "DEAD_BATCH", 1, "PAGE", 2);

  final ManualClock clock = new ManualClock();
  final Promises promises = new Promises(clock);
  final Scripts scripts;
  final boolean crowded;

  /** The first request of each id. */
  final Map<String, Request> requests = new LinkedHashMap<>();

  private final MemoryTable table = new MemoryTable(clock::micros, new MemoryTokens());
  private final Map<String, Server> memory = new HashMap<>();
  private final Map<String, Inbox> inboxes = new HashMap<>();
  private final Set<String> reached = new HashSet<>();

  /**
   * The ids that have had a fixed term. The released scripts would let a second one shorten it, but
   * released nodes never extend a lease, and never send a request for another node's id.
   */
  private final Set<String> fixedIds = new HashSet<>();

  private Snapshot lock = new Snapshot(NAME, List.of(), 0);
  private long tombstonesUntil;

  /** The id of a request that was told to ask again at once, during that command. */
  private String repeated;

  /** If {@code crowded}, a few holders make the scripts work as they do with thousands. */
  StorePair(Jedis redis, boolean crowded) {
    this.crowded = crowded;
    scripts = new Scripts(redis, clock::micros);
    scripts.useLimits(crowded ? LOW_LIMITS : Map.of());
    for (String client : CLIENTS) {
      inboxes.put(client, new Inbox());
      memory.put(client, new MemoryStore(table, client, inboxes.get(client), pushesTo(client)));
    }
  }

  /** The lock as it was at the last {@link #compareStates}. */
  Snapshot lock() {
    return lock;
  }

  /** Whether a command has taken this path through the scripts. */
  boolean reached(String path) {
    return reached.contains(path);
  }

  void acquire(Request request) {
    requests.putIfAbsent(request.id(), request);
    String client = Scripts.clientOf(request.id());
    Answer answer =
        scripts.presentIf(
            fixedIds.contains(request.id()), () -> scripts.acquire(request, pushesTo(client)));
    noteIf(answer instanceof Answer.Queued && scripts.tookShortcut(), "join.lua");
    boolean hadHolders = !memory.get("a").inspect(NAME).join().holdings().isEmpty();
    noteIf(answer instanceof Answer.Granted && scripts.tookShortcut() && hadHolders, "share.lua");
    noteIf(scripts.runs() > 1, "again");
    for (int i = 0; answer instanceof Answer.Queued place && place.retryMillis() == 0; i++) {
      assertThat(i).as("repetitions").isLessThan(1_000);
      reached.add("ask at once");
      repeated = request.id();
      answer = scripts.acquire(request, pushesTo(client));
    }
    if (crowded && answer instanceof Answer.Granted && lock.waiters() > 0) {
      // A grant does not wait for the hand-offs to others, whose own requests see to those.
      scripts.evict(NAME, List.of());
    }
    assertSame(answer, memory.get(client).acquire(request, Io.CALLER).join());
    deliverMessages();
    repeated = null;
    if (answer instanceof Answer.Granted grant) {
      promises.granted(request, grant);
      termStarted(request.id(), request.term());
    } else if (answer instanceof Answer.Queued && !pushesTo(client)) {
      promises.queuedWithoutMessages(request.id());
    }
    assertNotFreeWithWaiters();
  }

  /** The requests are one client's. As in {@code RedisStore}, what the batch leaves is acquired. */
  void acquireAll(List<Request> batch) {
    String client = Scripts.clientOf(batch.get(0).id());
    List<Optional<Answer>> answers = scripts.heartbeats(batch, pushesTo(client));
    int answered = (int) answers.stream().takeWhile(Optional::isPresent).count();
    assertThat(answers.subList(answered, answers.size())).allMatch(Optional::isEmpty);
    noteIf(answered > 0, "batched heartbeat");
    noteIf(answered < batch.size(), "left by the batch");

    var expected = memory.get(client).acquireAll(batch.subList(0, answered));
    for (int i = 0; i < answered; i++) {
      Answer.Queued place = (Answer.Queued) answers.get(i).orElseThrow();
      assertSame(place, expected.get(i).join());
      noteIf(place.holders().isEmpty(), "rejoined in a batch");
    }
    deliverMessages();
    compareStates();
    for (Request request : batch.subList(answered, batch.size())) {
      clock.skipMicros(crowded ? 1 : 0);
      acquire(request);
      compareStates();
    }
  }

  void renew(String id, long token, Term term, Owner owner) {
    boolean held =
        scripts.presentIf(fixedIds.contains(id), () -> scripts.renew(NAME, id, token, term, owner));
    assertThat(memory.get("a").renew(NAME, id, token, term, owner).join()).isEqualTo(held);
    if (held) {
      termStarted(id, term);
    }
  }

  /** As in {@code RedisStore}, what the batch leaves goes to {@code renew.lua}. */
  void renewInBatch(String id, long token, long leaseMillis, Owner owner) {
    Term term = new Term(leaseMillis, false, 0);
    if (scripts.renewInBatch(NAME, id, token, leaseMillis, owner)) {
      reached.add("batched renewal");
      assertThat(memory.get("a").renew(NAME, id, token, term, owner).join()).isTrue();
      termStarted(id, term);
    } else {
      compareStates();
      renew(id, token, term, owner);
    }
  }

  void extendReservation(String id, long leaseMillis) {
    Optional<Extended> extended =
        scripts.presentIf(true, () -> scripts.extendReservation(NAME, id, leaseMillis));
    assertThat(memory.get("a").extendReservation(NAME, id, leaseMillis).join()).isEqualTo(extended);
    if (extended.isPresent()) {
      // To a client that polls, this may be the first news of a hand-off.
      long token = extended.get().token();
      promises.granted(requests.get(id), new Answer.Granted(token, token));
      assertThat(extended.get().remainingMillis()).isGreaterThanOrEqualTo(leaseMillis);
      termStarted(id, new Term(extended.get().remainingMillis(), true, 0));
    }
  }

  private void termStarted(String id, Term term) {
    if (term.fixed()) {
      noteIf(!fixedIds.add(id) && promises.outlasts(id, term), "shorter fixed term");
    }
    promises.termStarted(id, term);
  }

  void release(Release release) {
    assertThat(scripts.release(release))
        .isEqualTo(memory.get("a").release(release, Io.CALLER).join());
    noteIf(scripts.runs() > 1, "unfinished release");
    noteIf(
        scripts.tookShortcut() && scripts.ttl() > 0,
        lock.holdings().size() > 1 ? "unshare.lua" : "pass.lua");
    promises.ended(release.id(), !release.unused());
    tombstonesUntil =
        Math.max(
            tombstonesUntil,
            release.tombstoneMillis() > 0 ? clock.millis() + release.tombstoneMillis() : 0);
    deliverMessages();
    assertNotFreeWithWaiters();
  }

  void adopt(String id, long token, long agreed) {
    boolean held = scripts.adoptToken(NAME, id, token, agreed);
    assertThat(memory.get("a").adoptToken(NAME, id, token, agreed).join()).isEqualTo(held);
    if (held) {
      promises.adopted(id, agreed);
    }
  }

  void evict(List<String> ids) {
    assertThat(scripts.evict(NAME, ids)).isEqualTo(memory.get("a").evict(NAME, ids).join());
    ids.forEach(id -> promises.ended(id, false));
    deliverMessages();
    assertNotFreeWithWaiters();
  }

  void compareStates() {
    assertThat(scripts.dump(NAME))
        .as("the state")
        .isEqualTo(LockDump.of(table, NAME, clock.millis()));
    assertThat(scripts.queue(NAME)).isEqualTo(memory.get("a").queue(NAME).join());
    lock = scripts.inspect(NAME);
    noteIf(scripts.runs() > 1, "pages");
    assertThat(lock).isEqualTo(memory.get("a").inspect(NAME).join());
    promises.check(lock, requests);
    noteIf(
        lock.holdings().stream()
                .map(hold -> requests.get(hold.id()).limit())
                .filter(limit -> limit > Request.EXCLUSIVE)
                .distinct()
                .count()
            > 1,
        "mixed counts");
    assertThat(scripts.ttl()).as("the key's TTL").isNotEqualTo(-1);
    for (Snapshot.Holding hold : lock.holdings()) {
      assertThat(scripts.ttl()).isGreaterThanOrEqualTo(hold.remaining().toMillis());
    }
  }

  void releaseEverything() {
    requests.keySet().forEach(id -> release(new Release(NAME, id, true, 0)));
    if (tombstonesUntil >= clock.millis()) {
      clock.skipMicros((tombstonesUntil - clock.millis() + Store.SESSION_MILLIS + 1) * 1_000);
    }
    compareStates();
    assertThat(scripts.ttl()).as("the TTL of an idle key").isEqualTo(-2);
    assertThat(table.size()).isZero();
  }

  /** The scripts keep only a lower bound of the next expiry; memory knows it exactly. */
  private void assertSame(Answer script, Answer memory) {
    if (script instanceof Answer.Queued one && memory instanceof Answer.Queued other) {
      assertThat(one.ticket()).isEqualTo(other.ticket());
      if (repeated == null || !other.holders().isEmpty()) {
        assertThat(one.holders()).isEqualTo(other.holders());
      }
      assertThat(one.retryMillis()).isBetween(1L, other.retryMillis());
    } else if (script instanceof Answer.Busy one && memory instanceof Answer.Busy other) {
      assertThat(one.holder()).isEqualTo(other.holder());
      assertThat(one.waiters()).isEqualTo(other.waiters());
      assertThat(one.retryMillis())
          .isBetween(Math.min(1, other.retryMillis()), other.retryMillis());
    } else {
      assertThat(script).isEqualTo(memory);
    }
  }

  private void deliverMessages() {
    List<String[]> handOffs = new ArrayList<>();
    for (String client : CLIENTS) {
      List<String> expected = inboxes.get(client).take();
      List<String> messages = new ArrayList<>(scripts.takeMessages(client));
      // What memory grants outright, the scripts may hand over after a moment in the queue.
      messages.removeIf(m -> m.startsWith("handed " + repeated + " ") && !expected.contains(m));
      assertThat(messages).isEqualTo(expected);
      messages.stream()
          .filter(m -> m.startsWith("handed"))
          .forEach(m -> handOffs.add(m.split(" ", -1)));
    }
    handOffs.sort((one, other) -> one[2].compareTo(other[2]));
    for (String[] words : handOffs) {
      promises.handed(
          requests.get(words[1]),
          new Answer.Granted(Long.parseLong(words[2]), Long.parseLong(words[3])),
          Long.parseLong(words[4]));
    }
  }

  private void assertNotFreeWithWaiters() {
    Snapshot now = memory.get("a").inspect(NAME).join();
    assertThat(now.holdings().isEmpty() && now.waiters() > 0).as("free with waiters").isFalse();
  }

  private void noteIf(boolean happened, String path) {
    if (happened) {
      reached.add(path);
    }
  }

  private static boolean pushesTo(String client) {
    return !client.equals("polling");
  }
}
