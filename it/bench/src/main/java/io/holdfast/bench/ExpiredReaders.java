package io.holdfast.bench;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Workload.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Measures how long a writer takes to get a lock whose many readers have crashed.
 *
 * <p>A manager takes the read holds and closes without releasing them, so their leases run out in
 * Redis. One live reader stays meanwhile, or the key's TTL would delete them all at no cost. Its
 * lease is fixed, because a renewal could clear some of the others before the clock starts. The
 * measurement runs from that reader's release until a writer has the lock.
 */
final class ExpiredReaders {
  static final String NAME = "readers";

  private static final Duration LONG = Duration.ofMinutes(5);

  /** Each round has to wait for a lease to run out. */
  private static final int MOST_ROUNDS = 3;

  record Cost(double millis, double redisMillis) {}

  private final Servers servers;

  /** Longer than it takes to get a hold, so that none expires before the last one is taken. */
  private Duration leasePerReader = Duration.ofNanos(300_000);

  ExpiredReaders(Servers servers) {
    this.servers = servers;
  }

  static void run(Options options, Servers servers, Report report) throws InterruptedException {
    ExpiredReaders row = new ExpiredReaders(servers);
    List<Cost> few = new ArrayList<>();
    List<Cost> many = new ArrayList<>();
    row.measure(1_000); // Warm-up.
    for (int round = 0; round < Math.min(options.rounds(), MOST_ROUNDS); round++) {
      few.add(row.measure(1_000));
      many.add(row.measure(10_000));
    }
    new Growth<>(report, NAME, few, many)
        .cost("Time, ms", Cost::millis)
        .cost("Redis ms", Cost::redisMillis);
  }

  Cost measure(int readers) throws InterruptedException {
    try (LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      DistributedReadWriteLock lock = manager.getReadWriteLock(NAME);
      LockHandle live = lock.readLock().withLease(LONG).acquire(LONG);
      while (!crash(readers)) {
        System.out.println("  the first leases ran out too soon; starting again with longer ones");
        leasePerReader = leasePerReader.multipliedBy(2);
        live.close();
        lock.writeLock().acquire(LONG).close();
        live = lock.readLock().withLease(LONG).acquire(LONG);
      }
      return letWriterIn(lock, live, readers);
    }
  }

  /** Returns once the holds have expired: true, unless one did so before the manager had closed. */
  private boolean crash(int readers) throws InterruptedException {
    Duration lease = leasePerReader.multipliedBy(readers).plusMillis(500);
    String url = servers.address(Network.DIRECT).url();
    Logger log = Logger.getLogger("io.holdfast");
    Level level = log.getLevel();
    log.setLevel(Level.SEVERE); // The manager warns of the holds that it leaves behind.
    long began = System.nanoTime();
    try (LockManager doomed =
        LockManager.create(Map.of("holdfast.url", url, "holdfast.shutdown.grace", "0"))) {
      DistributedLock read = doomed.getReadWriteLock(NAME).readLock().withLease(lease);
      Handles.take(readers, i -> read);
    } finally {
      log.setLevel(level);
    }
    // A manager gives a hold up a little before its lease ends.
    boolean inTime = System.nanoTime() - began < lease.toNanos() * 9 / 10;
    Thread.sleep(lease.toMillis() + 10);
    return inTime;
  }

  /** Fails unless Redis still stores all the other readers, and only {@code live} is a holder. */
  Cost letWriterIn(DistributedReadWriteLock lock, LockHandle live, int readers)
      throws InterruptedException {
    int holders = lock.readLock().info().holders().size();
    long fields = servers.fieldsOf("holdfast:" + NAME);
    if (holders != 1 || fields <= readers) {
      throw new IllegalStateException(
          "Expected one live reader and %d expired ones, but the lock has %d live and %d fields"
              .formatted(readers, holders, fields));
    }
    double cpuBefore = servers.cpuSeconds(Network.DIRECT);
    long began = System.nanoTime();
    live.close();
    LockHandle writer = lock.writeLock().acquire(LONG);
    double millis = (System.nanoTime() - began) / 1e6;
    double cpu = servers.cpuSeconds(Network.DIRECT) - cpuBefore;
    writer.close();
    return new Cost(millis, cpu * 1e3);
  }
}
