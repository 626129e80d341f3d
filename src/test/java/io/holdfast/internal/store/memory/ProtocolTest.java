package io.holdfast.internal.store.memory;

import static io.holdfast.internal.store.Requests.NAME;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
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
import io.holdfast.testing.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.statistics.Statistics;
import redis.clients.jedis.Jedis;

/** The Lua scripts and the in-memory store are one protocol, and it keeps its promises. */
class ProtocolTest {
  private static final List<String> CLIENTS = List.of("a", "b:with:colons", "polling");
  private static final long[] LEASES = {1, 300, 2_000, 4_000, 30_000};
  private static final long[] PAUSES = {1, 299, 300, 1_000, 2_000, 3_999, 4_000, 4_001, 31_000};

  /** Limits of the scripts that a handful of holders or waiters exceed. */
  private static final Map<String, Integer> LOW_LIMITS =
      Map.of("FEW", 2, "BATCH", 1, "DEAD_BATCH", 1, "PAGE", 2);

  private static RedisServer server;
  private static Jedis redis;

  enum Op {
    ACQUIRE,
    DOWNGRADE,
    HEARTBEAT,
    LEAVE,
    RENEW,
    RELEASE,
    ADOPT,
    EVICT,
    /** An earlier request arrives again, or late. */
    REPLAY,
    PAUSE,
    TICK
  }

  /** An operation, and the seed from which its arguments are drawn. */
  record Step(Op op, int seed) {}

  @BeforeContainer
  static void start() {
    server = RedisServer.start();
    redis = server.admin();
  }

  @AfterContainer
  static void stop() {
    redis.close();
    server.close();
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Op> ops =
        Arbitraries.frequency(
            Tuple.of(10, Op.ACQUIRE),
            Tuple.of(1, Op.DOWNGRADE),
            Tuple.of(4, Op.HEARTBEAT),
            Tuple.of(1, Op.LEAVE),
            Tuple.of(3, Op.RENEW),
            Tuple.of(7, Op.RELEASE),
            Tuple.of(1, Op.ADOPT),
            Tuple.of(1, Op.EVICT),
            Tuple.of(4, Op.REPLAY),
            Tuple.of(2, Op.PAUSE),
            Tuple.of(2, Op.TICK));
    return listsOf(ops);
  }

  /** More arrive than leave. */
  @Provide
  Arbitrary<List<Step>> crowdedSteps() {
    return listsOf(
        Arbitraries.frequency(
            Tuple.of(20, Op.ACQUIRE),
            Tuple.of(1, Op.DOWNGRADE),
            Tuple.of(3, Op.HEARTBEAT),
            Tuple.of(1, Op.LEAVE),
            Tuple.of(5, Op.RENEW),
            Tuple.of(6, Op.RELEASE),
            Tuple.of(1, Op.ADOPT),
            Tuple.of(1, Op.EVICT),
            Tuple.of(3, Op.REPLAY),
            Tuple.of(4, Op.PAUSE)));
  }

  private static Arbitrary<List<Step>> listsOf(Arbitrary<Op> ops) {
    return Combinators.combine(ops, Arbitraries.integers())
        .as(Step::new)
        .list()
        .ofMaxSize(150)
        .withSizeDistribution(RandomDistribution.uniform());
  }

  @Property(tries = 120, seed = "1", edgeCases = EdgeCasesMode.NONE)
  void bothStoresGiveTheSameAnswersAndMessages(@ForAll("steps") List<Step> steps) {
    Run run = new Run();
    steps.forEach(run::perform);
    run.releaseEverything();
    Statistics.label("join.lua")
        .collect(run.shortJoins > 0)
        .coverage(c -> c.check(true).percentage(p -> p > 25));
    Statistics.label("pass.lua")
        .collect(run.shortPasses > 0)
        .coverage(c -> c.check(true).percentage(p -> p > 25));
  }

  @Property(tries = 80, seed = "2", edgeCases = EdgeCasesMode.NONE)
  void theAnswersAreTheSameWhenTheWorkTakesSeveralScripts(
      @ForAll("crowdedSteps") List<Step> steps) {
    Run run = new Run();
    run.crowd();
    steps.forEach(run::perform);
    run.releaseEverything();
    run.reportCoverage();
  }

