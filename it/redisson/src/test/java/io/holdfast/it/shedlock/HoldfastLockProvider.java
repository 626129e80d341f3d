package io.holdfast.it.shedlock;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.LockException;

/** ShedLock's provider interface on Holdfast's public API. */
final class HoldfastLockProvider implements ExtensibleLockProvider {
  private final LockManager locks;

  HoldfastLockProvider(LockManager locks) {
    this.locks = locks;
  }

  @Override
  public Optional<SimpleLock> lock(LockConfiguration wanted) {
    DistributedLock lock =
        locks
            .getLock(wanted.getName())
            .withLease(wanted.getLockAtMostFor())
            .withHoldAtLeast(wanted.getLockAtLeastFor());
    try {
      return take(lock).map(handle -> new Held(wanted, handle, Instant.EPOCH));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockException("Interrupted before locking " + wanted.getName(), e);
    }
  }

  /**
   * Holdfast refuses a grant whose answer took longer than its lease, and one of ShedLock's tests
   * asks for 2 ms. Given a wait, it tries again until an answer comes in time.
   */
  private static Optional<LockHandle> take(DistributedLock lock) throws InterruptedException {
    try {
      return lock.tryAcquire(Duration.ZERO);
    } catch (LockUnavailableException e) {
      return lock.tryAcquire(Duration.ofSeconds(5));
    }
  }

  private static final class Held extends AbstractSimpleLock {
    private final LockHandle handle;

    /**
     * The end of the minimum hold that came with an extension. Holdfast takes a minimum only with
     * the grant, so this one is kept by closing late. The extended lease covers it after a crash.
     */
    private final Instant keepUntil;

    Held(LockConfiguration configuration, LockHandle handle, Instant keepUntil) {
      super(configuration);
      this.handle = handle;
      this.keepUntil = keepUntil;
    }

    @Override
    protected Optional<SimpleLock> doExtend(LockConfiguration wanted) {
      try {
        handle.extend(wanted.getLockAtMostFor());
        return Optional.of(new Held(wanted, handle, wanted.getLockAtLeastUntil()));
      } catch (LockLostException e) {
        return Optional.empty();
      }
    }

    @Override
    protected void doUnlock() {
      long millis = Duration.between(ClockProvider.now(), keepUntil).toMillis();
      if (millis > 0) {
        CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS).execute(this::close);
      } else {
        close();
      }
    }

    private void close() {
      try {
        handle.close();
      } catch (LockLostException expired) {
        // ShedLock does not report that a lock ran out before its unlock.
      }
    }
  }
}
