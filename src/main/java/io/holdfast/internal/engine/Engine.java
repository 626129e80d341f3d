package io.holdfast.internal.engine;

import io.holdfast.LockLost;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.Spin;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.StoreOpener;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of one manager share, and the way from a name or an id to the part that has it.
 *
 * <p>A call for a lock becomes a {@link Waiter} in that name's {@link Line}. A {@link Claim} asks
 * the store on its behalf, and turns into a {@link Grant}, which is renewed until it is released or
 * lost. The caller gets a {@link SingleHold} on that grant.
 */
final class Engine {
  final Settings settings;
  final Host host;
  final Pace pace;
  final Threads threads;
  final Timers timers;
  final Store store;
  final Releases releases;
  final Reports reports;
  final Observations observations;
  final Outages outages;
  final Shedding shedding = new Shedding(this);
  final ThreadHolds threadHolds = new ThreadHolds();
  final Spin spin = new Spin();

  /** Only names that are held or waited for. */
  final Map<String, Line> lines = new ConcurrentHashMap<>();

  final Map<String, Claim> claims = new ConcurrentHashMap<>();
  final Map<String, Grant> grants = new ConcurrentHashMap<>();

  /** Grants that expired under their holders, who have the safety margin left in which to stop. */
  final Set<String> lapsing = ConcurrentHashMap.newKeySet();

  /** Set before the present waiters are woken, so that none can slip in behind. */
  volatile boolean closed;

  final String idPrefix;

  private final AtomicLong serial = new AtomicLong();

  Engine(Settings settings, Host host, Threads threads, StoreOpener opener) {
    this.settings = settings;
    this.host = host;
    this.threads = threads;
    timers = threads.timers();
    pace = new Pace(settings);
    String client = threads.newClientId();
    idPrefix = client + ":";
    Listener inbox = new Inbox();
    store = opener.open(client, inbox, timers);
    Log log = threads.log(Reports.LOGGER);
    outages = new Outages(store, timers, log, pace.timeout, shedding::outageBegan);
    observations = new Observations(host.observer(), threads, () -> closed);
    reports = new Reports(store.address(), host, threads, outages, pace.timeout);
    releases =
        new Releases(store, () -> opener.open(client, inbox, timers), threads, outages, pace);
  }

  String nextId() {
    return idPrefix + serial.incrementAndGet();
  }

  /** Whether the id is this manager's and nothing is under way for it. Needs its line's monitor. */
  boolean isDoneWith(String id) {
    return id.startsWith(idPrefix)
        && !claims.containsKey(id)
        && !grants.containsKey(id)
        && !lapsing.contains(id)
        && !releases.isPending(id);
  }

  /** Puts a new waiter into the name's line. It may already be done on return. */
  Waiter join(
      String name,
      LockOptions options,
      Attempt attempt,
      @Nullable SingleHold beside,
      @Nullable CompletableFuture<SingleHold> async) {
    while (true) {
      Line line = lines.computeIfAbsent(name, key -> new Line(this, key));
      Waiter waiter = new Waiter(line, options, attempt, beside, async);
      if (line.admit(waiter)) {
        return waiter;
      }
    }
  }

  /** Runs an operator's query and waits for it. */
  <T> T ask(String name, Function<Store, CompletableFuture<T>> query) {
    if (closed) {
      throw reports.closed(name);
    }
    try {
      return Futures.await(withSecondTry(query));
    } catch (CompletionException e) {
      throw reports.unavailable(name, StoreException.of(e));
    }
  }

  /** For an operation that nothing else would repeat. */
  <T> CompletableFuture<T> withSecondTry(Function<Store, CompletableFuture<T>> operation) {
    long start = timers.now();
    return operation
        .apply(store)
        .exceptionallyCompose(
            failure ->
                pace.deservesSecondTry(StoreException.of(failure), timers.now() - start)
                    ? operation.apply(store)
                    : CompletableFuture.failedFuture(failure));
  }

  /** Adds the waiters of this manager's local queue to what the store saw. */
  Snapshot withLocalWaiters(Snapshot seen) {
    Line line = lines.get(seen.name());
    int local = line == null ? 0 : line.waitersOnlyHere();
    return new Snapshot(seen.name(), seen.holdings(), seen.waiters() + local);
  }

  void evicted(String id) {
    onClaim(id, Claim::evicted);
    Grant grant = grants.get(id);
    if (grant != null) {
      grant.line.step(() -> grant.lose(LockLost.Reason.REMOVED));
    }
  }

  private void onClaim(String id, Consumer<Claim> news) {
    Claim claim = claims.get(id);
    if (claim != null) {
      claim.line.step(() -> news.accept(claim));
    }
  }

  /** Takes the store's messages to the claims, grants and lines that they are about. */
  private final class Inbox implements Listener {
    @Override
    public void handed(String id, Answer.Granted grant, long stamp) {
      onClaim(id, claim -> claim.handed(grant, stamp));
    }

    @Override
    public void hint(String id) {
      onClaim(id, Claim::askAgain);
    }

    @Override
    public void changed(String name) {
      Line line = lines.get(name);
      if (line != null) {
        line.onWaiters(Waiters::nudge);
      }
    }

    @Override
    public void evicted(String id) {
      Engine.this.evicted(id);
    }

    @Override
    public void missed() {
      lines.values().forEach(line -> line.onWaiters(Waiters::nudge));
    }
  }
}
