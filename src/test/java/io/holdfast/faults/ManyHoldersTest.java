package io.holdfast.faults;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Thousands of holders of one lock. These tests need the processors to themselves. */
@LockTests
@Isolated
class ManyHoldersTest {
  @Test
  void theExpiryOfADeadNodesReadHoldsDisturbsNobody(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.allowWarnings("was lost: EXPIRED");
    DistributedLock dead = rig.here().getReadWriteLock(rig.name()).readLock();
    DistributedLock read = rig.newManager("timeout=2s").getReadWriteLock(rig.name()).readLock();
    LockHandle bystander = rig.newManager("lease=2s").getLock("other").acquire(LONG);
    LockHandle survivor = read.acquire(LONG);
    // To Redis these are the holds of a killed JVM, whose last renewals were spread over some time.
    AtomicInteger count = new AtomicInteger();
    awaitAll(
        paced(
            5_000,
            5,
            () ->
                dead.withLease(ofMillis(2_000 + count.incrementAndGet() / 2)).acquireAsync(LONG)));

    long before = commands(server);
    awaitAll(paced(2_300, 0.5, () -> read.acquireAsync(ZERO).thenCompose(LockHandle::closeAsync)));

    assertThat(commands(server) - before).as("commands").isLessThan(2_300 * 120);
    eventually().until(() -> read.info().holders().size() == 1);
    bystander.close();
    survivor.close();
    rig.assertFree();
  }

  @Test
  void aStreamOfPermitsThatRunOutDisturbsNobody(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.allowWarnings("was lost: EXPIRED");
    DistributedLock permits =
        rig.newManager("timeout=2s").getSemaphore(rig.name(), 10_000).withLease(ofSeconds(2));
    LockHandle bystander = rig.newManager("lease=2s").getLock("other").acquire(LONG);

    long before = commands(server);
    awaitAll(paced(4_000, 1, () -> permits.acquireAsync(ZERO)));

    assertThat(commands(server) - before).as("commands").isLessThan(4_000 * 100);
    bystander.close();
  }

  @Across(
      kinds = READ,
      stores = {STANDALONE, CLUSTER, REDLOCK_3})
  void operatorsSeeAndRemoveEveryHolder(Rig rig) throws Exception {
    rig.allowWarnings("was lost: REMOVED");
    DistributedLock read = rig.lock().withLease(ofMinutes(1));
    LockHandle gate = rig.rival().acquire(LONG);
    var readers = Stream.generate(() -> read.acquireAsync(LONG)).limit(1_200).toList();
    rig.awaitWaiters(1_200);
    gate.close();
    awaitAll(readers);
    CompletableFuture<LockHandle> writer = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    DistributedLock operator = rig.lock(rig.newManager());
    assertThat(operator.isLocked()).isTrue();
    assertThat(operator.info().holders()).hasSize(1_200);
    assertThat(rig.there().list("", 10).get(0).holders()).hasSize(1_200);
    assertThat(operator.forceUnlock()).isTrue();

    resultOf(writer).close();
    eventually().until(() -> readers.stream().noneMatch(reader -> reader.join().isValid()));
  }

  /** Makes calls at a steady rate, without waiting for their results. */
  private static <T> List<T> paced(int count, double perMilli, Supplier<T> call) {
    List<T> calls = new ArrayList<>();
    long start = System.nanoTime();
    for (int n = 0; n < count; n++) {
      LockSupport.parkNanos(
          start + (long) (MILLISECONDS.toNanos(n) / perMilli) - System.nanoTime());
      calls.add(call.get());
    }
    return calls;
  }

  private static void awaitAll(List<? extends CompletableFuture<?>> calls) throws Exception {
    resultOf(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)));
  }

  /** Includes the commands that scripts run. */
  private static long commands(RedisServer server) {
    return Long.parseLong(server.info("total_commands_processed"));
  }
}
