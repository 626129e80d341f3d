package io.holdfast.it.redisson;

import static io.holdfast.it.redisson.BothLibraries.PATIENCE;
import static io.holdfast.it.redisson.BothLibraries.eventually;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A multi-lock that has its first member, {@code name}, and waits for its second. It renews the
 * first until it has both, and only then sets their fixed lease.
 */
final class HalfTakenMultiLock {
  final CompletableFuture<LockHandle> hold;
  private final LockHandle blocker;

  HalfTakenMultiLock(LockManager locks, String name, Duration lease) throws InterruptedException {
    blocker = locks.getLock(name + "+").acquire(PATIENCE);
    hold = Kind.MULTI.of(locks, name).withLease(lease).acquireAsync(PATIENCE);
    eventually(locks.getLock(name)::isLocked);
  }

  void freeSecondMember() {
    blocker.close();
  }
}
