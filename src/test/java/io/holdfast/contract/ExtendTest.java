package io.holdfast.contract;

import static io.holdfast.contract.LeaseOptionsTest.leftInStore;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.POLLING;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.time.Duration;

/** Lengthening a fixed lease. */
@LockTests
class ExtendTest {
  @Across(sample = true)
  void anExtendedHoldOutlastsItsFirstLeaseWithTheSameToken(Rig rig) throws Exception {
    try (LockHandle hold = rig.lock().withLease(SHORT_LEASE).acquire(LONG)) {
      long token = rig.token(hold);
      Stopwatch watch = Stopwatch.start();

      hold.extend(ofMinutes(10));

      assertThat(hold.remaining().plus(watch.elapsed())).isGreaterThanOrEqualTo(ofMinutes(10));
      assertThat(hold.remaining()).isLessThanOrEqualTo(ofMinutes(10));
      assertThat(leftInStore(rig)).isGreaterThan(hold.remaining());
      throughout(SHORT_LEASE.plusMillis(200), rig::assertTaken);
      assertThat(hold.isValid()).isTrue();
      assertThat(rig.token(hold)).isEqualTo(token);
    }
    rig.assertFree();
  }

  @Across(sample = true)
  void aShorterExtensionChangesNothing(Rig rig) throws Exception {
    try (LockHandle hold = rig.lock().withLease(ofMinutes(10)).acquire(LONG)) {
      hold.extend(ofMillis(1));

      assertThat(hold.remaining()).isGreaterThan(ofMinutes(9));
      assertThat(leftInStore(rig)).isGreaterThan(ofMinutes(9));
    }
  }

  @Across(sample = true)
  void anExtendedLeaseStillEndsAndIsNotRevived(Rig rig) throws Exception {
    LockHandle hold = rig.lock().withLease(SHORT_LEASE).acquire(LONG);
    hold.extend(SHORT_LEASE.plusMillis(200));

    try (LockHandle next = rig.rival().acquire(LONG)) {
      assertThat(hold.isValid()).isFalse();
      assertThatThrownBy(() -> hold.extend(ofMinutes(1))).isInstanceOf(LockLostException.class);
      assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class);
      assertThat(next.isValid()).isTrue();
    }
  }

  @Across(sample = true)
  void aRenewedHoldIsLeftAsItIs(Rig rig) throws Exception {
    try (LockHandle hold = rig.lock().acquire(LONG)) {
      hold.extend(ofHours(1));

      assertThat(hold.remaining()).isLessThan(ofSeconds(30));
      assertThat(leftInStore(rig)).isLessThanOrEqualTo(ofSeconds(30));
    }
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = {POLLING})
  void anExtensionFindsThatTheLockWasRemoved(Rig rig) throws Exception {
    LockHandle hold = rig.lock().withLease(ofMinutes(5)).acquire(LONG);
    rig.forceUnlock();

    assertThatExceptionOfType(LockLostException.class)
        .isThrownBy(() -> hold.extend(ofMinutes(10)))
        .extracting(LockLostException::reason)
        .isEqualTo(LockLost.Reason.REMOVED);
    assertThat(hold.isValid()).isFalse();
    rig.assertFree();
  }

  @Across(
      stores = {MEMORY, STANDALONE},
      kinds = PLAIN)
  void ofAMultiLockOnlyTheFixedMembersAreExtended(Rig rig) throws Exception {
    DistributedLock fixed = rig.lock().withLease(ofSeconds(20));
    DistributedLock renewed = rig.here().getLock("renewed");

    try (LockHandle hold = rig.here().getMultiLock(fixed, renewed).acquire(LONG)) {
      hold.extend(ofHours(1));

      assertThat(leftInStore(rig)).isGreaterThan(ofMinutes(59));
      assertThat(hold.remaining()).isLessThan(ofSeconds(30));
    }
  }

  @Across(
      stores = {MEMORY, STANDALONE},
      kinds = PLAIN)
  void anInterruptedThreadCanExtendAndAMinimumHoldStillCountsFromTheGrant(Rig rig) {
    DistributedLock lock = rig.lock().withLease(ofMinutes(2)).withHoldAtLeast(ofMinutes(1));
    lock.lock();
    Thread.currentThread().interrupt();

    lock.currentHold().extend(ofHours(1));

    assertThat(Thread.interrupted()).isTrue();
    lock.unlock();
    assertThat(leftInStore(rig)).isBetween(ofSeconds(30), ofMinutes(1));
    rig.forceUnlock();
  }

  @Across(
      stores = {MEMORY, STANDALONE},
      kinds = PLAIN)
  void anyPositiveTimeIsTakenUntilTheRelease(Rig rig) throws Exception {
    LockHandle hold = rig.lock().withLease(ofMinutes(1)).acquire(LONG);

    assertThatIllegalArgumentException().isThrownBy(() -> hold.extend(ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> hold.extend(null));
    hold.extend(ofSeconds(Long.MAX_VALUE));
    assertThat(leftInStore(rig)).isGreaterThan(Duration.ofDays(50 * 365));
    hold.close();
    assertThatThrownBy(() -> hold.extend(ofMinutes(1))).isInstanceOf(LockLostException.class);
    rig.assertFree();
  }
}
