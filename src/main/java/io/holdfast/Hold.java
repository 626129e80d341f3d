package io.holdfast;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * One grant of a lock, until it is released or lost. Any thread may use it, and only {@link
 * #extend} waits for Redis.
 *
 * <p>A holder learns of a loss by its own monotonic clock, before Redis could grant the lock to
 * another. If the lock is forced open or Redis forgets it, the holder learns by the next renewal,
 * or when a fixed lease ends. A lost hold never comes back.
 */
public interface Hold {

  /** Returns the lock's name, or the name of each member of a multi-lock. */
  List<String> names();

  /**
   * Returns the fencing token, which is positive and below 2<sup>53</sup>. An exclusive hold's
   * token is greater than that of every earlier hold of the name, so a resource that remembers the
   * greatest token it has seen can refuse a stale holder.
   *
   * @throws IllegalStateException on a multi-lock, even of one member; use {@link #token(String)}
   */
  long token();

  /**
   * Returns the fencing token of one of {@link #names()}.
   *
   * @throws IllegalArgumentException if the name is not one of them
   */
  long token(String name);

  /**
   * Tells whether the hold is neither released nor lost. The thread may be paused just after a true
   * answer, which is why writes that matter carry the {@linkplain #token() token}.
   */
  boolean isValid();

  /**
   * Returns only if the hold {@linkplain #isValid() is valid}.
   *
   * @throws LockLostException otherwise
   */
  void ensureValid();

  /** Returns how long the hold stays valid if it is not renewed again; zero once it has ended. */
  Duration remaining();

  /**
   * Makes a fixed lease last at least this long from now, and returns once Redis has confirmed
   * that. It keeps the token, never shortens a lease, and does nothing to one that is renewed. On a
   * multi-lock it applies to every member. An interrupt does not end the call, and the flag is
   * kept.
   *
   * @throws IllegalArgumentException if the lease is not positive
   * @throws LockLostException if the hold has ended, or ends before Redis confirms
   * @throws LockUnavailableException if Redis refuses the request or gives no answer within {@code
   *     holdfast.timeout}. The old deadline then stands, though Redis may keep the lock longer,
   *     until the release that Holdfast sends at that deadline reaches it
   */
  default void extend(Duration lease) {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement extend");
  }

  /**
   * Registers a callback that runs once if the hold is lost, or at once if it is already lost. It
   * does not run after an ordinary release. A slow callback never delays the renewal of other
   * locks.
   */
  void onLost(Runnable callback);

  /**
   * Records the hold's tokens in the connection's transaction, so that the database refuses a stale
   * holder. This is {@link Fenced} in code, and needs the same table. Call it before the
   * transaction reads anything.
   *
   * <p>The rows stay locked until the transaction ends, so two holders' transactions run one after
   * the other even if Redis has granted the lock twice. If this throws, roll the transaction back.
   * With an injected manager, a JTA transaction is marked for rollback. Inside a JTA transaction,
   * take the lock with {@link DistributedLock#lockForTransaction}.
   *
   * @throws LockLostException if a later holder has recorded a greater token, or this hold is not
   *     valid once the rows are locked
   * @throws LockBusyException if another transaction keeps a row for longer than {@code
   *     holdfast.wait}, rounded up to whole seconds
   * @throws IllegalStateException if the connection is in auto-commit mode, the hold is of a read
   *     lock or a semaphore, or a suspended JTA transaction of this thread has fenced the same name
   * @throws SQLException if the database fails, as with a serialization failure or a missing table
   */
  default void fence(Connection connection) throws SQLException {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement fence");
  }
}
