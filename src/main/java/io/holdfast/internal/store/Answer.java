package io.holdfast.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a store says to a {@link Request}. */
public sealed interface Answer {
  /** The id holds the lock. The tokens from {@code token} to {@code lastToken} are its own. */
  record Granted(long token, long lastToken) implements Answer {}

  /**
   * The id waits in the queue.
   *
   * @param ticket its place: lower is earlier. It changes only if the waiter had to rejoin.
   * @param retryMillis the lock will not come free by expiry sooner than this
   * @param holders the ids of the first and the last holder, if the waiter was queued already and
   *     the store says
   */
  record Queued(long ticket, long retryMillis, List<String> holders) implements Answer {
    /** The ticket of a store that keeps no one order, where any waiter may be served next. */
    public static final long UNORDERED = 0;
  }

  /**
   * The id neither holds nor waits. A request that asked to join gets this when the key is not
   * ours.
   *
   * @param holder one of the holders, if any is known
   * @param retryMillis when it is worth asking again
   */
  record Busy(Snapshot.@Nullable Holding holder, int waiters, long retryMillis) implements Answer {}

  /**
   * The id may hold the lock on some servers, but not by a majority. If that lasts, it must be
   * released.
   *
   * @param holders those that the other servers name, as in {@link Queued}
   */
  record Split(List<String> holders) implements Answer {}

  /** The name is in use as another kind: a semaphore of {@code permits}, or if zero, a lock. */
  record Conflict(int permits) implements Answer {}
}
