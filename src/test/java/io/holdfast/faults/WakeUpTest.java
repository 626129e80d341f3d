package io.holdfast.faults;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;

/** A message only makes things faster. */
@LockTests
class WakeUpTest {
  @Across(
      kinds = {PLAIN, FAIR},
      stores = {MEMORY, STANDALONE, CLUSTER, REDLOCK_3},
      sample = true)
  void manyShortWaitsCauseNoErrorAndLeaveNothingQueued(Rig rig) throws Exception {
    List<LockManager> managers = List.of(rig.here(), rig.there());
    AtomicIntegerArray inside = new AtomicIntegerArray(10);
    AtomicInteger granted = new AtomicInteger();

    rig.inParallel(
        50,
        worker -> {
          Random random = new Random(worker);
          for (int round = 0; round < 10; round++) {
            int name = random.nextInt(10);
            DistributedLock lock = rig.kind().of(managers.get(worker % 2), "name" + name);
            if (lock.tryLock(random.nextInt(20), MILLISECONDS)) {
              assertThat(inside.incrementAndGet(name)).isOne();
              granted.incrementAndGet();
              Thread.sleep(random.nextInt(4));
              inside.decrementAndGet(name);
              lock.unlock();
            }
          }
        });

    assertThat(granted).hasPositiveValue();
    managers.forEach(LockManager::close);
    try (LockManager witness = rig.newManager()) {
      assertThat(witness.list("", 10)).isEmpty();
    }
    for (HostAndPort server : rig.servers()) {
      eventually()
          .until(
              () -> Keys.call(server, redis -> redis.pubsubChannels(rig.prefix() + "*")).isEmpty());
    }
  }

  @Test
  void waitingForManyNamesTakesOneSubscription(Rig rig) throws Exception {
    List<String> names = IntStream.range(0, 20).mapToObj(n -> rig.name() + n).toList();
    LockHandle all = rig.there().getMultiLock(names).acquire(LONG);
    var waiting = names.stream().map(name -> rig.here().getLock(name).acquireAsync(LONG)).toList();
    eventually().until(() -> rig.there().getMultiLock(names).info().waiters() == 20);

    eventually()
        .untilAsserted(
            () -> {
              List<String> channels =
                  Keys.call(
                      rig.servers().get(0), redis -> redis.pubsubChannels(rig.prefix() + "*"));
              assertThat(channels).hasSizeBetween(1, 2);
            });
    all.close();
    waiting.forEach(future -> future.join().close());
  }

  @Across(stores = STANDALONE)
  void aWaiterWhoseMessageIsLostProceedsWithinTwoSeconds(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    rig.allowWarnings("" + relay.port());
    LockHandle holder = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(LONG);
    eventually().until(() -> relay.subscribers() > 0);
    rig.awaitWaiters(1);
    relay.discardSubscriberTraffic();

    holder.close();

    waiting.get(2, SECONDS).close();
  }

  @Across(sample = true)
  void aWaiterProceedsWithinTwoSecondsOfALeaseRunningOut(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    CompletableFuture<Void> expired = new CompletableFuture<>();
    rig.rival().withLease(ofMillis(500)).acquire(LONG).onLost(() -> expired.complete(null));
    CompletableFuture<LockHandle> waiting = lock.acquireAsync(LONG);

    resultOf(expired);

    waiting.get(2, SECONDS).close();
  }

  /** Such a grant starts out with only the few seconds that its waiter's place had left. */
  @Across(
      kinds = {PLAIN, READ},
      stores = STANDALONE)
  void aLockThatWasHandedOverGetsAWholeLease(Rig rig) throws Exception {
    LockHandle holder = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(1);

    holder.close();

    try (LockHandle handle = resultOf(waiting)) {
      eventually().untilAsserted(() -> assertThat(handle.remaining()).isGreaterThan(LONG));
      assertThat(rig.rival().info().holders().get(0).remaining()).isGreaterThan(LONG);
    }
  }
}
