package io.holdfast.faults;

import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Thousands of callers at once. These tests need the processors to themselves. */
@LockTests
@Isolated
class CrowdTest {
  @Across(
      kinds = {PLAIN, FAIR},
      stores = STANDALONE)
  void aThousandWaitersKeepNeitherTheHolderFromRenewalNorManyConnections(Rig rig) throws Exception {
    Relay relay = rig.relayHere("lease=1s");
    DistributedLock lock = rig.lock();
    LockHandle holder = lock.acquire(LONG);

    var waiters = Stream.generate(() -> lock.acquireAsync(LONG)).limit(1_000).toList();

    throughout(ofMillis(1_500), holder::ensureValid);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);
    assertThat(relay.connectionsAccepted()).isLessThan(10);
    waiters.forEach(waiter -> waiter.cancel(false));
    holder.close();
  }

  @Across(kinds = FAIR, stores = STANDALONE)
  void tenTimesTheFairWaitersAreServedInOrderAtTenTimesTheCost(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();

    Cost thousand = drain(1_000, server, rig);
    Cost tenThousand = drain(10_000, server, rig);

    assertThat(tenThousand.commands()).isBetween(7 * thousand.commands(), 13 * thousand.commands());
    assertThat(tenThousand.bytes()).isBetween(7 * thousand.bytes(), 13 * thousand.bytes());
  }

  @Test
  void fiveThousandThreadsSomeInterruptedKeepExclusionAndRenewal(Rig rig) throws Exception {
    rig.configure("lease=3s");
    List<LockManager> managers = List.of(rig.here(), rig.there());
    AtomicIntegerArray inside = new AtomicIntegerArray(20);
    AtomicInteger served = new AtomicInteger();
    LockHandle bystander = rig.lock().acquire(LONG);
    LockHandle gate =
        rig.there()
            .getMultiLock(IntStream.range(0, 20).mapToObj(n -> "name" + n).toList())
            .acquire(LONG);
    List<Task<?>> tasks = new ArrayList<>();
    for (int n = 0; n < 5_000; n++) {
      int name = n % 20;
      DistributedLock lock = managers.get(n / 20 % 2).getLock("name" + name);
      tasks.add(rig.startVirtual(() -> takeATurn(lock, inside, name, served)));
    }

    gate.close();
    for (int n = 0; n < tasks.size(); n += 7) {
      tasks.get(n).interrupt();
    }

    for (Task<?> task : tasks) {
      task.get();
    }
    assertThat(served).hasValueGreaterThanOrEqualTo(5_000 - 715);
    eventually().until(() -> bystander.remaining().toMillis() > 2_800);
    bystander.close();
  }

  @Test
  void threadsThatWaitForRedisKeepNoOtherFromRunning(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.lock().acquire(LONG).close();
    server.freeze();
    // More than there can be carriers.
    int callers = 300;
    CountDownLatch started = new CountDownLatch(callers);
    List<Task<?>> tasks = new ArrayList<>();
    for (int n = 0; n < callers; n++) {
      DistributedLock lock = rig.here().getLock("name" + n);
      tasks.add(
          rig.startVirtual(
              () -> {
                started.countDown();
                lock.acquire(LONG).close();
              }));
    }

    assertThat(started.await(4, SECONDS)).as("all ran before any request timed out").isTrue();

    server.thaw();
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  private static void takeATurn(
      DistributedLock lock, AtomicIntegerArray inside, int name, AtomicInteger served) {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      return;
    }
    assertThat(inside.incrementAndGet(name)).isOne();
    LockSupport.parkNanos(100_000);
    inside.decrementAndGet(name);
    served.incrementAndGet();
    lock.unlock();
  }

  /** Commands include those that scripts run, and bytes are those of the full queue. */
  private record Cost(long commands, long bytes) {}

  private static Cost drain(int waiters, RedisServer server, Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = lock.acquire(LONG);
    String key = rig.prefix() + rig.name();
    long before = Long.parseLong(server.info("total_commands_processed"));
    List<Integer> served = Collections.synchronizedList(new ArrayList<>());
    CompletableFuture<?>[] turns = new CompletableFuture<?>[waiters];
    for (int n = 0; n < waiters; n++) {
      int place = n;
      turns[n] =
          lock.acquireAsync(ofMinutes(2))
              .thenCompose(
                  handle -> {
                    served.add(place);
                    return handle.closeAsync();
                  });
    }
    // Not by info(), whose commands would count. The hash has four fields besides the waiters.
    eventually().until(() -> server.call(redis -> redis.hlen(key)) >= waiters + 4);
    long bytes = server.call(redis -> redis.memoryUsage(key, 0));

    holder.close();

    CompletableFuture.allOf(turns).get(2, MINUTES);
    assertThat(served).hasSize(waiters).isSorted();
    return new Cost(Long.parseLong(server.info("total_commands_processed")) - before, bytes);
  }
}
