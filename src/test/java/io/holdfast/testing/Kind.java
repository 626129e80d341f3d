package io.holdfast.testing;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import java.util.List;

/** The kinds of lock that a manager hands out. */
public enum Kind {
  PLAIN,
  FENCED,
  FAIR,
  READ,
  WRITE,
  /** Of two permits. A {@link Rig} keeps one of them taken, so that the other is fought over. */
  SEMAPHORE,
  /** Of the name and one more. */
  MULTI;

  public DistributedLock of(LockManager manager, String name) {
    return switch (this) {
      case PLAIN -> manager.getLock(name);
      case FENCED -> manager.getFencedLock(name);
      case FAIR -> manager.getFairLock(name);
      case READ -> manager.getReadWriteLock(name).readLock();
      case WRITE -> manager.getReadWriteLock(name).writeLock();
      case SEMAPHORE -> manager.getSemaphore(name, 2);
      case MULTI -> manager.getMultiLock(names(name));
    };
  }

  /** The names that a hold of this kind covers. */
  public List<String> names(String name) {
    return this == MULTI ? List.of(name, name + "+") : List.of(name);
  }

  /** The kind that a holder of this one keeps out. */
  public Kind rival() {
    return this == READ ? WRITE : this;
  }

  public boolean isExclusive() {
    return this != READ && this != SEMAPHORE;
  }
}
