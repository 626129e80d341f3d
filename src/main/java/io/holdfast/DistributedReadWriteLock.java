package io.holdfast;

import java.util.concurrent.locks.ReadWriteLock;

/**
 * One lock with two sides: any number of readers, each with its own lease, or one writer.
 *
 * <p>A waiting writer holds back new readers, but not a reader's re-entry. A writer may take the
 * read lock and so downgrade. A reader that asks for the write lock gets {@link
 * IllegalStateException} at once, since two such readers would wait for each other for ever.
 */
public interface DistributedReadWriteLock extends ReadWriteLock {

  /** Returns the shared side. */
  @Override
  DistributedLock readLock();

  /** Returns the exclusive side, which is the same lock as {@link LockManager#getLock}. */
  @Override
  DistributedLock writeLock();
}
