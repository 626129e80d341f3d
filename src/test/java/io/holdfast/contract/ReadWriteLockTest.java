package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.POLLING;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.testing.Across;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Many readers or one writer. */
@LockTests
class ReadWriteLockTest {
  @Across(kinds = READ)
  void readersShareAndTheLastOneLetsTheWriterIn(Rig rig) throws Exception {
    LockHandle first = rig.lock().acquire(ZERO);
    LockHandle second = rig.lock().acquire(ZERO);
    LockHandle third = rig.lock(rig.there()).acquire(ZERO);
    CompletableFuture<LockHandle> writer = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    third.close();
    first.close();
    throughout(ofMillis(100), () -> assertThat(writer).isNotDone());
    second.close();

    try (LockHandle writing = resultOf(writer)) {
      assertThat(List.of(first, second, third)).allMatch(read -> read.token() < writing.token());
      assertThat(rig.lock().tryLock()).isFalse();
    }
  }

  @Across(kinds = READ)
  void allWaitingReadersGetInTogether(Rig rig) throws Exception {
    LockHandle writer = rig.rival().acquire(LONG);
    var readers = Stream.generate(() -> rig.lock().acquireAsync(LONG)).limit(5).toList();
    rig.awaitWaiters(5);

    writer.close();

    eventually().until(() -> readers.stream().allMatch(CompletableFuture::isDone));
    readers.forEach(reader -> reader.join().close());
  }

  @Across(kinds = READ)
  void aWaitingWriterHoldsBackNewReadersButNotReentry(Rig rig) throws Exception {
    DistributedLock read = rig.lock();
    read.lock();
    CompletableFuture<LockHandle> writer = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    assertThat(read.tryAcquire(ZERO)).isEmpty();
    assertThat(read.tryLock()).isTrue();

    read.unlock();
    read.unlock();
    resultOf(writer).close();
  }

  @Across(
      kinds = WRITE,
      stores = {MEMORY, STANDALONE, POLLING})
  void aWriterThatWaitsBehindItsOwnNodeHoldsBackNewReadersToo(Rig rig) throws Exception {
    LockHandle first = rig.lock().acquire(LONG);
    CompletableFuture<LockHandle> second = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(1);
    CompletableFuture<LockHandle> reader = READ.of(rig.there(), rig.name()).acquireAsync(LONG);
    rig.awaitWaiters(2);

    first.close();

    LockHandle writing = resultOf(second);
    assertThat(reader).isNotDone();
    writing.close();
    resultOf(reader).close();
  }

  @Across(kinds = READ)
  void readersGoOnWhenTheWriterAheadOfThemGivesUp(Rig rig) throws Exception {
    LockHandle first = rig.lock().acquire(LONG);
    CompletableFuture<LockHandle> writer = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);
    CompletableFuture<LockHandle> second = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(2);

    writer.cancel(false);

    resultOf(second).close();
    first.close();
  }

  @Across(kinds = WRITE)
  void aWriterDowngradesPastWaitingWriters(Rig rig) throws Exception {
    DistributedReadWriteLock lock = rig.here().getReadWriteLock(rig.name());
    lock.writeLock().lock();
    CompletableFuture<Void> local =
        lock.writeLock().acquireAsync(LONG).thenAccept(LockHandle::close);
    CompletableFuture<Void> remote = rig.rival().acquireAsync(LONG).thenAccept(LockHandle::close);
    eventually().until(() -> rig.rival().info().waiters() > 0);

    assertThat(lock.readLock().tryLock()).isTrue();
    lock.writeLock().unlock();

    throughout(ofMillis(100), () -> assertThat(local.isDone() || remote.isDone()).isFalse());
    assertThat(lock.readLock().isHeldByCurrentThread()).isTrue();
    lock.readLock().unlock();
    resultOf(CompletableFuture.allOf(local, remote));
  }

  @Across(kinds = WRITE)
  void otherReadersJoinOnlyOnceTheWriteSideIsReleased(Rig rig) throws Exception {
    DistributedReadWriteLock lock = rig.here().getReadWriteLock(rig.name());
    DistributedLock otherReader = READ.of(rig.there(), rig.name());
    lock.writeLock().lock();
    lock.readLock().lock();
    assertThat(otherReader.tryLock()).isFalse();
    assertThat(lock.writeLock().tryLock()).as("re-entry, which is no upgrade").isTrue();

    lock.writeLock().unlock();
    lock.writeLock().unlock();

    otherReader.acquire(ZERO).close();
    lock.readLock().unlock();
  }

  @Across(kinds = READ)
  void anUpgradeFailsAtOnceAndKeepsTheReadHold(Rig rig) {
    DistributedLock read = rig.lock();
    read.lock();

    for (Kind kind : List.of(WRITE, PLAIN, MULTI)) {
      assertThatIllegalStateException()
          .isThrownBy(kind.of(rig.here(), rig.name())::lock)
          .withMessageContaining(rig.name());
    }

    assertThat(read.getHoldCount()).isOne();
    read.unlock();
  }

  @Across(kinds = READ)
  void operatorsSeeAndForceOneSideAtATime(Rig rig) throws Exception {
    rig.allowWarnings("was lost: REMOVED");
    DistributedReadWriteLock seen = rig.there().getReadWriteLock(rig.name());
    List<LockHandle> readers = List.of(rig.lock().acquire(LONG), rig.lock().acquire(LONG));

    assertThat(seen.readLock().isLocked()).isTrue();
    assertThat(seen.writeLock().isLocked()).isFalse();
    assertThat(seen.writeLock().forceUnlock()).isFalse();
    assertThat(seen.readLock().forceUnlock()).isTrue();
    readers.forEach(reader -> assertLost(reader::close, Reason.REMOVED));

    LockHandle writer = rig.rival(rig.here()).acquire(LONG);
    assertThat(seen.readLock().isLocked()).isFalse();
    assertThat(seen.writeLock().isLocked()).isTrue();
    assertThat(seen.readLock().forceUnlock()).isFalse();
    writer.close();
  }
}
