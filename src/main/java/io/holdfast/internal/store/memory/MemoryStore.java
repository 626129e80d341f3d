package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.WaitReports;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * The {@code memory:} store: one client's view of a {@link MemoryTable}. Every operation is done,
 * and its messages are delivered, on the caller's thread before it returns.
 */
public final class MemoryStore implements Server {
  /** The clock starts at the time of day and then only counts on, so it cannot jump. */
  @SuppressWarnings("TimeInStaticInitializer")
  private static final Instant START = Instant.now();

  private static final long START_NANOS = System.nanoTime();
  private static final long START_MICROS = ChronoUnit.MICROS.between(Instant.EPOCH, START);

  /** One counter for all tables, so that tokens go on rising after a table has been dropped. */
  private static final MemoryTokens TOKENS = new MemoryTokens();

  /** The tables that have a name, for as long as they have a client or a lock. Guards itself. */
  private static final Map<String, MemoryTable> NAMED = new HashMap<>();

  private final MemoryTable table;
  private final String name;
  private final String client;
  private final boolean push;
  private final AtomicInteger outages = new AtomicInteger();
  private volatile boolean closed;

  /**
   * Opens a store.
   *
   * @param name stores of one name share their locks, unless it is empty
   * @param client what this client's ids start with
   * @param push whether to tell the listener of hand-offs
   */
  public MemoryStore(String name, String client, Listener listener, boolean push) {
    this.name = name;
    this.client = client;
    this.push = push;
    synchronized (NAMED) {
      table = name.isEmpty() ? newTable() : NAMED.computeIfAbsent(name, unused -> newTable());
      table.attach(client, listener, this::isReachable);
    }
  }

  /** Opens a store on a given table, which may have a clock of its own. */
  MemoryStore(MemoryTable table, String client, Listener listener, boolean push) {
    this.table = table;
    this.name = "";
    this.client = client;
    this.push = push;
    table.attach(client, listener, this::isReachable);
  }

  private static MemoryTable newTable() {
    return new MemoryTable(() -> START_MICROS + (System.nanoTime() - START_NANOS) / 1_000, TOKENS);
  }

  @Override
  public CompletableFuture<Answer> acquire(Request request, Io io) {
    return run(() -> table.apply(request.name(), lock -> lock.acquire(request, client, push)));
  }

  @Override
  public CompletableFuture<Boolean> renew(
      String name, String id, long token, Term term, Owner owner) {
    return run(() -> table.apply(name, lock -> lock.renew(id, token, term, owner)));
  }

  @Override
  public CompletableFuture<Optional<Extended>> extendReservation(
      String name, String id, long leaseMillis) {
    return run(() -> table.apply(name, lock -> lock.extendReservation(id, leaseMillis)));
  }

  @Override
  public CompletableFuture<Boolean> release(Release release, Io io) {
    return run(() -> table.apply(release.name(), lock -> lock.release(release)));
  }

  @Override
  public CompletableFuture<Boolean> adoptToken(String name, String id, long token, long agreed) {
    return run(() -> table.apply(name, lock -> lock.adoptToken(id, token, agreed)));
  }

  @Override
  public CompletableFuture<Snapshot> inspect(String name) {
    return run(() -> table.apply(name, lock -> lock.inspect(name)));
  }

  @Override
  public CompletableFuture<List<QueuedWaiter>> queue(String name) {
    return run(() -> table.apply(name, MemoryLock::queue));
  }

  @Override
  public CompletableFuture<WaitReports> exchangeReports(byte[] report) {
    return run(() -> table.exchangeReports(client, report));
  }

  @Override
  public CompletableFuture<Boolean> evict(String name, List<String> ids) {
    return run(() -> table.apply(name, lock -> lock.evict(ids)));
  }

  @Override
  public CompletableFuture<List<Snapshot>> list(String namePrefix, int limit) {
    return run(() -> table.list(namePrefix, limit));
  }

  @Override
  public CompletableFuture<Void> ping() {
    return run(() -> true).thenAccept(unused -> {});
  }

  @Override
  public boolean pushes() {
    return push && isReachable();
  }

  @Override
  public String address() {
    return "memory:" + name;
  }

  /** Cuts this client off until {@link #endOutage} has been called as often as this method. */
  public void beginOutage() {
    outages.incrementAndGet();
  }

  /** Once the client is reachable again, it hears that it may have missed messages. */
  public void endOutage() {
    outages.decrementAndGet();
    table.deliver(client, Listener::missed);
  }

  public boolean isReachable() {
    return outages.get() == 0;
  }

  @Override
  public void close() {
    closed = true;
    synchronized (NAMED) {
      table.detach(client);
      NAMED.values().removeIf(MemoryTable::isUnused);
    }
  }

  private <T> CompletableFuture<T> run(Supplier<T> operation) {
    if (closed) {
      return CompletableFuture.failedFuture(
          new StoreException(StoreException.Kind.REFUSED, "The lock manager is closed", null));
    }
    if (!isReachable()) {
      // The same kind of failure as a refused connection.
      return CompletableFuture.failedFuture(
          new StoreException(StoreException.Kind.NOT_RUN, "cut off by LockTesting.outage", null));
    }
    return CompletableFuture.completedFuture(operation.get());
  }
}
