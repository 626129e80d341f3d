package io.holdfast.faults;

import static io.holdfast.testing.Backend.MEMORY;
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
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Where read-write locks go wrong. */
@LockTests
class ReadersTest {
  @Across(
      kinds = READ,
      stores = {MEMORY, STANDALONE, REDLOCK_3})
  void aShortReadLeaseDoesNotCutALongOneShort(Rig rig) throws Exception {
    LockHandle patient = rig.lock().withLease(ofMinutes(1)).acquire(LONG);
    LockHandle brief = rig.lock().withLease(ofMillis(500)).acquire(LONG);

    assertThat(rig.rival().tryLock(1, SECONDS)).isFalse();

    assertThat(brief.isValid()).isFalse();
    patient.close();
    rig.assertFree();
  }

  @Across(
      kinds = READ,
      stores = {MEMORY, STANDALONE, REDLOCK_3})
  void aRenewedReaderDoesNotKeepAnExpiredOneAlive(Rig rig) throws Exception {
    rig.useShortLease();
    LockHandle renewed = rig.lock().acquire(LONG);
    rig.lock().withLease(ofSeconds(1)).acquire(LONG);

    eventually().until(() -> rig.rival().info().holders().size() == 1);

    renewed.close();
    rig.assertFree();
  }

  /** Each reader lets go only once the next is in, or has been kept out. */
  @Across(kinds = READ)
  void readersThatOverlapWithoutAGapDoNotStarveAWriter(Rig rig) throws Exception {
    DistributedLock read = rig.lock();
    Queue<LockHandle> readers = new ConcurrentLinkedQueue<>();
    for (int n = 0; n < 4; n++) {
      readers.add(read.acquire(ZERO));
    }
    CompletableFuture<LockHandle> writer = rig.rival().acquireAsync(LONG);

    eventually()
        .until(
            () -> {
              read.tryAcquire(ZERO).ifPresent(readers::add);
              readers.remove().close();
              return readers.isEmpty();
            });

    resultOf(writer).close();
  }
}
