package io.holdfast;

import java.util.concurrent.CompletionStage;

/**
 * A hold that belongs to this object rather than to a thread. Any thread may close it, and it is
 * not reentrant. Without a fixed lease it is renewed until it is closed, so always close it.
 */
public interface LockHandle extends Hold, AutoCloseable {

  /**
   * Releases the lock; a second close does nothing. On return the lock is free in Redis or handed
   * to a waiter, on an interrupted thread too. During an outage this returns within {@code
   * holdfast.timeout} without an error, and the release is retried until the lease ends or the
   * manager closes.
   *
   * @throws LockLostException from the first close of a hold that had been lost
   */
  @Override
  void close();

  /**
   * Releases the lock as {@link #close} does, but without blocking.
   *
   * @return a stage that completes when {@code close} would return, or fails with what it would
   *     throw
   */
  CompletionStage<Void> closeAsync();
}
