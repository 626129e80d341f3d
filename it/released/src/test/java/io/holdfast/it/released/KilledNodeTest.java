package io.holdfast.it.released;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Each version clears away what a dead node of the other left in Redis, and nothing more. */
class KilledNodeTest extends BothVersions {
  private static final int MANY = 1000;

  @BothWays
  void aRenewedHoldOutlastsItsLeaseButNotItsNode(Version first) throws Exception {
    Node waiter = node(first.other());
    String lock = "plain:" + name;
    try (Node doomed = Node.start(first, redis.url(), "holdfast.lease=4s")) {
      long token = token(doomed.call(name, "lock " + lock));
      CompletableFuture<String> waiting = waiter.send(name, "lock " + lock);
      Thread.sleep(4500);
      assertThat(waiting).isNotDone();

      doomed.kill();
      assertThat(token(waiting.join())).isGreaterThan(token);
    }
    waiter.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @BothWays
  void deadWaitersLoseTheirPlaces(Version first) {
    Node survivor = node(first.other());
    String lock = "fair:" + name;
    survivor.call(name, "lock " + lock);
    CompletableFuture<String> last;
    try (Node doomed = Node.start(first, redis.url())) {
      List<CompletableFuture<String>> waiting =
          Stream.of("plain:", "fair:", "read:", "write:")
              .map(kind -> doomed.send(kind, "lock " + kind + name))
              .toList();
      // Plain and write are one kind to a node, which may then queue only one of them in Redis.
      Node.await().until(() -> Integer.parseInt(survivor.ask("waiters " + lock)) >= 3);
      assertThat(waiting).noneMatch(CompletableFuture::isDone);
      last = survivor.send(name + "last", "lock " + lock);
    }

    survivor.call(name, "unlock " + lock);
    last.join();
    survivor.call(name + "last", "unlock " + lock);
    awaitKeyGone();
  }

  @BothWays
  void manyExpiredReadersAreClearedAndALiveOneStays(Version first) throws Exception {
    Node one = node(first);
    Node other = node(first.other());
    String read = "read:" + name;
    String write = "write:" + name;
    leaveExpiredHolders(first, read, 2);

    // The versions take turns, so that each meets whatever the other has not cleared yet.
    other.call(name + 0, "lock " + read);
    one.call(name + 0, "unlock " + read);
    assertBusy(other, write);
    assertBusy(one, write);
    other.call(name + 0, "unlock " + read);
    CompletableFuture<String> writer = other.send(name, "lock " + write);
    one.awaitWaiters(write, 1);
    assertThat(other.ask("holders " + read)).isEqualTo(one + "/" + name + "1/shared");
    assertThat(writer).isNotDone();

    one.call(name + 1, "unlock " + read);
    writer.join();
    assertBusy(one, read);
    other.call(name, "unlock " + write);
    awaitKeyGone();
  }

  /** The last live holder's release is the first script to meet the expired ones. */
  @BothWays
  void manyExpiredReadersKeepNoWriterOut(Version first) throws Exception {
    Node other = node(first.other());
    other.call(name, "lock read:" + name + "@120000");
    leaveExpiredHolders(first, "read:" + name, 0);

    other.call(name, "unlock read:" + name);
    node(first).call(name, "lock write:" + name);
    assertBusy(other, "read:" + name);
    node(first).call(name, "unlock write:" + name);
    awaitKeyGone();
  }

  @BothWays
  void manyExpiredPermitsAreFreeAgainAndNoMore(Version first) throws Exception {
    Node one = node(first);
    Node other = node(first.other());
    String permit = "semaphore:" + name + ":" + (MANY + 2);
    leaveExpiredHolders(first, permit, 2);

    other.call(name, "acquireMany " + permit + " " + (MANY - 1));
    assertThat(one.call(name, "tryLock " + permit)).isEqualTo("true");
    assertBusy(other, permit);
    assertBusy(one, permit);
    assertThat(one.ask("holders " + permit).split(",", -1)).hasSize(MANY + 2);

    assertThat(other.ask("forceUnlock " + permit)).isEqualTo("true");
    awaitKeyGone();
  }

  /**
   * Returns once Redis has {@link #MANY} expired holders that nothing has cleared. Behind them are
   * live holders, on the threads {@code name + 0}, {@code name + 1} and so on of the same version.
   * Their leases are fixed, so that no renewal touches the lock.
   */
  private void leaveExpiredHolders(Version version, String lock, int live) throws Exception {
    try (Node doomed = Node.start(version, redis.url())) {
      // If the first lease ends before the last is taken, the maker itself clears it. A busy
      // machine therefore needs a longer lease.
      for (long lease = 2500; lease < 60_000; lease *= 2) {
        long start = System.nanoTime();
        doomed.call(name, "acquireMany " + lock + "@" + lease + " " + MANY);
        for (int i = 0; i < live; i++) {
          node(version).call(name + i, "lock " + lock + "@120000");
        }
        boolean inTime = Duration.ofNanos(System.nanoTime() - start).toMillis() < lease - 500;
        if (inTime) {
          doomed.kill();
        }
        Thread.sleep(lease + 50);
        if (inTime) {
          long stored = redis.call(jedis -> jedis.hlen("holdfast:" + name));
          assertThat(stored).as("fields of the lock").isGreaterThan(MANY);
          return;
        }
        for (int i = 0; i < live; i++) {
          node(version).call(name + i, "unlock " + lock);
        }
      }
    }
    throw new AssertionError("Could not take " + MANY + " holds within one lease");
  }
}
