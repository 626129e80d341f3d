package io.holdfast.internal.store;

import static io.holdfast.internal.store.Request.EXCLUSIVE;
import static io.holdfast.internal.store.Request.SHARED;
import static io.holdfast.internal.store.Requests.LEASE;
import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the commands that the scripts run on a lock with thousands of holders, live or dead. */
class CrowdedLockCostTest extends CrowdedLockFixture {
  private static final int SMALL = 500;
  private static final int LARGE = 5_000;

  /** Deadlines that differ in more of their digits take a few more commands to index. */
  private static final int SLACK = 12;

  @Test
  void noOperationCostsMoreForTenTimesTheLiveHolders() {
    Map<String, Long> small = costsWith(SMALL);
    costsWith(LARGE)
        .forEach(
            (operation, cost) ->
                assertThat(cost).as(operation).isLessThan(small.get(operation) + SLACK));
  }

  /** A full semaphore. Each permit in turn has its term cut short in another way, and runs out. */
  private Map<String, Long> costsWith(int permits) {
    reset();
    Map<String, Long> costs = new LinkedHashMap<>();
    fill("a", permits / 2, permits, i -> fixed(60_000 + i * 7_919L % 50_000));
    long renewed = token(take("m:1", permits, LEASE));
    long shortened = token(take("m:2", permits, LEASE));
    token(take("m:3", permits, new Term(30_000, false, 3_000)));
    token(take("m:4", permits, fixed(1_000)));
    fill("b", permits / 2 - 4, permits, i -> HOUR);

    assertThat(take("c:0", permits, HOUR)).isInstanceOf(Answer.Busy.class);
    costs.put("refusal", scripts.calls());
    assertThat(scripts.renew(NAME, "m:1", renewed, new Term(40_000, false, 0), OWNER)).isTrue();
    costs.put("renewal", scripts.calls());
    assertThat(scripts.renew(NAME, "m:2", shortened, fixed(2_000), OWNER)).isTrue();
    costs.put("new term", scripts.calls());
    assertThat(release("m:3")).isTrue();
    costs.put("release before holdAtLeast", scripts.calls());
    assertThat(scripts.adoptToken(NAME, "m:1", renewed, renewed + 1)).isTrue();
    costs.put("adoption", scripts.calls());
    for (int second = 1; second <= 3; second++) {
      pass(1_001);
      token(take("c:" + second, permits, HOUR));
      costs.put("grant of expired permit " + second, scripts.calls());
      assertThat(take("d:" + second, permits, HOUR)).isInstanceOf(Answer.Busy.class);
    }
    pass(30_000);
    assertThat(join("w:1", permits)).isInstanceOf(Answer.Queued.class);
    costs.put("join after a renewed deadline", scripts.calls());
    assertThat(release("a:7")).isTrue();
    costs.put("hand-off", scripts.calls());
    assertThat(scripts.takeMessages("w")).hasSize(1);
    pass(4_001);
    assertThat(scripts.evict(NAME, List.of("a:8"))).isTrue();
    costs.put("eviction after an expiry", scripts.calls());
    assertThat(scripts.inspect(NAME).holdings()).hasSize(permits - 2);
    costs.put("a page of an inspection", scripts.mostCalls());
    return costs;
  }

  @Test
  void holdersThatWereRenewedAreNotReadWhenTheirFirstLeaseWouldHaveEnded() {
    reset();
    long[] tokens =
        IntStream.range(0, SMALL).mapToLong(i -> token(take("a:" + i, SHARED, LEASE))).toArray();
    pass(10_000);
    for (int i = 0; i < SMALL; i++) {
      assertThat(scripts.renew(NAME, "a:" + i, tokens[i], LEASE, OWNER)).isTrue();
    }
    pass(25_000);

    assertThat(take("w:1", EXCLUSIVE, LEASE)).isInstanceOf(Answer.Busy.class);
    assertThat(scripts.calls()).isLessThan(30);
  }

