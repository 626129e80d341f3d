package io.holdfast.internal.engine;

import static io.holdfast.internal.concurrent.Timers.NEVER;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.Tenure.Door;
import io.holdfast.internal.engine.Tenure.Loss;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** The public face of a target. It has no state, so any number may stand for one lock. */
record DefaultLock(Target target) implements DistributedLock {
  private static final long RENEWED = -1;

  @Override
  public String getName() {
    return target.name();
  }

  @Override
  public DefaultLock withLease(Duration lease) {
    if (lease == null || lease.isNegative() || lease.isZero()) {
      throw new IllegalArgumentException("A lease must be positive, but is " + lease);
    }
    return new DefaultLock(target.withLease(lease));
  }

  private DefaultLock withLease(long leaseTime, TimeUnit unit) {
    return leaseTime == RENEWED
        ? new DefaultLock(target.withLease(null))
        : withLease(Duration.ofNanos(unit.toNanos(leaseTime)));
  }

  @Override
  public void lock() {
    lockThroughInterrupts(NEVER);
  }

  @Override
  public void lock(long leaseTime, TimeUnit unit) {
    withLease(leaseTime, unit).lock();
  }

  @Override
  public long lockAndGetToken() {
    if (target instanceof Multi) {
      throw MultiHold.noSingleToken();
    }
    return lockThroughInterrupts(NEVER).token();
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    target.enter(true, Door.LOCK, NEVER, true);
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
      target.enter(true, Door.LOCK, patience(Duration.ofNanos(unit.toNanos(time))), true);
      return true;
    } catch (LockBusyException busy) {
      return false;
    }
  }

  @Override
  public boolean tryLock(long waitTime, long leaseTime, TimeUnit unit) throws InterruptedException {
    return withLease(leaseTime, unit).tryLock(waitTime, unit);
  }

  private Tenure lockThroughInterrupts(long patience) {
    try {
      return target.enter(true, Door.LOCK, patience, false);
    } catch (InterruptedException e) {
      throw new AssertionError("An uninterruptible wait was interrupted", e);
    }
  }

  @Override
  public void unlock() {
    Tenure hold = orNotHeld(target.engine().threadHolds.locked(key()));
    Loss loss = Futures.await(hold.leave(Door.LOCK, null, false, Io.CALLER));
    hold.tellObserver();
    if (loss != null) {
      throw loss.exception();
    }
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
    Tenure hold = target.engine().threadHolds.live(key());
    return hold != null && hold.isValid() ? hold.holdCount() : 0;
  }

  @Override
  public Hold currentHold() {
    return orNotHeld(target.engine().threadHolds.latest(key()));
  }

  private ThreadHolds.Key key() {
    return target.keyFor(Thread.currentThread());
  }

  private Tenure orNotHeld(@Nullable Tenure hold) {
    if (hold == null) {
      throw new IllegalMonitorStateException(this + " was not locked by this thread");
    }
    return hold;
  }

  @Override
  public LockHandle acquire(Duration wait) throws InterruptedException {
    return new Entry(target.enter(false, Door.GUARD, patience(wait), true));
  }

  @Override
  public Optional<LockHandle> tryAcquire(Duration wait) throws InterruptedException {
    try {
      return Optional.of(acquire(wait));
    } catch (LockBusyException busy) {
      return Optional.empty();
    }
  }

  @Override
  public CompletableFuture<LockHandle> acquireAsync(Duration wait) {
    CompletableFuture<LockHandle> result = Futures.safeToJoin();
    target.enterAsync(patience(wait), result);
    return result;
  }

  /** A wait that was given a time, however long, is not an untimed one. */
  private static long patience(@Nullable Duration wait) {
    if (wait == null) {
      throw new IllegalArgumentException("The time to wait must not be null");
    }
    return Math.min(Pace.nanos(wait), NEVER - 1);
  }

  @Override
  public boolean isLocked() {
    return target.members().stream().anyMatch(member -> !member.holders().isEmpty());
  }

  @Override
  public LockInfo info() {
    List<Snapshot> seen = target.members().stream().map(Single::inspect).toList();
    return new Snapshot(
        getName(),
        seen.stream().flatMap(member -> member.holdings().stream()).toList(),
        seen.stream().mapToInt(Snapshot::waiters).sum());
  }

  @Override
  public boolean forceUnlock() {
    List<Single> members = target.members();
    // All are read first, or freeing one could let a successor into the next.
    List<List<Holding>> seen = members.stream().map(Single::holders).toList();
    boolean removed = false;
    for (int i = 0; i < members.size(); i++) {
      removed |= members.get(i).evict(seen.get(i));
    }
    return removed;
  }

  @Override
  public String toString() {
    return Reports.lock(getName());
  }
}
