package io.holdfast.it.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static redis.clients.jedis.util.JedisClusterCRC16.getSlot;

import io.holdfast.testing.Relay;
import io.holdfast.testing.Trap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Each version honours the other's holds, places in the queue, messages and tokens. */
class SideBySideTest extends BothVersions {
  @BothWays
  void aPlainLockExcludesAndIsHandedOn(Version first) {
    Node holder = node(first);
    Node waiter = node(first.other());
    String lock = "plain:" + name;

    long token = token(holder.call(name, "lock " + lock));
    for (String kind : List.of("plain:", "fair:", "read:", "write:", "multi:")) {
      assertBusy(waiter, kind + name);
    }
    CompletableFuture<String> waiting = waiter.send(name, "lock " + lock);
    holder.awaitWaiters(lock, 1);
    assertThat(waiting).isNotDone();

    holder.call(name, "unlock " + lock);
    assertThat(token(waiting.join())).isGreaterThan(token);
    assertBusy(holder, lock);
    waiter.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @BothWays
  void aFairLockServesBothVersionsInOrderOfArrival(Version first) {
    String lock = "fair:" + name;
    Version second = first.other();
    List<Version> arrivals = List.of(second, first, first, second, second, first);
    long token = token(node(first).call(name, "lock " + lock));
    List<CompletableFuture<String>> waiting = new ArrayList<>();
    for (Version version : arrivals) {
      waiting.add(node(version).send(name + waiting.size(), "lock " + lock));
      node(version.other()).awaitWaiters(lock, waiting.size());
    }

    node(first).call(name, "unlock " + lock);
    for (int i = 0; i < arrivals.size(); i++) {
      CompletableFuture.anyOf(
              waiting.subList(i, waiting.size()).toArray(CompletableFuture<?>[]::new))
          .join();
      assertThat(waiting.get(i)).as("waiter %d is served next", i).isDone();
      long next = token(waiting.get(i).join());
      assertThat(next).isGreaterThan(token);
      token = next;
      node(arrivals.get(i)).call(name + i, "unlock " + lock);
    }
    awaitKeyGone();
  }

  @BothWays
  void readersShareAndAWaitingWriterHoldsBackNewOnes(Version first) {
    Node one = node(first);
    Node other = node(first.other());
    String read = "read:" + name;
    String write = "write:" + name;
    one.call(name, "lock " + read);
    long token = token(other.call(name, "lock " + read));

    CompletableFuture<String> writer = other.send(name + "writer", "lock " + write);
    one.awaitWaiters(write, 1);
    assertBusy(one, read);
    other.call(name, "unlock " + read);
    assertThat(other.ask("holders " + read)).isEqualTo(one + "/" + name + "/shared");
    assertThat(writer).isNotDone();

    one.call(name, "unlock " + read);
    assertThat(token(writer.join())).isGreaterThan(token);
    other.call(name + "writer", "unlock " + write);
    awaitKeyGone();
  }

  @BothWays
  void aDowngradeAdmitsReadersButNoWriter(Version first) {
    Node one = node(first);
    Node other = node(first.other());
    String read = "read:" + name;
    String write = "write:" + name;
    one.call(name, "lock " + write);
    CompletableFuture<String> reader = other.send(name, "lock " + read);
    one.awaitWaiters(read, 1);

    one.call(name, "lock " + read);
    assertBusy(other, read);
    assertThat(reader).isNotDone();
    one.call(name, "unlock " + write);
    reader.join();
    other.call(name, "unlock " + read);
    assertBusy(other, write);

    one.call(name, "unlock " + read);
    awaitKeyGone();
  }

  @BothWays
  void aSemaphoreCountsThePermitsOfBothVersions(Version first) {
    Node one = node(first);
    Node other = node(first.other());
    String permit = "semaphore:" + name + ":3";
    one.call(name + 1, "lock " + permit);
    for (String clash : List.of("semaphore:" + name + ":4", "plain:" + name)) {
      assertThatThrownBy(() -> other.call(name, "tryLock " + clash))
          .hasMessageContaining("java.lang.IllegalStateException");
    }
    other.call(name + 2, "lock " + permit);
    one.call(name + 3, "lock " + permit);
    assertBusy(other, permit);

    CompletableFuture<String> waiting = other.send(name + 4, "lock " + permit);
    one.awaitWaiters(permit, 1);
    one.call(name + 1, "unlock " + permit);
    waiting.join();
    assertBusy(one, permit);

    other.call(name + 2, "unlock " + permit);
    one.call(name + 3, "unlock " + permit);
    other.call(name + 4, "unlock " + permit);
    awaitKeyGone();
  }

  /** Versions that took the members in different orders could deadlock. */
  @BothWays
  void multiLocksTakeTheirMembersInOneOrder(Version first) {
    Node one = node(first);
    Node other = node(first.other());
    // These sort differently as UTF-16, as UTF-8, as numbers, and without regard to case.
    List<String> members =
        List.of("10", "9", "B", "a", "\ud83d\udd12", "\uff21").stream().map(name::concat).toList();
    List<String> shuffled = List.of(4, 1, 5, 0, 3, 2).stream().map(members::get).toList();
    String multi = "multi:" + String.join(",", shuffled);
    for (String member : members) {
      one.call(name, "lock plain:" + member);
    }

    CompletableFuture<String> waiting = other.send(name, "lock " + multi);
    for (String member : members) {
      one.awaitWaiters("plain:" + member, 1);
      assertThat(waiting).isNotDone();
      one.call(name, "unlock plain:" + member);
    }
    Map<String, Long> tokens = Node.tokens(waiting.join());
    members.forEach(member -> assertBusy(one, "plain:" + member));

    waiting = one.send(name, "lock " + multi);
    other.awaitWaiters("plain:" + members.get(0), 1);
    other.call(name, "unlock " + multi);
    assertThat(Node.tokens(waiting.join()))
        .containsOnlyKeys(members)
        .allSatisfy((member, token) -> assertThat(token).isGreaterThan(tokens.get(member)));
    one.call(name, "unlock " + multi);
  }

  @BothWays
  void aFixedLeaseExcludesUntilItEnds(Version first) {
    Node holder = node(first);
    Node waiter = node(first.other());
    String lock = "plain:" + name;

    long start = System.nanoTime();
    long token = token(holder.call(name, "acquireAsync " + lock + "@2000"));
    assertThat(token(waiter.call(name, "lock " + lock))).isGreaterThan(token);
    // Less a margin for Redis's clock, which is not this one.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1950));

    assertThatThrownBy(() -> holder.call(name, "closeAsync"))
        .hasMessageContaining("LockLostException");
    assertBusy(holder, lock);
    waiter.call(name, "unlock " + lock);
    awaitKeyGone();
  }

  @BothWays
  void handlesWaitForEachOther(Version first) {
    Node holder = node(first);
    Node waiter = node(first.other());
    String lock = "plain:" + name;
    long token = token(holder.call(name, "acquireAsync " + lock));
    // A fixed lease makes the waiter confirm the hand-off with a request of its own.
    CompletableFuture<String> waiting = waiter.send(name, "acquireAsync " + lock + "@120000");
    holder.awaitWaiters(lock, 1);
    assertThat(waiting).isNotDone();

    holder.call(name, "closeAsync");
    assertThat(token(waiting.join())).isGreaterThan(token);
    assertBusy(holder, lock);
    waiter.call(name, "closeAsync");
    awaitKeyGone();
  }

  @BothWays
  void aMessageAloneHandsTheLockOver(Version first) {
    Node holder = node(first);
    String lock = "plain:" + name;
    try (Relay relay = Relay.to(redis);
        Node waiter = Node.start(first.other(), relay.url())) {
      boolean handedOver = false;
      // A waiter whose heartbeat is under way wants its answer first, which spoils that attempt.
      for (int attempt = 0; attempt < 5 && !handedOver; attempt++) {
        long token = token(holder.call(name, "lock " + lock));
        CompletableFuture<String> waiting = waiter.send(name, "lock " + lock);
        holder.awaitWaiters(lock, 1);
        Node.await().until(() -> relay.subscribers() == 1);

        // Until this is delivered, the waiter cannot find out by asking.
        Trap nextRequest = relay.holdNextRequest(Relay.script(name));
        holder.call(name, "unlock " + lock);
        handedOver = waiting.thenApply(tokens -> true).completeOnTimeout(false, 2, SECONDS).join();
        nextRequest.awaitSprung();
        nextRequest.deliver();

        assertThat(token(waiting.join())).isGreaterThan(token);
        assertBusy(holder, lock);
        waiter.call(name, "unlock " + lock);
      }
      assertThat(handedOver).as("handed over by a message").isTrue();
    }
  }

  /** With the counter behind the clock, tokens would rise even if each version had its own. */
  @BothWays
  void tokensGoOnFromTheOtherVersionsCounter(Version first) {
    String lock = "plain:" + name;
    node(first).call(name, "lock " + lock);
    node(first).call(name, "unlock " + lock);
    List<byte[]> counters =
        redis.call(jedis -> jedis.keys("holdfast:?token:*".getBytes(UTF_8))).stream()
            .filter(key -> getSlot(key) == getSlot("holdfast:" + name))
            .toList();
    assertThat(counters).hasSize(1);
    long anHourInMicros = 3_600_000_000L;
    long token = redis.call(jedis -> jedis.incrBy(counters.get(0), anHourInMicros));

    for (Version version : List.of(first.other(), first, first.other())) {
      long next = token(node(version).call(name, "lock " + lock));
      assertThat(next).isGreaterThan(token);
      token = next;
      node(version).call(name, "unlock " + lock);
    }
  }

  @BothWays
  void anOperatorSeesAndRemovesTheOtherVersionsHolds(Version first) {
    Node user = node(first);
    Node operator = node(first.other());
    String lock = "fair:" + name;
    String read = "read:" + name + "shared";
    user.call(name, "acquireAsync " + lock);
    user.call(name + 1, "acquireAsync " + read);
    user.call(name + 2, "acquireAsync " + read);
    CompletableFuture<String> waiting = user.send(name + 3, "lock " + lock);
    operator.awaitWaiters(lock, 1);

    String holder = user + "/" + name + "/exclusive";
    String readers = user + "/" + name + "1/shared," + user + "/" + name + "2/shared";
    assertThat(operator.ask("holders " + lock)).isEqualTo(holder);
    assertThat(operator.ask("holders " + read)).isEqualTo(readers);
    assertThat(operator.ask("list " + name))
        .isEqualTo(name + "=" + holder + " " + name + "shared=" + readers);

    assertThat(operator.ask("forceUnlock " + lock)).isEqualTo("true");
    assertThat(operator.ask("forceUnlock " + read)).isEqualTo("true");
    // Only a message can tell them, since no renewal is due for minutes.
    List.of(name, name + 1, name + 2).forEach(thread -> user.call(thread, "awaitLoss"));
    waiting.join();
    user.call(name + 3, "unlock " + lock);
    assertThat(operator.ask("list " + name)).isEmpty();
  }
}
