package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.Reservation;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.AbstractHold;
import io.holdfast.internal.engine.hold.EntryKind;
import io.holdfast.internal.engine.hold.HoldEntry;
import io.holdfast.internal.engine.hold.LeaseTimes;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.hold.MultiHold;
import io.holdfast.internal.engine.hold.MultiLock;
import io.holdfast.internal.engine.hold.Reservations;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.engine.hold.ThreadHolds;
import io.holdfast.internal.engine.hold.WaitKind;
import io.holdfast.internal.engine.runtime.Container;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** Implements the public lock. It has no state, so any number of these may stand for one lock. */
record DefaultLock(Lockable lockable) implements DistributedLock, Serializable {
  private static final long RENEWED = -1;

  @Override
  public String getName() {
    return lockable.name();
  }

  @Override
  public DefaultLock withLease(Duration lease) {
    return new DefaultLock(
        lockable.with(options -> options.withFixedLease(LeaseTimes.fixed(lease))));
  }

  private DefaultLock withLease(long leaseTime, TimeUnit unit) {
    return leaseTime == RENEWED
        ? new DefaultLock(lockable.with(LockOptions::renewed))
        : withLease(Duration.ofNanos(unit.toNanos(leaseTime)));
  }

  @Override
  public DefaultLock withRenewedLease(Duration lease) {
    return new DefaultLock(
        lockable.with(options -> options.withRenewedLease(LeaseTimes.renewed(lease))));
  }

  @Override
  public DefaultLock withHoldAtLeast(Duration time) {
    return new DefaultLock(
        lockable.with(options -> options.withHoldAtLeast(LeaseTimes.minimumHold(time))));
  }

  @Override
  public void lock() {
    lockThroughInterrupts(Timing.NEVER);
  }

  @Override
  public void lock(long leaseTime, TimeUnit unit) {
    withLease(leaseTime, unit).lock();
  }

  @Override
  public long lockAndGetToken() {
    if (lockable instanceof MultiLock) {
      throw new IllegalStateException(MultiHold.NO_SINGLE_TOKEN);
    }
    return lockThroughInterrupts(Timing.NEVER).token();
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    Locking.await(lockable, true, EntryKind.LOCK_CALL, Timing.NEVER, WaitKind.INTERRUPTIBLE);
  }

  @Override
  public boolean tryLock() {
    try {
      lockThroughInterrupts(0);
      return true;
    } catch (LockBusyException busy) {
      return false;
    }
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    try {
      Locking.await(
          lockable,
          true,
          EntryKind.LOCK_CALL,
          maxWait(Duration.ofNanos(unit.toNanos(time))),
          WaitKind.TRYING);
      return true;
    } catch (LockBusyException busy) {
      return false;
    }
  }

  @Override
  public boolean tryLock(long waitTime, long leaseTime, TimeUnit unit) throws InterruptedException {
    return withLease(leaseTime, unit).tryLock(waitTime, unit);
  }

  private AbstractHold lockThroughInterrupts(long maxWait) {
    try {
      return Locking.await(lockable, true, EntryKind.LOCK_CALL, maxWait, WaitKind.UNINTERRUPTIBLE);
    } catch (InterruptedException e) {
      throw new AssertionError("An uninterruptible wait was interrupted", e);
    }
  }

  @Override
  public void unlock() {
    orNotHeld(lockable.threadHolds().locked(key())).unlock();
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return getHoldCount() > 0;
  }

  @Override
  public int getHoldCount() {
    AbstractHold hold = lockable.threadHolds().live(key());
    return hold != null && hold.isValid() ? hold.holdCount() : 0;
  }

  @Override
  public Hold currentHold() {
    return orNotHeld(lockable.threadHolds().latest(key()));
  }

  private ThreadHolds.Key key() {
    return lockable.keyFor(Thread.currentThread());
  }

  private AbstractHold orNotHeld(@Nullable AbstractHold hold) {
    if (hold == null) {
      throw new IllegalMonitorStateException(this + " was not locked by this thread");
    }
    return hold;
  }

