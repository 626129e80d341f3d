package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** How long a hold lasts. */
@LockTests
class LeaseTest {
  private static final Duration PAST_THE_LEASE = SHORT_LEASE.plusMillis(300);

  @Across(sample = true)
  void aHoldWithoutALeaseIsRenewed(Rig rig) throws Exception {
    rig.useShortLease();
    DistributedLock lock = rig.lock();
    lock.lock(-1, SECONDS);
    // The outermost acquisition decides.
    lock.lock(50, MILLISECONDS);

    throughout(
        PAST_THE_LEASE,
        () -> assertThat(lock.currentHold().remaining()).isPositive().isLessThan(SHORT_LEASE));

    rig.assertTaken();
    lock.unlock();
    lock.unlock();
  }

  @Across(sample = true)
  void aFixedLeaseIsNeverExtended(Rig rig) throws Exception {
    rig.configure("lease=600ms");
    DistributedLock lock = rig.lock();
    Stopwatch asked = Stopwatch.start();
    lock.lock(1, SECONDS);
    lock.lock();
    lock.lock(1, MINUTES);
    Hold hold = lock.currentHold();
    assertThat(hold.remaining()).isLessThanOrEqualTo(ofSeconds(1));

    try (LockHandle next = rig.rival().withLease(LONG).acquire(LONG)) {
      assertThat(hold.isValid()).isFalse();
      assertThat(asked.elapsed()).isGreaterThan(ofMillis(990));
      lock.unlock();
      lock.unlock();
      assertLost(lock::unlock, Reason.EXPIRED);
      assertThat(next.isValid()).isTrue();
    }
  }

  @Across(sample = true)
  void aFixedLeaseCountsFromTheGrantAndNotFromTheCall(Rig rig) throws Exception {
    LockHandle first = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().withLease(ofMinutes(1)).acquireAsync(LONG);
    throughout(ofMillis(400), () -> assertThat(waiting).isNotDone());

    Stopwatch freed = Stopwatch.start();
    first.close();

    try (LockHandle handle = resultOf(waiting)) {
      Duration inStore =
          rig.lock().info().holders().stream()
              .filter(holder -> holder.node().equals("here"))
              .findFirst()
              .orElseThrow()
              .remaining();
      assertThat(inStore.plus(freed.elapsed())).isGreaterThan(ofMillis(59_990));
      assertThat(handle.remaining()).isBetween(ofSeconds(50), ofMinutes(1));
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void renewalComesOnceAThirdOfTheLeaseHasGone(Rig rig) throws Exception {
    rig.configure("lease=6s");
    try (LockHandle handle = rig.lock().acquire(LONG)) {
      AtomicReference<Duration> lowest = new AtomicReference<>(handle.remaining());
      eventually()
          .until(
              () -> {
                Duration now = handle.remaining();
                boolean renewed = now.compareTo(lowest.get()) > 0;
                if (!renewed) {
                  lowest.set(now);
                }
                return renewed;
              });
      assertThat(lowest.get()).isBetween(ofSeconds(3), ofSeconds(5));
    }
  }

  @Across(sample = true)
  void renewalStopsWithAWarningAtMaxHold(Rig rig) throws Exception {
    rig.useShortLease();
    DistributedLock lock = rig.lock(rig.newManager("max-hold=750ms"));
    rig.allowWarnings("was lost: EXPIRED");
    LockHandle handle = lock.acquire(LONG);

    assertThat(rig.awaitWarning("holdfast.max-hold")).contains(rig.name());
    rig.rival().acquire(LONG).close();
    assertLost(handle::close, Reason.EXPIRED);
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = {MEMORY, STANDALONE})
  void aHandleIsRenewedAfterTheThreadThatTookItHasEnded(Rig rig) throws Exception {
    rig.useShortLease();
    DistributedLock lock = rig.lock();
    try (LockHandle handle = rig.callDedicated(() -> lock.acquire(LONG)).get()) {
      throughout(PAST_THE_LEASE, handle::ensureValid);
    }
  }

  @Across(sample = true)
  void aHugeLeaseDoesNotOverflow(Rig rig) throws Exception {
    try (LockHandle handle = rig.lock().withLease(ChronoUnit.FOREVER.getDuration()).acquire(LONG)) {
      assertThat(handle.remaining()).isGreaterThan(Duration.ofDays(365));
      rig.assertTaken();
    }
    rig.assertFree();
  }

  @Across(stores = MEMORY)
  void withLeaseIsTheSameLockAndLeavesTheOriginalRenewed(Rig rig) {
    DistributedLock lock = rig.lock();
    DistributedLock leased = lock.withLease(ofMinutes(10));
    assertThat(leased.getName()).isEqualTo(lock.getName());

    leased.lock();
    assertThat(lock.currentHold().remaining()).isGreaterThan(ofMinutes(9));
    lock.unlock();
    lock.lock();
    assertThat(leased.currentHold().remaining()).isLessThan(ofSeconds(30));
    leased.unlock();
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = MEMORY)
  void aLeaseMustBePositive(Rig rig) {
    DistributedLock lock = rig.lock();
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withLease(ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withLease(ofSeconds(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.withLease(null));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.lock(0, SECONDS));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.tryLock(1, -2, SECONDS));
  }
}
