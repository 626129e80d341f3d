package io.holdfast.it.redisson;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Pairs of locks, one from each library, that must exclude each other under one name. */
enum Kind {
  PLAIN,
  FENCED,
  FAIR,
  SPIN,
  MULTI,
  BOTH_WRITE,
  REDISSON_READS,
  HOLDFAST_READS;

  RLock of(RedissonClient redisson, String name) {
    return switch (this) {
      case PLAIN -> redisson.getLock(name);
      case FENCED -> redisson.getFencedLock(name);
      case FAIR -> redisson.getFairLock(name);
      case SPIN -> redisson.getSpinLock(name);
      case MULTI -> redisson.getMultiLock(redisson.getLock(name), redisson.getLock(name + "+"));
      case BOTH_WRITE, HOLDFAST_READS -> redisson.getReadWriteLock(name).writeLock();
      case REDISSON_READS -> redisson.getReadWriteLock(name).readLock();
    };
  }

  DistributedLock of(LockManager locks, String name) {
    return switch (this) {
      case PLAIN, SPIN -> locks.getLock(name);
      case FENCED -> locks.getFencedLock(name);
      case FAIR -> locks.getFairLock(name);
      case MULTI -> locks.getMultiLock(name, name + "+");
      case BOTH_WRITE, REDISSON_READS -> locks.getReadWriteLock(name).writeLock();
      case HOLDFAST_READS -> locks.getReadWriteLock(name).readLock();
    };
  }
}