  /** One request comes in each millisecond, and leases are of any length up to twice the mean. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamOfLeasesThatRunOutCostsNoMoreForTenTimesTheHolders(boolean full) {
    assertThat(meanCostOfStream(2_000, full)).isLessThan(meanCostOfStream(200, full) + SLACK);
  }

  private long meanCostOfStream(int holders, boolean full) {
    reset();
    int permits = full ? holders : 10 * holders;
    Random random = new Random(1);
    fill("a", holders, permits, i -> fixed(1 + random.nextInt(2 * holders)));
    long calls = 0;
    int granted = 0;
    for (int i = 0; i < 300; i++) {
      pass(1);
      Answer answer = take("b:" + i, permits, fixed(1 + random.nextInt(2 * holders)));
      granted += answer instanceof Answer.Granted ? 1 : 0;
      calls += scripts.calls();
    }
    assertThat(granted).isBetween(full ? 100 : 300, full ? 299 : 300);
    return calls / 300;
  }

  @Test
  void aWriterGetsPastDeadReadersInBoundedSteps() {
    assertBounded(
        readers -> {
          killReaders(readers);
          token(take("w:1", EXCLUSIVE, LEASE));
          assertThat(redis.hkeys(NAME)).containsExactlyInAnyOrder("mode", "state", "h:w:1");
          return scripts.mostCalls();
        });
  }

  @Test
  void aReaderDoesNotWaitForDeadReadersToBeCleared() {
    assertBounded(
        readers -> {
          killReaders(readers);
          token(take("r:1", SHARED, LEASE));
          long calls = scripts.calls();
          token(take("r:2", SHARED, LEASE));
          assertThat(release("r:1")).isTrue();
          return calls + scripts.calls();
        });
  }

  @Test
  void theLastLiveReaderLeavesNothingOfTheDeadOnes() {
    assertBounded(
        readers -> {
          killReaders(readers);
          token(take("r:1", SHARED, LEASE));
          long calls = scripts.calls();
          assertThat(release("r:1")).isTrue();
          assertThat(redis.exists(NAME)).isFalse();
          return Math.max(calls, scripts.mostCalls());
        });
  }

  @Test
  void aNameIsFreeForAnotherKindOnceItsHoldersAreDead() {
    assertBounded(
        readers -> {
          killReaders(readers);
          token(join("s:1", 3));
          return scripts.mostCalls();
        });
  }

  @Test
  void aReleaseGetsPastDeadWaitersInBoundedSteps() {
    assertBounded(
        waiters -> {
          token(take("h:1", EXCLUSIVE, LEASE));
          queue("dead", 2 * waiters, EXCLUSIVE);
          pass(3_000);
          join("alive:1", EXCLUSIVE);
          pass(2_000);
          assertThat(release("h:1")).isTrue();
          assertThat(scripts.takeMessages("alive")).hasSize(1);
          return scripts.mostCalls();
        });
  }

  @Test
  void queuedReadersAreAllAdmittedInOrderInBoundedSteps() {
    assertBounded(
        readers -> {
          token(take("h:1", EXCLUSIVE, LEASE));
          queue("r", readers, SHARED);
          join("w:1", EXCLUSIVE);
          join("late:1", SHARED);
          assertThat(release("h:1")).isTrue();
          assertThat(scripts.takeMessages("r").stream().map(m -> m.split(" ", -1)[1]).toList())
              .isEqualTo(ids("r", 0, readers));
          assertThat(scripts.takeMessages("w")).isEmpty();
          assertThat(scripts.takeMessages("late")).isEmpty();
          return scripts.mostCalls();
        });
  }

  @Test
  void expiredTombstonesAreClearedInBoundedSteps() {
    assertBounded(
        tombstones -> {
          token(take("h:1", SHARED, LEASE));
          ids("b", 0, tombstones)
              .forEach(id -> scripts.release(new Release(NAME, id, true, 1_000)));
          pass(1_001);
          token(take("b:" + (tombstones - 1), SHARED, LEASE));
          return scripts.calls();
        });
  }

  @Test
  void waitersAreCountedInBoundedSteps() {
    assertBounded(
        waiters -> {
          token(take("h:1", EXCLUSIVE, LEASE));
          queue("w", waiters, EXCLUSIVE);
          assertThat(scripts.inspect(NAME).waiters()).isEqualTo(waiters);
          return scripts.mostCalls();
        });
  }

  @Test
  void holdersThatAReleasedScriptLeftAreIndexedOnceInBoundedSteps() {
    assertBounded(
        permits -> {
          scripts.useReleased(() -> true);
          fill("a", permits, permits, i -> i < permits - 2 ? HOUR : fixed(1_000L * (permits - i)));
          scripts.useReleased(() -> false);
          pass(1_001);
          token(take("b:1", permits, HOUR));
          long most = scripts.mostCalls();
          pass(1_001);
          token(take("b:2", permits, HOUR));
          assertThat(scripts.calls()).isLessThan(60);
          return most;
        });
  }

  /** The scenario returns its cost for a given size of crowd. */
  private void assertBounded(IntToLongFunction scenario) {
    reset();
    long small = scenario.applyAsLong(SMALL);
    reset();
    assertThat(scenario.applyAsLong(LARGE)).isLessThan(small + small / 5 + SLACK);
  }

  /** A hold that was released has left the key a long TTL, so the dead do not go with the key. */
  private void killReaders(int readers) {
    token(take("long:1", SHARED, HOUR));
    fill("dead", readers, SHARED, i -> fixed(1_000 + i));
    release("long:1");
    pass(60_000);
  }
}
