package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockInfo.Holder;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who holds it, and since when? */
@LockTests
class OperatorTest {
  @Across
  void infoNamesTheHolderToAnyNode(Rig rig) throws Exception {
    DistributedLock seen = rig.kind().of(rig.there(), rig.name());
    assertThat(seen.isLocked()).isFalse();
    assertThat(seen.info().holders()).isEmpty();
    assertThat(seen.forceUnlock()).isFalse();
    Thread.currentThread().setName("worker 7 \u00e9");
    // The in-memory store's clock is set once, and may since have drifted from the time of day.
    Duration drift = Duration.ofMillis(250);
    Instant before = Instant.now().minus(drift);

    LockHandle handle = rig.kind().of(rig.here(), rig.name()).acquire(LONG);

    LockInfo info = seen.info();
    assertThat(seen.isLocked()).isTrue();
    assertThat(info.name()).isEqualTo(seen.getName());
    assertThat(info.waiters()).isZero();
    assertThat(info.holders())
        .hasSameSizeAs(handle.names())
        .allSatisfy(
            holder -> {
              assertThat(holder.node()).isEqualTo("here");
              assertThat(holder.thread()).isEqualTo("worker 7 \u00e9");
              assertThat(holder.since()).isBetween(before, Instant.now().plus(drift));
              assertThat(holder.remaining()).isBetween(ofSeconds(1), ofSeconds(30));
              assertThat(holder.exclusive()).isEqualTo(rig.kind().isExclusive());
            });
    handle.close();
    assertThat(seen.isLocked()).isFalse();
  }

  /** The example in the Javadoc of {@link LockInfo#waiters()}. */
  @Across(
      kinds = {PLAIN, FAIR},
      stores = {MEMORY, STANDALONE})
  void waitersAreThePlacesInTheQueuePlusTheManagersOwnCallersWithoutOne(Rig rig) throws Exception {
    DistributedLock elsewhere = rig.lock(rig.newManager());
    List<CompletableFuture<LockHandle>> waits = new ArrayList<>();
    try (LockHandle unused = elsewhere.acquire(LONG)) {
      for (int i = 0; i < 5; i++) {
        waits.add(rig.lock().acquireAsync(LONG));
        waits.add(rig.rival().acquireAsync(LONG));
      }

      eventually()
          .untilAsserted(
              () ->
                  assertThat(List.of(rig.lock(), rig.rival(), elsewhere))
                      .extracting(lock -> lock.info().waiters())
                      .isEqualTo(rig.kind() == PLAIN ? List.of(6, 6, 2) : List.of(10, 10, 10)));
      waits.forEach(wait -> wait.cancel(false));
    }
  }

  @Across(kinds = PLAIN)
  void infoFollowsAHoldFromThreadToThread(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    CountDownLatch held = new CountDownLatch(1);
    CountDownLatch seen = new CountDownLatch(1);
    Task<?> heir =
        rig.start(
            () -> {
              Thread.currentThread().setName("heir");
              held.await();
              lock.lock();
              seen.await();
              lock.unlock();
            });
    lock.lock();
    held.countDown();
    LockSupport.parkNanos(1_000_000);
    lock.unlock();

    // Sooner than the first ordinary renewal.
    eventually()
        .atMost(ofSeconds(5))
        .untilAsserted(
            () ->
                assertThat(rig.rival().info().holders())
                    .extracting(Holder::thread)
                    .containsExactly("heir"));
    seen.countDown();
    heir.get();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aNodeIsNamedForItsProcessByDefault(Rig rig) throws Exception {
    DistributedLock lock = rig.lock(rig.newManager());
    lock.lock();
    assertThat(lock.info().holders().get(0).node()).endsWith("" + ProcessHandle.current().pid());
    lock.unlock();
  }

  @Across(kinds = PLAIN)
  @Tag("scan")
  void listTakesItsPrefixAsPlainTextAndKeepsToItsLimit(Rig rig) throws Exception {
    List<String> names = List.of("a*1", "a*2", "ab", "a?", "a[b]", "a\\b", "b");
    LockHandle all = rig.here().getMultiLock(names).acquire(LONG);
    LockManager operator = rig.there();

    assertThat(names(operator.list("", 100))).hasSameElementsAs(names);
    assertThat(names(operator.list("a*", 100))).containsExactlyInAnyOrder("a*1", "a*2");
    assertThat(names(operator.list("a?", 100))).containsExactly("a?");
    assertThat(names(operator.list("a[b]", 100))).containsExactly("a[b]");
    assertThat(names(operator.list("a\\", 100))).containsExactly("a\\b");
    assertThat(names(operator.list("a", 4))).hasSize(4).doesNotHaveDuplicates().doesNotContain("b");
    assertThat(operator.list("c", Integer.MAX_VALUE)).isEmpty();
    assertThat(operator.list("", 0)).isEmpty();
    assertThat(operator.list("b", 1).get(0).holders())
        .extracting(Holder::node)
        .containsExactly("here");
    assertThatIllegalArgumentException().isThrownBy(() -> operator.list("", -1));

    all.close();
    assertThat(operator.list("", 100)).isEmpty();
  }

  @Across(sample = true)
  void aForcedUnlockHandsTheLockToTheWaiterAndLeavesItThere(Rig rig) throws Exception {
    LockHandle stuck = rig.lock().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    rig.forceUnlock();

    try (LockHandle successor = resultOf(waiting)) {
      assertLost(stuck::close, Reason.REMOVED);
      assertThat(rig.lock().tryLock()).isFalse();
      assertThat(successor.isValid()).isTrue();
    }
  }

  @Test
  void aForcedUnlockThatArrivesLateSparesTheSuccessor(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    rig.allowWarnings("was lost: REMOVED");
    DistributedLock operator = rig.lock();
    // Has Redis learn the scripts, so that the call below is two requests.
    LockHandle stuck = rig.rival().acquire(LONG);
    assertThat(operator.forceUnlock()).isTrue();
    assertLost(stuck::close, Reason.REMOVED);
    LockHandle seen = rig.rival().acquire(LONG);
    AtomicInteger requests = new AtomicInteger();
    Trap removal =
        relay.holdNextRequest(Relay.script(rig.name()).and(r -> requests.incrementAndGet() == 2));
    Task<Boolean> forcing = rig.call(operator::forceUnlock);
    removal.awaitSprung();

    seen.close();
    LockHandle successor = rig.rival().acquire(LONG);
    removal.deliver();

    assertThat(forcing.get()).isFalse();
    successor.close();
  }

  private static List<String> names(List<LockInfo> locks) {
    return locks.stream().map(LockInfo::name).toList();
  }
}
