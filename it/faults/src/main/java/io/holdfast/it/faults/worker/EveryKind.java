package io.holdfast.it.faults.worker;

import static io.holdfast.it.faults.history.Event.Held.EXCLUSIVE;
import static io.holdfast.it.faults.history.Event.Held.SHARED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * Every kind of lock and every way of taking one, through the public API. Holders sleep rather than
 * compute, so the locks are nearly always held while the processor is nearly idle.
 */
final class EveryKind implements Workload {
  private static final int PERMITS = 2;
  private static final long BURST_EVERY_MILLIS = 500;
  private static final Duration FIXED_LEASE = Duration.ofMillis(250);

  private final Coordinator coordinator;
  private final String worker;
  private final LockManager locks;

  /** Redlock has neither fair locks nor semaphores. */
  private final boolean queues;

  EveryKind(Coordinator coordinator, String worker, Map<String, String> settings) {
    this.coordinator = coordinator;
    this.worker = worker;
    this.locks = LockManager.create(settings);
    this.queues = Names.hasQueues(settings);
  }

  @Override
  public List<Lane> lanes() {
    List<Lane> lanes = new ArrayList<>(Collections.<Lane>nCopies(3, this::burst));
    lanes.addAll(List.of(this::read, this::write, this::multi, this::mixed, this::mixed));
    lanes.addAll(List.of(this::renewed, this::alone));
    if (queues) {
      lanes.addAll(List.of(this::fair, this::fair, this::permit, this::permit));
    }
    return lanes;
  }

  @Override
  public void close() {
    locks.close();
  }

  /**
   * All threads of all workers come at once and mostly hold briefly, so that hand-offs are local.
   */
  private void burst(Random random) throws InterruptedException {
    long now = System.nanoTime() / 1_000_000;
    MILLISECONDS.sleep(BURST_EVERY_MILLIS - Math.floorMod(now, BURST_EVERY_MILLIS));
    for (int i = 0; i < 2; i++) {
      long millis = random.nextInt(6) == 0 ? work(random) : 0;
      tryLock(locks.getLock(Names.PLAIN), job("plain", EXCLUSIVE, millis), random);
    }
  }

  private void fair(Random random) throws InterruptedException {
    rest(random);
    tryLock(locks.getFairLock(Names.FAIR), job("fair", EXCLUSIVE, work(random)), random);
  }

  private void permit(Random random) throws InterruptedException {
    rest(random);
    Job job = job("semaphore", PERMITS, 2 * work(random));
    tryLock(locks.getSemaphore(Names.SEMAPHORE, PERMITS), job, random);
  }

  private void read(Random random) throws InterruptedException {
    rest(random);
    DistributedLock lock = locks.getReadWriteLock(Names.READ_WRITE).readLock();
    tryLock(lock, job("read", SHARED, work(random)), random);
  }

  private void write(Random random) throws InterruptedException {
    rest(random);
    rest(random);
    DistributedReadWriteLock lock = locks.getReadWriteLock(Names.READ_WRITE);
    if (!lock.writeLock().tryLock(patience(random), MILLISECONDS)) {
      return;
    }
    boolean downgraded = false;
    try {
      try {
        job("write", EXCLUSIVE, work(random)).run(lock.writeLock().currentHold());
        downgraded = random.nextInt(3) == 0 && lock.readLock().tryLock();
      } finally {
        lock.writeLock().unlock();
      }
      if (downgraded) {
        job("downgrade", SHARED, work(random)).run(lock.readLock().currentHold());
      }
    } finally {
      if (downgraded) {
        lock.readLock().unlock();
      }
    }
  }

  private void multi(Random random) throws InterruptedException {
    rest(random);
    List<String> members = new ArrayList<>(Names.MEMBERS);
    Collections.shuffle(members, random);
    tryLock(
        locks.getMultiLock(members.subList(0, 2)), job("multi", EXCLUSIVE, work(random)), random);
  }

  /** One name taken in all the ways that must exclude each other. */
  private void mixed(Random random) throws Exception {
    rest(random);
    DistributedLock lock =
        switch (random.nextInt(queues ? 4 : 2)) {
          case 0 -> locks.getLock(Names.MIXED);
          case 1 -> locks.getReadWriteLock(Names.MIXED).writeLock();
          case 2 -> locks.getFairLock(Names.MIXED);
          default -> locks.getSemaphore(Names.MIXED, 1);
        };
    switch (random.nextInt(4)) {
      case 0 -> {
        lock.lock();
        runAndUnlock(lock, job("untimed", EXCLUSIVE, work(random)));
      }
      case 1 -> {
        long millis = random.nextInt(5) == 0 ? 2 * FIXED_LEASE.toMillis() : work(random);
        tryLock(lock.withLease(FIXED_LEASE), job("fixed", EXCLUSIVE, millis), random);
      }
      case 2 -> {
        try (LockHandle handle = lock.acquire(Duration.ofMillis(patience(random)))) {
          job("handle", EXCLUSIVE, work(random)).run(handle);
        }
      }
      default -> async(lock, random);
    }
  }

  /** Gives up by cancelling about as often as by running out of time. */
  private void async(DistributedLock lock, Random random) throws Exception {
    CompletableFuture<LockHandle> future = lock.acquireAsync(Duration.ofMillis(patience(random)));
    try {
      future.get(patience(random), MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      if (future.cancel(false)) {
        return;
      }
    }
    LockHandle handle = future.get();
    try {
      job("async", EXCLUSIVE, work(random)).run(handle);
    } finally {
      handle.closeAsync().toCompletableFuture().get();
    }
  }

  /** Holds of up to two leases, which last only if they are renewed. */
  private void renewed(Random random) throws InterruptedException {
    rest(random);
    long millis = random.nextLong(2 * Worker.LEASE.toMillis());
    tryLock(locks.getLock(Names.LONG), job("long", EXCLUSIVE, millis), random);
  }

  /** A name that nobody else wants, which shows that this worker can lock. */
  private void alone(Random random) throws InterruptedException {
    MILLISECONDS.sleep(300);
    tryLock(locks.getLock(Names.own(worker)), job("plain", EXCLUSIVE, 0), random);
  }

  private static void tryLock(DistributedLock lock, Job job, Random random)
      throws InterruptedException {
    if (lock.tryLock(patience(random), MILLISECONDS)) {
      runAndUnlock(lock, job);
    }
  }

  private static void runAndUnlock(DistributedLock lock, Job job) throws InterruptedException {
    try {
      job.run(lock.currentHold());
    } finally {
      lock.unlock();
    }
  }

  private Job job(String way, int limit, long millis) {
    return new Job(coordinator, worker, way, limit, millis);
  }

  private static long work(Random random) {
    return random.nextLong(60, 180);
  }

  private static long patience(Random random) {
    return random.nextInt(10) == 0 ? 0 : random.nextLong(2_000);
  }

  private static void rest(Random random) throws InterruptedException {
    MILLISECONDS.sleep(random.nextLong(100, 500));
  }
}
