package io.holdfast.contract;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.POLLING;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.SENTINEL;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.Reservation;
import io.holdfast.testing.Across;
import io.holdfast.testing.Futures;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Fixed leases that no JVM owns. */
@LockTests
class ReservationTest {
  private static final Duration LEASE = ofMinutes(5);

  @Across(
      kinds = {PLAIN, FAIR, READ, WRITE, SEMAPHORE},
      stores = {MEMORY, STANDALONE, POLLING, SENTINEL, CLUSTER},
      sample = true)
  void itOutlivesItsMakerAndAnyNodeWithTheKeyExtendsAndCancelsIt(Rig rig) {
    Reservation made = rig.lock().tryReserve("ann", LEASE).orElseThrow();
    rig.here().close();
    DistributedLock lock = rig.lock(rig.newManager());

    Reservation extended = lock.extendReservation(made.key(), ofHours(1)).orElseThrow();

    assertThat(made.name()).isEqualTo(rig.name());
    assertThat(made.remaining()).isBetween(ofMinutes(4), LEASE);
    assertThat(extended.key()).isEqualTo(made.key());
    assertThat(extended.token()).isEqualTo(made.token()).isPositive();
    assertThat(extended.remaining()).isBetween(ofMinutes(58), ofHours(1));
    assertThat(lock.info().holders())
        .filteredOn(holder -> holder.thread().equals("ann") && holder.node().equals("here"))
        .singleElement()
        .satisfies(holder -> assertThat(holder.remaining()).isGreaterThan(ofMinutes(59)));
    rig.assertTaken();

    assertThat(lock.cancelReservation(made.key())).isTrue();

    rig.assertFree();
    assertThat(lock.cancelReservation(made.key())).isFalse();
    assertThat(lock.extendReservation(made.key(), LEASE)).isEmpty();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE, POLLING, SENTINEL, CLUSTER})
  void itExcludesItsMakerWhoseWaiterGetsTheLockOnlyWhenItIsCancelled(Rig rig) throws Exception {
    rig.useShortLease(); // Heartbeats, which clear stray holders, are then frequent.
    DistributedLock lock = rig.lock();
    Reservation made = lock.tryReserve("ann", LEASE).orElseThrow();
    assertThat(lock.tryReserve("ann", LEASE)).isEmpty();
    assertThat(lock.tryLock()).isFalse();
    CompletableFuture<LockHandle> waiter = lock.acquireAsync(LONG);
    throughout(SHORT_LEASE, () -> assertThat(waiter).isNotDone());

    assertThat(rig.rival().cancelReservation(made.key())).isTrue();

    try (LockHandle next = Futures.join(waiter)) {
      assertThat(next.token()).isGreaterThan(made.token());
      assertThat(lock.tryReserve("ann", LEASE)).isEmpty();
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE, POLLING, SENTINEL, CLUSTER})
  void nothingRenewsItAndAnEndedOneNeverTouchesItsSuccessor(Rig rig) {
    Reservation first = rig.lock().tryReserve("ann", SHORT_LEASE).orElseThrow();
    Reservation second =
        eventually()
            .until(() -> rig.rival().tryReserve("bob", LEASE), Optional::isPresent)
            .orElseThrow();

    assertThat(first.remaining()).isZero();
    assertThat(second.token()).isGreaterThan(first.token());
    assertThat(rig.lock().extendReservation(first.key(), ofHours(1))).isEmpty();
    assertThat(rig.lock().cancelReservation(first.key())).isFalse();
    assertThat(rig.lock().info().holders().get(0).remaining()).isBetween(ofMinutes(4), LEASE);

    rig.forceUnlock();

    assertThat(rig.lock().extendReservation(second.key(), LEASE)).isEmpty();
    assertThat(rig.lock().cancelReservation(second.key())).isFalse();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aShorterExtensionSaysWhatIsLeft(Rig rig) {
    Reservation made = rig.lock().tryReserve("ann", LEASE).orElseThrow();

    Reservation same = rig.lock().extendReservation(made.key(), ofSeconds(1)).orElseThrow();

    assertThat(same.remaining()).isBetween(ofMinutes(4), LEASE);
    rig.forceUnlock();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void shutdownNeitherWaitsForItNorReleasesIt(Rig rig) {
    LockManager maker = rig.newManager("shutdown.grace=1h", "shutdown.release-all=true");
    DistributedLock lock = rig.lock(maker);
    Reservation made = lock.tryReserve("ann", LEASE).orElseThrow();

    maker.close();

    assertThatThrownBy(() -> lock.tryReserve("ann", LEASE))
        .isInstanceOf(LockUnavailableException.class);
    assertThatThrownBy(() -> lock.cancelReservation(made.key()))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageNotContaining(made.key());
    assertThat(rig.lock().cancelReservation(made.key())).isTrue();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void onlyTheKeyWorksAndOnlyOnItsLock(Rig rig) {
    DistributedLock lock = rig.lock();
    Reservation made = lock.tryReserve("ann", LEASE).orElseThrow();
    String key = made.key();
    String shown = lock.info().toString();

    assertThat(key).matches("[A-Za-z0-9_-]{22}");
    assertThat(shown + made + rig.here().list("", 10)).doesNotContain(key);
    // What Redis keeps is no key either.
    String hash = shown.replaceFirst("(?s).*([0-9a-f]{64}).*", "$1");
    assertThat(hash).hasSize(64);
    for (String wrong :
        List.of("", key + "A", key.substring(1), hash, hash + ":0", "*", "\ud800")) {
      assertThat(lock.extendReservation(wrong, ofHours(1))).isEmpty();
      assertThat(lock.cancelReservation(wrong)).isFalse();
    }
    assertThat(rig.here().getLock("other").cancelReservation(key)).isFalse();
    assertThat(lock.cancelReservation(key)).isTrue();
  }

  @Test
  void redisNeverSeesTheKey(Rig rig) {
    Relay relay = rig.relayHere();
    List<String> words = new CopyOnWriteArrayList<>();
    relay.watch(words::addAll);

    String key = rig.lock().tryReserve("ann", LEASE).orElseThrow().key();
    assertThat(rig.lock().extendReservation(key, LEASE)).isPresent();
    assertThat(rig.lock().cancelReservation(key)).isTrue();

    assertThat(words).contains("ann").noneMatch(word -> word.contains(key));
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aMinimumHoldOutlastsTheCancellation(Rig rig) {
    String key =
        rig.lock().withHoldAtLeast(ofMinutes(1)).tryReserve("ann", LEASE).orElseThrow().key();

    assertThat(rig.rival().cancelReservation(key)).isTrue();

    rig.assertTaken();
    assertThat(rig.rival().extendReservation(key, LEASE)).isEmpty();
    assertThat(rig.rival().cancelReservation(key)).isFalse();
    rig.forceUnlock();
  }

  @Across(kinds = MULTI, stores = MEMORY)
  void aMultiLockHasNone(Rig rig) {
    assertUnsupported(rig.lock(), "multi-lock");
  }

  @Across(kinds = PLAIN, stores = REDLOCK_3)
  void norHasRedlock(Rig rig) {
    assertUnsupported(rig.lock(), "holdfast.topology=redlock");
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void badArgumentsAreRefused(Rig rig) {
    DistributedLock lock = rig.lock();

    assertThatIllegalArgumentException().isThrownBy(() -> lock.tryReserve(null, LEASE));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> lock.tryReserve("x".repeat(1_025), LEASE));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.tryReserve("ann", ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.extendReservation("key", null));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.extendReservation(null, LEASE));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.cancelReservation(null));
  }

  private static void assertUnsupported(DistributedLock lock, String why) {
    List<Runnable> calls =
        List.of(
            () -> lock.tryReserve("ann", LEASE),
            () -> lock.extendReservation("key", LEASE),
            () -> lock.cancelReservation("key"));
    for (Runnable call : calls) {
      assertThatThrownBy(call::run)
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining(why);
    }
  }
}
