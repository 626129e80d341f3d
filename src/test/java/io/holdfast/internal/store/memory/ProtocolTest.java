package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.memory.Commands.Op;
import io.holdfast.internal.store.memory.Commands.Step;
import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.Random;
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

/**
 * The Lua scripts and the in-memory store are one protocol, and it keeps its promises. Both get the
 * same seeded commands, and after each their replies, messages and whole state are compared.
 */
class ProtocolTest {
  private static RedisServer server;
  private static Jedis redis;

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
            Tuple.of(5, Op.ACQUIRE_ALL),
            Tuple.of(1, Op.OUTLAST),
            Tuple.of(2, Op.LAPSE),
            Tuple.of(1, Op.LEAVE),
            Tuple.of(3, Op.RENEW),
            Tuple.of(3, Op.RENEW_IN_BATCH),
            Tuple.of(1, Op.EXTEND_RESERVATION),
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
            Tuple.of(5, Op.ACQUIRE_ALL),
            Tuple.of(1, Op.OUTLAST),
            Tuple.of(1, Op.LEAVE),
            Tuple.of(5, Op.RENEW),
            Tuple.of(3, Op.RENEW_IN_BATCH),
            Tuple.of(1, Op.EXTEND_RESERVATION),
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
  void bothStoresGiveTheSameAnswersMessagesAndState(@ForAll("steps") List<Step> steps) {
    StorePair stores = new StorePair(redis, false);
    steps.forEach(new Commands(stores)::perform);
    stores.releaseEverything();
    requireCoverage(stores, 25, "join.lua", "pass.lua", "batched heartbeat", "left by the batch");
    requireCoverage(stores, 15, "share.lua", "shorter fixed term", "batched renewal");
    requireCoverage(stores, 5, "rejoined in a batch");
  }

  /** With no writer in the queue, readers come and go by the shortcuts. */
  @Property(tries = 60, seed = "5", edgeCases = EdgeCasesMode.NONE)
  void theyAgreeWhenMostCallersRead(
      @ForAll("crowdedSteps") List<Step> steps,
      @ForAll boolean crowded,
      @ForAll boolean mixedVersions) {
    StorePair stores = new StorePair(redis, crowded);
    Commands commands = new Commands(stores);
    commands.preferReaders();
    commands.useTombstonesOf(2_000);
    Random versions = new Random(steps.size());
    stores.scripts.useReleased(() -> mixedVersions && versions.nextInt(3) == 0);
    steps.forEach(commands::perform);
    stores.releaseEverything();

    requireCoverage(stores, 25, "share.lua", "unshare.lua", "batched renewal");
  }

  @Property(tries = 80, seed = "2", edgeCases = EdgeCasesMode.NONE)
  void theyAgreeWhenTheWorkTakesSeveralScripts(@ForAll("crowdedSteps") List<Step> steps) {
    StorePair stores = new StorePair(redis, true);
    steps.forEach(new Commands(stores)::perform);
    stores.releaseEverything();
    requireCrowdedCoverage(stores);
  }

  @Property(tries = 60, seed = "4", edgeCases = EdgeCasesMode.NONE)
  void theyAgreeWhenSemaphoresHaveMixedCounts(@ForAll("steps") List<Step> steps) {
    StorePair stores = new StorePair(redis, false);
    Commands commands = new Commands(stores);
    commands.mixCounts();
    steps.forEach(commands::perform);
    stores.releaseEverything();

    requireCoverage(stores, 25, "mixed counts", "batched heartbeat");
  }

  /** The share of released scripts changes within a run, from none (upgraded) to all (undone). */
  @Property(tries = 120, seed = "3", edgeCases = EdgeCasesMode.NONE)
  void theyAgreeWhenReleasedScriptsShareTheLock(
      @ForAll("crowdedSteps") List<Step> steps, @ForAll long seed) {
    StorePair stores = new StorePair(redis, true);
    Commands commands = new Commands(stores);
    // The released scripts keep an expired tombstone for as long as one before it lasts.
    commands.useTombstonesOf(2_000);
    Random versions = new Random(seed);
    for (int i = 0; i < steps.size(); i++) {
      if (i % 20 == 0) {
        double share = new double[] {0, 0.1, 0.3, 0.5, 1}[versions.nextInt(5)];
        stores.scripts.useReleased(() -> versions.nextDouble() < share);
      }
      commands.perform(steps.get(i));
    }
    stores.releaseEverything();
    requireCrowdedCoverage(stores);
  }

  private static void requireCrowdedCoverage(StorePair stores) {
    requireCoverage(
        stores, 10, "again", "ask at once", "unfinished release", "pages", "batched heartbeat");
  }

  /** Fails the property unless each path is taken in more than this share of its runs. */
  private static void requireCoverage(StorePair stores, int percent, String... paths) {
    for (String path : paths) {
      Statistics.label(path)
          .collect(stores.reached(path))
          .coverage(c -> c.check(true).percentage(p -> p > percent));
    }
  }
}