  /** The share of released scripts changes within a run, from none (upgraded) to all (undone). */
  @Property(tries = 120, seed = "3", edgeCases = EdgeCasesMode.NONE)
  void theAnswersAreTheSameWhenReleasedScriptsShareTheLock(
      @ForAll("crowdedSteps") List<Step> steps, @ForAll long seed) {
    Run run = new Run();
    run.crowd();
    // The released scripts keep an expired tombstone for as long as one before it lasts.
    run.tombstoneLengths = new long[] {2_000};
    Random versions = new Random(seed);
    for (int i = 0; i < steps.size(); i++) {
      if (i % 20 == 0) {
        double share = new double[] {0, 0.1, 0.3, 0.5, 1}[versions.nextInt(5)];
        run.scripts.useReleased(() -> versions.nextDouble() < share);
      }
      run.perform(steps.get(i));
    }
    run.releaseEverything();
    run.reportCoverage();
  }

  private static final class Run {
    final ManualClock clock = new ManualClock();
    final Scripts scripts = new Scripts(redis, clock::micros);
    final MemoryTable table = new MemoryTable(clock::micros, new MemoryTokens());
    final Map<String, Server> memory = new HashMap<>();
    final Map<String, Inbox> inboxes = new HashMap<>();
    final Promises promises = new Promises(clock);
    final Map<String, Request> requests = new LinkedHashMap<>();
    final List<Runnable> sent = new ArrayList<>();
    Snapshot lock = new Snapshot(NAME, List.of(), 0);
    long tombstonesUntil;
    int shortJoins;
    int shortPasses;
    Random random;
    boolean crowded;
    long[] tombstoneLengths = LEASES;
    final Set<String> reached = new HashSet<>();

    /** The id of a request that was told to ask again at once, during that step. */
    String repeated;

    Run() {
      for (String client : CLIENTS) {
        inboxes.put(client, new Inbox());
        memory.put(client, new MemoryStore(table, client, inboxes.get(client), pushesTo(client)));
      }
    }

    static boolean pushesTo(String client) {
      return !client.equals("polling");
    }

    void crowd() {
      crowded = true;
      scripts.useLimits(LOW_LIMITS);
    }

    void reportCoverage() {
      for (String path : List.of("again", "ask at once", "unfinished release", "pages")) {
        Statistics.label(path)
            .collect(reached.contains(path))
            .coverage(c -> c.check(true).percentage(p -> p > 10));
      }
    }

    void noteIf(boolean happened, String path) {
      if (happened) {
        reached.add(path);
      }
    }

    void perform(Step step) {
      // A request that waits for a moment uses up a ticket, which only a stopped clock would show.
      clock.skipMicros(crowded ? 1 : 0);
      random = new Random(step.seed() * 0x9E3779B97F4A7C15L + sent.size());
      switch (requests.isEmpty() ? Op.ACQUIRE : step.op()) {
        case ACQUIRE -> send(acquire(newRequest(anyLimit(), null)));
        case DOWNGRADE -> send(acquire(newRequest(Request.SHARED, anyId())));
        case HEARTBEAT -> send(acquire(again(requests.get(anyId()), true)));
        case LEAVE -> send(acquire(again(requests.get(anyId()), false)));
        case RENEW -> send(renew(anyId(), anyTerm()));
        case RELEASE ->
            send(
                release(
                    new Release(NAME, anyId(), oneIn(4), oneIn(10) ? any(tombstoneLengths) : 0)));
        case ADOPT -> send(adopt(anyId()));
        case EVICT -> send(evict(List.of(anyId(), anyId())));
        case REPLAY -> send(sent.get(sent.size() - 1 - random.nextInt(Math.min(sent.size(), 12))));
        case PAUSE -> clock.skipMicros(any(PAUSES) * 1_000);
        case TICK -> clock.skipMicros(random.nextInt(1_500));
      }
      compareAndCheck();
    }

    void send(Runnable request) {
      sent.add(request);
      request.run();
    }

    Runnable acquire(Request request) {
      String client = Scripts.clientOf(request.id());
      return () -> {
        Answer answer = scripts.acquire(request, pushesTo(client));
        shortJoins += answer instanceof Answer.Queued && scripts.tookShortcut() ? 1 : 0;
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
        } else if (answer instanceof Answer.Queued && !pushesTo(client)) {
          promises.queuedWithoutMessages(request.id());
        }
        assertNotFreeWithWaiters();
      };
    }

    Runnable renew(String id, Term term) {
      long token = promises.token(id) - (oneIn(8) ? 1 : 0);
      Owner owner = new Owner("node", "renewer " + sent.size());
      return () -> {
        boolean held = scripts.renew(NAME, id, token, term, owner);
        assertThat(memory.get("a").renew(NAME, id, token, term, owner).join()).isEqualTo(held);
        if (held) {
          promises.termStarted(id, term);
        }
      };
    }

