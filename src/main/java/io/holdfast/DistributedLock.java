package io.holdfast;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A lock shared by every JVM that uses the same name on the same Redis. Instances are thread-safe.
 *
 * <p><b>Ownership.</b> The {@code lock} and {@code tryLock} methods give the hold to the calling
 * thread, which may re-enter it. The {@code acquire} methods give it to a {@link LockHandle}, which
 * any thread may close and nobody re-enters.
 *
 * <p><b>Leases.</b> A hold is renewed in the background until it is released, its owning thread
 * dies, or {@code holdfast.max-hold} passes. A fixed lease counts from the grant, and only {@link
 * Hold#extend} lengthens it. The outermost acquisition decides: re-entry changes neither lease nor
 * token. {@link #withLease} fixes the lease, {@link #withRenewedLease} changes the length of a
 * renewed one, and {@link #withHoldAtLeast} sets a minimum. Only a lock with none of these options
 * can pass between the threads of a JVM without a round trip to Redis.
 *
 * <p><b>Order.</b> A busy plain lock passes between the threads of one JVM for a few milliseconds
 * before other JVMs get their turn. A fair lock is slower, because every hand-over goes through
 * Redis.
 *
 * <p><b>Multi-locks.</b> If one member is lost, the others are released at once, without waiting
 * for {@link #unlock}. If a shutdown caused the loss, they stay taken until the unlock, or for one
 * more lease. That becomes two leases at most if their own manager closes in the meantime.
 *
 * <p><b>Waiting.</b> One deadline covers queueing, connecting and retries, and a call overruns it
 * by {@code holdfast.timeout} at most. A wait of zero or less means one attempt. An acquisition
 * that fails, is interrupted or is cancelled leaves nothing held or queued. An outage is never
 * reported as "busy": the {@code try…} methods throw {@link LockUnavailableException} too.
 *
 * <p><b>Deadlocks.</b> A wait that runs out while threads wait for each other's locks throws {@link
 * LockDeadlockException}, which is a {@link LockBusyException}. With {@code
 * holdfast.deadlocks=refuse}, any blocking call but a {@code try…} method may throw it early.
 *
 * <p>Every acquisition throws {@link IllegalStateException} if the name is in use both as a
 * semaphore and as another kind of lock, or with two permit counts unless {@code
 * holdfast.semaphore.mixed-counts} is set. With that setting, callers are admitted in queue order,
 * each when there are fewer holders than its own count.
 */
public interface DistributedLock extends Lock {

  /** Returns the lock's name; for a multi-lock, a text that names its members. */
  String getName();

  /**
   * Returns the same lock, taken for a fixed lease instead of being renewed. This instance is
   * unchanged. The {@code with…} methods combine, and on a multi-lock apply to every member.
   *
   * @throws IllegalArgumentException if the lease is not positive
   */
  DistributedLock withLease(Duration lease);

  /**
   * Returns the same lock, renewed with this lease in place of {@code holdfast.lease}. That is how
   * long a crashed holder keeps it. Of this and {@link #withLease}, the later call wins.
   *
   * @throws IllegalArgumentException if the lease is shorter than 100 ms
   */
  default DistributedLock withRenewedLease(Duration lease) {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement withRenewedLease");
  }

  /**
   * Returns the same lock with a minimum hold, as {@link Locked#holdAtLeast}. It stays taken for
   * this long from its grant, even after an unlock, a shutdown or a crash. Its last holder cannot
   * take it again in that time either.
   *
   * @param time zero for no minimum
   * @throws IllegalArgumentException if the time is negative
   */
  default DistributedLock withHoldAtLeast(Duration time) {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement withHoldAtLeast");
  }

  /**
   * Takes the lock for this thread, waiting for as long as it is busy. An interrupt does not end
   * the wait; the thread's interrupt flag is still set afterwards.
   *
   * @throws LockUnavailableException if Redis refuses the request or gives no answer for one {@code
   *     holdfast.lease}, or the manager is or becomes closed
   * @throws LockDeadlockException with {@code holdfast.deadlocks=refuse}, to end a deadlock
   */
  @Override
  void lock();

  /**
   * Takes the lock for this thread and for a fixed lease, waiting for as long as it is busy. An
   * interrupt does not end the wait; the thread's interrupt flag is still set afterwards.
   *
   * @param leaseTime how long the hold lasts from its grant, or -1 to have it renewed
   * @throws IllegalArgumentException if the lease is neither positive nor -1
   * @throws LockUnavailableException if Redis refuses the request or gives no answer for one {@code
   *     holdfast.lease}, or the manager is or becomes closed
   */
  void lock(long leaseTime, TimeUnit unit);

  /**
   * Takes the lock for this thread, waiting for as long as it is busy or until interrupted.
   *
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockUnavailableException if Redis refuses the request or gives no answer for one {@code
   *     holdfast.lease}, or the manager is or becomes closed
   */
  @Override
  void lockInterruptibly() throws InterruptedException;

  /**
   * Makes one attempt to take the lock for this thread. It ignores the interrupt flag and leaves it
   * as it was.
   *
   * @return true if the lock was granted, false if it is busy
   * @throws LockUnavailableException if Redis refuses the request or gives no answer within {@code
   *     holdfast.timeout}, or the manager is closed
   */
  @Override
  boolean tryLock();

  /**
   * Takes the lock for this thread if it becomes free within the given time.
   *
   * @return true if the lock was granted, false if it was still busy when the wait ended
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockUnavailableException if Redis refuses the request or gives no answer in time, or
   *     the manager is or becomes closed
   */
  @Override
  boolean tryLock(long time, TimeUnit unit) throws InterruptedException;

  /**
   * Takes the lock for this thread and for a fixed lease, if it becomes free within the given time.
   *
   * @param leaseTime how long the hold lasts from its grant, or -1 to have it renewed
   * @return true if the lock was granted, false if it was still busy when the wait ended
   * @throws IllegalArgumentException if the lease is neither positive nor -1
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockUnavailableException if Redis refuses the request or gives no answer in time, or
   *     the manager is or becomes closed
   */
  boolean tryLock(long waitTime, long leaseTime, TimeUnit unit) throws InterruptedException;

  /**
   * Takes the lock as {@link #lock()} does, waiting for as long as it is busy and through
   * interrupts.
   *
   * @return the hold's {@linkplain Hold#token() fencing token}
   * @throws IllegalStateException on a multi-lock, which has a token for each member
   * @throws LockUnavailableException if Redis refuses the request or gives no answer for one {@code
   *     holdfast.lease}, or the manager is or becomes closed
   */
  long lockAndGetToken();

  /**
   * Undoes one acquisition by this thread, and releases the lock if that was the last. On return
   * the lock is then free in Redis or handed to a waiter, on an interrupted thread too. During an
   * outage this returns within {@code holdfast.timeout} without an error, and the release is
   * retried until the lease ends or the manager closes.
   *
   * @throws IllegalMonitorStateException if this thread has not taken the lock
   * @throws LockLostException from the last unlock of a hold that had been lost
   */
  @Override
  void unlock();

  /**
   * Conditions are not supported.
   *
   * @throws UnsupportedOperationException always
   */
  @Override
  Condition newCondition();

  /** Tells whether this thread has a hold that is still valid. It never waits for Redis. */
  boolean isHeldByCurrentThread();

  /** Returns how many acquisitions by this thread are still to be unlocked, or 0 with no hold. */
  int getHoldCount();

  /**
   * Returns this thread's hold, which may be passed to other threads.
   *
   * @throws IllegalMonitorStateException if this thread has not taken the lock
   */
  Hold currentHold();

  /**
   * Takes the lock for a new handle, if it becomes free within the given time.
   *
   * @return the handle of the granted hold, for the caller to close
   * @throws LockBusyException if the lock was still busy when the wait ended
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockUnavailableException if Redis refuses the request or gives no answer in time, or
   *     the manager is or becomes closed
   */
  LockHandle acquire(Duration wait) throws InterruptedException;

  /**
   * Takes the lock as {@link #acquire} does, but returns empty instead of throwing if it is busy.
   *
   * @return the handle of the granted hold, or empty if the lock was still busy when the wait ended
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockUnavailableException if Redis refuses the request or gives no answer in time, or
   *     the manager is or becomes closed
   */
  Optional<LockHandle> tryAcquire(Duration wait) throws InterruptedException;

  /**
   * Takes the lock as {@link #acquire} does, but waits without occupying a thread. Cancelling the
   * future ends the wait, but cancelling a later stage does not, and would leave the handle
   * unclosed. Stages attached to it never run on the manager's I/O or renewal threads.
   *
   * @return a future that completes with the handle of the granted hold, or fails with {@link
   *     LockBusyException} if the lock was still busy when the wait ended, or with {@link
   *     LockUnavailableException} if Redis refuses the request or gives no answer in time, or the
   *     manager is or becomes closed
   */
  CompletableFuture<LockHandle> acquireAsync(Duration wait);

  /**
   * Takes the lock for the current JTA transaction, if it becomes free within the given time. It is
   * kept until the transaction has ended, so there is no unlock. The transaction can re-enter it,
   * and rolls back if the hold is not valid at commit.
   *
   * <p>This works on every kind of lock. If the transaction times out, the lock is released even
   * while the caller's code is still running. The lock does not refresh what the transaction has
   * already read.
   *
   * @throws LockBusyException if the lock was still busy when the wait ended
   * @throws IllegalStateException if the thread has no transaction that can still commit, or the
   *     lock is from {@link LockManager#create} and not from an injected manager
   * @throws InterruptedException if the thread is interrupted on entry or while it waits; the flag
   *     is cleared
   * @throws LockLostException if the transaction has taken this lock before, and lost it
   * @throws LockUnavailableException if Redis refuses the request or gives no answer in time, or
   *     the manager is or becomes closed
   */
  default Hold lockForTransaction(Duration wait) throws InterruptedException {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement lockForTransaction");
  }

  /**
   * Makes one attempt to take the lock as a {@link Reservation}, which no thread or JVM owns. The
   * caller's own later attempts find the lock busy too. The call ignores the interrupt flag and
   * leaves it as it was.
   *
   * <p>It works on plain, fair, read and write locks, and on a semaphore, where it takes one
   * permit. After {@link LockUnavailableException}, Holdfast undoes the attempt. If this JVM stops
   * before that succeeds, the lock can stay taken for the lease.
   *
   * @param owner who the reservation is for, in up to 1,024 UTF-8 bytes; {@link #info()} shows it
   *     as the holder's thread
   * @param lease how long it lasts, in place of any lease that this lock was given. A {@linkplain
   *     #withHoldAtLeast minimum hold} still applies, and can outlast the lease or a cancellation
   * @return the reservation, or empty if the lock is busy
   * @throws IllegalArgumentException if the lease is not positive
   * @throws UnsupportedOperationException on a multi-lock, or under Redlock
   * @throws LockUnavailableException if Redis refuses the request or gives no answer within {@code
   *     holdfast.timeout}, or the manager is closed
   */
  default Optional<Reservation> tryReserve(String owner, Duration lease) {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement tryReserve");
  }

  /**
   * Makes a reservation of this lock last at least {@code lease} from now. It never shortens one.
   *
   * @return the reservation with the same key and token, or empty if it has ended or the key is not
   *     one of this lock's
   * @throws IllegalArgumentException if the lease is not positive
   * @throws UnsupportedOperationException on a multi-lock, or under Redlock
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed;
   *     the call is safe to repeat
   */
  default Optional<Reservation> extendReservation(String key, Duration lease) {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement extendReservation");
  }

  /**
   * Ends a reservation of this lock. It never affects a later holder.
   *
   * @return false if it had ended already, or the key is not one of this lock's
   * @throws UnsupportedOperationException on a multi-lock, or under Redlock
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed;
   *     the call is safe to repeat, but then returns false if the first call took effect
   */
  default boolean cancelReservation(String key) {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not implement cancelReservation");
  }

  /**
   * Asks Redis whether anyone, in any JVM, holds the lock. On a {@linkplain
   * DistributedReadWriteLock read or write lock} only that side's holders count; on any other lock,
   * every holder does.
   *
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed
   */
  boolean isLocked();

  /**
   * Asks Redis who holds the lock, since when, and how many wait for it.
   *
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed
   */
  LockInfo info();

  /**
   * Removes the holds that this call sees, never a later holder's, and keeps the queue of waiters.
   * On a {@linkplain DistributedReadWriteLock read or write lock} it removes that side's holders;
   * on any other lock, every holder.
   *
   * <p>This breaks exclusion: a holder is told of the loss, at the latest by its next renewal, but
   * its code keeps running while the next holder has the lock.
   *
   * @return whether any hold was removed
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed
   */
  boolean forceUnlock();
}