  @Override
  public LockHandle acquire(Duration wait) throws InterruptedException {
    return acquire(wait, WaitKind.INTERRUPTIBLE);
  }

  private LockHandle acquire(Duration wait, WaitKind waitKind) throws InterruptedException {
    return new HoldEntry(
        Locking.await(lockable, false, EntryKind.CLOSEABLE, maxWait(wait), waitKind));
  }

  @Override
  public Optional<LockHandle> tryAcquire(Duration wait) throws InterruptedException {
    try {
      return Optional.of(acquire(wait, WaitKind.TRYING));
    } catch (LockBusyException busy) {
      return Optional.empty();
    }
  }

  @Override
  public CompletableFuture<LockHandle> acquireAsync(Duration wait) {
    CompletableFuture<LockHandle> result = Futures.safeToJoin();
    Locking.start(lockable, maxWait(wait), result);
    return result;
  }

  @Override
  public Hold lockForTransaction(Duration wait) throws InterruptedException {
    Duration capped = Duration.ofNanos(maxWait(wait));
    Container container = lockable.engine().host.container();
    if (container == null
        || lockable.members().stream().anyMatch(lock -> lock.engine().host.container() == null)) {
      throw new IllegalStateException(
          this
              + " is from LockManager.create, which knows of no transactions. For"
              + " lockForTransaction, get it from an injected LockManager");
    }
    return container.lockForTransaction(this, capped);
  }

  @Override
  public Optional<Reservation> tryReserve(String owner, Duration lease) {
    return new Reservations(lockable).tryReserve(Names.checkOwner(owner), lease);
  }

  @Override
  public Optional<Reservation> extendReservation(String key, Duration lease) {
    return new Reservations(lockable).extend(key, lease);
  }

  @Override
  public boolean cancelReservation(String key) {
    return new Reservations(lockable).cancel(key);
  }

  /**
   * Caps the wait just below {@code NEVER}, which is reserved for {@code lock()} with no timeout.
   */
  private static long maxWait(@Nullable Duration wait) {
    if (wait == null) {
      throw new IllegalArgumentException("The time to wait must not be null");
    }
    return Math.min(Timing.nanos(wait), Timing.NEVER - 1);
  }

  @Override
  public boolean isLocked() {
    return lockable.members().stream().anyMatch(member -> !member.holders().isEmpty());
  }

  @Override
  public LockInfo info() {
    List<Snapshot> seen = lockable.members().stream().map(SingleLock::inspect).toList();
    return new Snapshot(
        getName(),
        seen.stream().flatMap(member -> member.holdings().stream()).toList(),
        seen.stream().mapToInt(Snapshot::waiters).sum());
  }

  @Override
  public boolean forceUnlock() {
    List<SingleLock> members = lockable.members();
    // All are read first, or freeing one could let a successor into the next.
    List<List<Holding>> seen = members.stream().map(SingleLock::holdersToEvict).toList();
    boolean removed = false;
    for (int i = 0; i < members.size(); i++) {
      removed |= members.get(i).evict(seen.get(i));
    }
    return removed;
  }

  // Written out, because on Java 17 the generated methods keep their class loader alive.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DefaultLock that && identity().equals(that.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<@Nullable Object> identity() {
    List<@Nullable Object> parts = new ArrayList<>();
    parts.add(lockable.getClass());
    for (SingleLock lock : lockable.members()) {
      LockOptions options = lock.options();
      Collections.addAll(parts, lock.engine(), lock.name(), lock.oneSide());
      Collections.addAll(parts, options.limit(), options.fair(), options.atLeast());
      Collections.addAll(parts, options.lease(), options.fixed());
    }
    return parts;
  }

  private Object writeReplace() throws NotSerializableException {
    return SerialLock.of(lockable);
  }

  @Override
  public String toString() {
    return Reports.lock(getName());
  }
}