    Runnable release(Release release) {
      return () -> {
        assertThat(scripts.release(release))
            .isEqualTo(memory.get("a").release(release, Io.CALLER).join());
        noteIf(scripts.runs() > 1, "unfinished release");
        shortPasses += scripts.tookShortcut() && scripts.ttl() > 0 ? 1 : 0;
        promises.ended(release.id(), !release.unused());
        tombstonesUntil =
            Math.max(
                tombstonesUntil,
                release.tombstoneMillis() > 0 ? clock.millis() + release.tombstoneMillis() : 0);
        deliverMessages();
        assertNotFreeWithWaiters();
      };
    }

    Runnable adopt(String id) {
      long token = promises.token(id);
      long agreed = token + random.nextInt(5_000_000) - 1_000;
      return () -> {
        boolean held = scripts.adoptToken(NAME, id, token, agreed);
        assertThat(memory.get("a").adoptToken(NAME, id, token, agreed).join()).isEqualTo(held);
        if (held) {
          promises.adopted(id, agreed);
        }
      };
    }

    Runnable evict(List<String> ids) {
      return () -> {
        assertThat(scripts.evict(NAME, ids)).isEqualTo(memory.get("a").evict(NAME, ids).join());
        ids.forEach(id -> promises.ended(id, false));
        deliverMessages();
        assertNotFreeWithWaiters();
      };
    }

    /** The scripts keep only a lower bound of the next expiry; memory knows it exactly. */
    void assertSame(Answer script, Answer memory) {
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

    void deliverMessages() {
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

    void assertNotFreeWithWaiters() {
      Snapshot now = memory.get("a").inspect(NAME).join();
      assertThat(now.holdings().isEmpty() && now.waiters() > 0).as("free with waiters").isFalse();
    }

    void compareAndCheck() {
      lock = scripts.inspect(NAME);
      noteIf(scripts.runs() > 1, "pages");
      assertThat(lock).isEqualTo(memory.get("a").inspect(NAME).join());
      promises.check(lock, requests);
      assertThat(scripts.ttl()).as("the key's TTL").isNotEqualTo(-1);
      for (Snapshot.Holding hold : lock.holdings()) {
        assertThat(scripts.ttl()).isGreaterThanOrEqualTo(hold.remaining().toMillis());
      }
    }

    void releaseEverything() {
      requests.keySet().forEach(id -> release(new Release(NAME, id, true, 0)).run());
      if (tombstonesUntil >= clock.millis()) {
        clock.skipMicros((tombstonesUntil - clock.millis() + Store.SESSION_MILLIS + 1) * 1_000);
      }
      compareAndCheck();
      assertThat(scripts.ttl()).as("the TTL of an idle key").isEqualTo(-2);
      assertThat(table.size()).isZero();
    }

    Request newRequest(int limit, String downgradeOf) {
      String id = CLIENTS.get(random.nextInt(CLIENTS.size())) + ":" + requests.size();
      Owner owner = new Owner("node", "thread " + requests.size());
      Request request =
          new Request(NAME, id, limit, anyTerm(), owner, !oneIn(4), downgradeOf, clock.millis());
      requests.put(id, request);
      return request;
    }

    Request again(Request r, boolean join) {
      return new Request(
          NAME, r.id(), r.limit(), r.term(), r.owner(), join, r.downgradeOf(), clock.millis());
    }

    /** Mostly of the kind that the name is in use as, or there would be little but conflicts. */
    int anyLimit() {
      int present =
          lock.holdings().isEmpty() ? -1 : requests.get(lock.holdings().get(0).id()).limit();
      if (crowded && (present < 0 || oneIn(20))) {
        return new int[] {Request.SHARED, Request.EXCLUSIVE, 6}[random.nextInt(3)];
      }
      if (crowded) {
        return present > Request.EXCLUSIVE ? present : oneIn(10) ? 1 : 0;
      }
      if (present < 0 || oneIn(8)) {
        return random.nextBoolean() ? Request.EXCLUSIVE : random.nextInt(4);
      }
      return present > Request.EXCLUSIVE ? present : Math.min(random.nextInt(3), 1);
    }

    Term anyTerm() {
      return new Term(any(LEASES), oneIn(3), oneIn(6) ? any(LEASES) : 0);
    }

    /** A holder, or one of the latest ids. */
    String anyId() {
      if (!lock.holdings().isEmpty() && random.nextBoolean()) {
        return lock.holdings().get(random.nextInt(lock.holdings().size())).id();
      }
      List<String> ids = List.copyOf(requests.keySet());
      return ids.get(ids.size() - 1 - random.nextInt(Math.min(ids.size(), 6)));
    }

    long any(long[] values) {
      return values[random.nextInt(values.length)];
    }

    boolean oneIn(int n) {
      return random.nextInt(n) == 0;
    }
  }
}
