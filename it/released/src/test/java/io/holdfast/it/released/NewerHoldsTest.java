package io.holdfast.it.released;

import static io.holdfast.it.released.Version.NEW;
import static io.holdfast.it.released.Version.OLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** An old node honours the kinds of hold that only a new node can make. */
class NewerHoldsTest extends BothVersions {
  /** Long enough for a waiter to ask again twice, which is when it clears stray holders. */
  private static final Duration TWO_HEARTBEATS = Duration.ofMillis(2500);

  private final Node old = node(OLD);
  private final Node current = node(NEW);
  private final String lock = "plain:" + name;

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anExtendedLeaseExcludesUntilItsNewEnd() {
    long token = token(current.call(name, "acquireAsync " + lock + "@3000"));
    CompletableFuture<String> waiting = oldWaiter(lock);

    long start = System.nanoTime();
    current.call(name, "extend 4000");

    assertThat(token(waiting.join())).isGreaterThan(token);
    assertHasPassed(4000, start);
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRenewedLeaseKeepsItsOwnLengthWhenAnOldNodeHandsItOver() {
    old.call(name, "lock " + lock);
    CompletableFuture<String> handed = current.send(name, "lock " + lock + "~2000");
    old.awaitWaiters(lock, 1);
    old.call(name, "unlock " + lock);
    handed.join();

    CompletableFuture<String> waiting = oldWaiter(lock);
    assertStillWaits(waiting);
    assertThat(remaining(lock)).isBetween(1L, 2000L);

    current.call(name, "unlock " + lock);
    waiting.join();
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aMinimumHoldOutlastsTheUnlock() {
    long start = System.nanoTime();
    current.call(name, "lock " + lock + "+2000");
    current.call(name, "unlock " + lock);

    old.call(name, "lock " + lock);
    assertHasPassed(2000, start);
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aReservationShowsItsOwnerAndStaysUntilItIsCancelled() {
    String key = reserve(lock, 300_000);
    assertBusy(old, lock);
    CompletableFuture<String> waiting = oldWaiter(lock);
    assertStillWaits(waiting);
    assertThat(old.ask("holders " + lock)).isEqualTo("NEW/alice/exclusive");

    assertThat(current.ask("extendReservation " + lock + " " + key + " 900000")).isEqualTo("true");
    assertThat(remaining(lock)).isGreaterThan(600_000);
    assertThat(waiting).isNotDone();

    assertThat(current.ask("cancelReservation " + lock + " " + key)).isEqualTo("true");
    waiting.join();
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  /** Holders are a linked list, so a neighbour that comes or goes rewrites a holder's record. */
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aReservationCanBeExtendedAfterAnOldNodeHasRewrittenIt() {
    String permit = "semaphore:" + name + ":3";
    old.call(name + 1, "lock " + permit);
    String key = reserve(permit, 300_000);
    old.call(name + 2, "lock " + permit);
    assertBusy(old, permit);
    old.call(name + 1, "unlock " + permit);
    old.call(name + 2, "unlock " + permit);

    assertThat(current.ask("extendReservation " + permit + " " + key + " 900000"))
        .isEqualTo("true");
    assertThat(old.ask("holders " + permit)).isEqualTo("NEW/alice/shared");
    assertThat(remaining(permit)).isGreaterThan(600_000);
    assertThat(current.ask("cancelReservation " + permit + " " + key)).isEqualTo("true");
    awaitKeyGone();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anOldWaiterGetsTheLockWhenAReservationExpires() {
    long start = System.nanoTime();
    String key = reserve(lock, 2000);

    old.call(name, "lock " + lock);
    assertHasPassed(2000, start);
    assertEndedAndSparesOldHolder(key);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anOldNodesForceUnlockEndsAReservation() {
    String key = reserve(lock, 300_000);
    CompletableFuture<String> waiting = oldWaiter(lock);

    assertThat(old.ask("forceUnlock " + lock)).isEqualTo("true");

    waiting.join();
    assertEndedAndSparesOldHolder(key);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aLeaderTakesItsTurnBetweenOldHolders() {
    old.call(name, "lock " + lock);
    current.call(name, "lead " + name);
    old.awaitWaiters(lock, 1);
    assertThat(current.ask("isLeader " + name)).isEqualTo("false");

    old.call(name, "unlock " + lock);
    Node.await().until(() -> current.ask("isLeader " + name).equals("true"));
    assertBusy(old, lock);
    assertThat(old.ask("holders " + lock)).isEqualTo("NEW/holdfast-leader-" + name + "/exclusive");

    CompletableFuture<String> waiting = oldWaiter(lock);
    current.call(name, "stepDown " + name);
    waiting.join();
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anOldNodeIsRefusedWhileANewOneThatMixesCountsHoldsWithAnother() {
    String two = "semaphore:" + name + ":2";
    String three = "semaphore:" + name + ":3";
    try (Node mixing = Node.start(NEW, redis.url(), "holdfast.semaphore.mixed-counts=true")) {
      mixing.call(name + 1, "lock " + three);
      assertRefused(two);
      assertRefused("semaphore:" + name + ":4");
      mixing.call(name + 1, "unlock " + three);

      old.call(name + 1, "lock " + two);
      old.call(name + 2, "lock " + two);
      mixing.call(name + 3, "lock " + three);
      assertRefused(two);
      assertBusy(old, three);

      // The old node's release hands its permit to a waiter with the other count.
      CompletableFuture<String> waiting = mixing.send(name + 4, "lock " + three);
      old.awaitWaiters(two, 1);
      old.call(name + 1, "unlock " + two);
      waiting.join();
      old.call(name + 2, "unlock " + two);
      assertRefused(two);

      mixing.call(name + 3, "unlock " + three);
      mixing.call(name + 4, "unlock " + three);
      awaitKeyGone();
    }
  }

  private String reserve(String what, int millis) {
    String key = current.call(name, "reserve " + what + " alice " + millis);
    assertThat(key).isNotEmpty();
    return key;
  }

  private CompletableFuture<String> oldWaiter(String what) {
    CompletableFuture<String> waiting = old.send(name, "lock " + what);
    old.awaitWaiters(what, 1);
    return waiting;
  }

  /** The first holder's time left in milliseconds, as the old node sees it. */
  private long remaining(String what) {
    return Long.parseLong(old.ask("remaining " + what));
  }

  private void assertRefused(String what) {
    assertThatThrownBy(() -> old.call(name + "outsider", "tryLock " + what))
        .hasMessageContaining("java.lang.IllegalStateException");
  }

  private void assertEndedAndSparesOldHolder(String key) {
    assertThat(current.ask("extendReservation " + lock + " " + key + " 900000")).isEqualTo("false");
    assertThat(current.ask("cancelReservation " + lock + " " + key)).isEqualTo("false");
    assertThat(old.ask("holders " + lock)).isEqualTo("OLD/" + name + "/exclusive");
    old.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  private static void assertStillWaits(CompletableFuture<String> waiting) {
    Node.await().during(TWO_HEARTBEATS).until(() -> !waiting.isDone());
  }

  /** Allows a margin for Redis's clock, which is not this one. */
  private static void assertHasPassed(int millis, long start) {
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThan(Duration.ofMillis(millis - 50));
  }
}
