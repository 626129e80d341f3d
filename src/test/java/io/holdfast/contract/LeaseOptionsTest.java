package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.Futures;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A renewed lease of the caller's own length, and a minimum hold in code. */
@LockTests
class LeaseOptionsTest {
  @Across(sample = true)
  void aRenewedLeaseIsKeptAtItsOwnLength(Rig rig) throws Exception {
    try (LockHandle hold = rig.lock().withRenewedLease(SHORT_LEASE).acquire(LONG)) {
      throughout(
          SHORT_LEASE.plusMillis(500),
          () -> {
            assertThat(hold.remaining()).isPositive().isLessThan(SHORT_LEASE);
            assertThat(leftInStore(rig)).isLessThanOrEqualTo(SHORT_LEASE);
          });
      rig.assertTaken();
    }
  }

  @Across(sample = true)
  void aLongerOneHasItsLengthAfterAWaitToo(Rig rig) throws Exception {
    LockHandle first = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> next = rig.lock().withRenewedLease(ofHours(1)).acquireAsync(LONG);
    rig.awaitWaiters(1);
    first.close();

    try (LockHandle hold = Futures.join(next)) {
      eventually().untilAsserted(() -> assertThat(hold.remaining()).isGreaterThan(ofMinutes(58)));
      assertThat(leftInStore(rig)).isGreaterThan(ofMinutes(58));
    }
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = {MEMORY, STANDALONE})
  void theLastLeaseWinsAndTheMinimumHoldStays(Rig rig) throws Exception {
    DistributedLock lock = rig.lock().withHoldAtLeast(ofMinutes(1));
    Duration own = ofMinutes(5);

    assertThat(lock.withLease(own).withRenewedLease(own))
        .isEqualTo(rig.lock().withRenewedLease(own).withHoldAtLeast(ofMinutes(1)))
        .isNotEqualTo(lock.withLease(own))
        .isNotEqualTo(rig.lock().withRenewedLease(own));
    assertThat(lock.withRenewedLease(own).withLease(own)).isEqualTo(lock.withLease(own));
    assertThat(lock.withHoldAtLeast(ZERO)).isEqualTo(rig.lock());

    // A lease time of -1 asks for renewal, which this lock has already.
    rig.lock().withRenewedLease(own).lock(-1, SECONDS);
    assertThat(rig.lock().currentHold().remaining()).isGreaterThan(ofMinutes(4));
    rig.lock().unlock();
  }

  @Across(sample = true)
  void aMinimumHoldOutlastsTheReleaseAndTheManager(Rig rig) throws Exception {
    DistributedLock lock = rig.lock().withHoldAtLeast(ofMinutes(1));
    lock.lock();
    lock.unlock();

    assertThat(rig.kind().rival().of(rig.here(), rig.name()).tryLock()).isFalse();
    rig.here().close();
    rig.assertTaken();
    assertThat(leftInStore(rig)).isBetween(ofSeconds(31), ofMinutes(1));
    rig.forceUnlock();
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = {MEMORY, STANDALONE})
  void theLockIsFreeOnceTheMinimumHasPassed(Rig rig) throws Exception {
    Stopwatch watch = Stopwatch.start();
    rig.lock().withLease(ofMinutes(5)).withHoldAtLeast(ofMillis(400)).acquire(LONG).close();

    rig.rival().acquire(LONG).close();

    assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofMillis(398));
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = MEMORY)
  void badTimesAreRefused(Rig rig) {
    DistributedLock lock = rig.lock();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> lock.withRenewedLease(ofMillis(99)))
        .withMessageContaining("100");
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withRenewedLease(null));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withHoldAtLeast(ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withHoldAtLeast(null));
  }

  /** What the store has left of the hold that the node "here" took. */
  static Duration leftInStore(Rig rig) {
    return rig.there().getLock(rig.name()).info().holders().stream()
        .filter(holder -> holder.node().equals("here"))
        .findFirst()
        .orElseThrow()
        .remaining();
  }
}
