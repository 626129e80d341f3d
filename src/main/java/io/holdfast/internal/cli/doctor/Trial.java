package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.LOCK;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.DistributedLock;
import io.holdfast.LockException;
import io.holdfast.LockHandle;
import io.holdfast.internal.Managers;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.runtime.Host;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** Takes a lock, and hands it over to a second manager with the same settings. */
final class Trial implements AutoCloseable {
  /** If the process is killed midway, its lock is gone after this long. */
  private static final Duration LEASE = Duration.ofSeconds(10);

  private static final String ONE_STORE =
      "Check that the URL leads to one server, with no proxy that spreads one key over several";

  private final Settings settings;
  private final DefaultLockManager first;
  private final DefaultLockManager second;

  Trial(DefaultLockManager first) {
    this.first = first;
    settings = first.settings();
    second = Managers.create(settings, Host.plain());
  }

  Finding run(String name) throws InterruptedException {
    try {
      return handOver(
          first.getLock(name).withRenewedLease(LEASE),
          second.getLock(name).withRenewedLease(LEASE));
    } catch (LockException | CompletionException e) {
      return LOCK.problem(
          "A lock could not be taken and handed over: " + Futures.causeOf(e).getMessage(),
          "Mend that cause, and run doctor again");
    }
  }

  private Finding handOver(DistributedLock giver, DistributedLock taker)
      throws InterruptedException {
    CompletableFuture<LockHandle> next;
    long token;
    try (LockHandle held = giver.acquire(settings.timeout())) {
      token = held.token();
      if (taker.tryLock()) {
        taker.unlock();
        return LOCK.problem("One lock was granted to two managers at once", ONE_STORE);
      }
      // A waiter that misses the message asks again within a second.
      next = taker.acquireAsync(settings.timeout().multipliedBy(2).plusSeconds(2));
      awaitQueued(giver, next);
    }
    try (LockHandle held = Futures.awaitInterruptibly(next)) {
      return held.token() > token
          ? LOCK.ok("Taken, refused to a second manager, then handed over to it")
          : LOCK.problem("The fencing token did not rise from one hold to the next", ONE_STORE);
    }
  }

  private void awaitQueued(DistributedLock lock, CompletableFuture<LockHandle> waiter) {
    long deadline = System.nanoTime() + settings.timeout().toNanos();
    while (!waiter.isDone() && lock.info().waiters() == 0 && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(2));
    }
  }

  @Override
  public void close() {
    second.close();
  }
}
