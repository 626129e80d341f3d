package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Outages.Outage;
import io.holdfast.internal.engine.state.Environment;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.LockState;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Waiter;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.memory.MemoryStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One manager's runtime. It takes callers and the store's messages to the {@link LockRunner} of
 * their lock name.
 */
public final class Engine {
  public static final String CLOSED = "the lock manager is closed";
  public static final String STOPPING = "the application is stopping";

  public final Services services;
  public final Host host;

  /** Random, and the start of all this manager's ids. */
  public final String client;

  private final Store store;
  private final Outages outages;
  private final Shedding shedding;
  private final LockRunner.Registry locks;
  private final AtomicInteger timesRefused = new AtomicInteger();
  private volatile boolean closed;

  public Engine(Settings settings, Host host, Threads threads, StoreOpener opener) {
    this.host = host;
    Timing timing = Timing.of(settings);
    Timers timers = threads.timers();
    Inbox inbox = new Inbox();
    client = threads.newClientId();
    store = opener.open(client, inbox, timers);
    outages = new Outages(store, threads, timing.timeout(), this::outageBegan);
    LateReleases late =
        new LateReleases(() -> reopen(opener, inbox, timers), threads, timing.timeout());
    services =
        new Services(
            settings,
            timing,
            threads,
            new Observations(host.observer(), threads, () -> closed),
            new Reports(store.address(), settings, host, threads, outages, timing.timeout()),
            new Sender(store, timers, outages, late));
    LongUnaryOperator random = bound -> threads.random().nextLong(bound);
    locks =
        new LockRunner.Registry(
            services,
            new Environment(
                timing,
                settings.node(),
                client + ":",
                settings.mixedCounts(),
                random,
                store::pushes));
    shedding = new Shedding(services, outages, () -> find(LockState::waiters));
    inbox.locks = locks;
  }

  /** Prepares a call for one name. Nothing happens until it is {@linkplain #start started}. */
  public Acquisition prepare(
      String name, LockOptions options, Caller caller, HoldListener listener) {
    services.threads().startWatchdog();
    return new Acquisition(services, locks.open(name), options, caller, listener);
  }

  /**
   * Starts to wait for a lock. The result completes on the caller's executor.
   *
   * @param writer for a downgrade, the same thread's hold on the write lock
   */
  public CompletableFuture<Acquisition> start(Acquisition call, @Nullable Acquisition writer) {
    return call.start(
        state -> {
          // Read in the step, so that no call slips in after close has refused the waiters.
          Refusal refusal = closed ? new Refusal.ShuttingDown(CLOSED) : shedding.refusal(call);
          if (refusal == null) {
            state.arrive(call, writer);
          } else {
            state.refuse(call, refusal);
          }
        });
  }

  /**
   * Whether a request for the second name can be sent right behind one for the first, and depend on
   * it. Not if other callers here are using that name, since it is then likely to be busy.
   */
  public boolean canChain(String earlier, String later) {
    return !locks.byName.containsKey(later) && store.canChain(earlier, later);
  }

  /**
   * Sends the requests that were made of these engines with {@link Io#BATCHED}, and never throws.
   * The caller does the I/O only for a single engine, since it would keep the others waiting.
   */
  public static void flush(Stream<Engine> engines, Io io) {
    List<Engine> each = engines.distinct().toList();
    Io how = each.size() == 1 ? io : Io.BACKGROUND;
    each.forEach(engine -> Futures.runLogged(() -> engine.store.flush(how)));
  }

  /**
   * Runs an operator's query and waits for it.
   *
   * @param purpose what the caller wants, in words that can follow "Could not"
   */
  public <T> T ask(String name, String purpose, Function<Store, CompletableFuture<T>> query) {
    if (closed) {
      throw services.reports().failed(name, "Could not " + purpose, CLOSED);
    }
    try {
      return services.threads().await(withSecondTry(query));
    } catch (CompletionException e) {
      throw services.reports().failed(name, "Could not " + purpose, StoreException.of(e));
    }
  }

  /** For an operation that nothing else would repeat. */
  public <T> CompletableFuture<T> withSecondTry(Function<Store, CompletableFuture<T>> operation) {
    long start = services.now();
    return operation
        .apply(store)
        .exceptionallyCompose(
            failure ->
                services
                        .timing()
                        .deservesSecondTry(StoreException.of(failure), services.now() - start)
                    ? operation.apply(store)
                    : CompletableFuture.failedFuture(failure));
  }

  /**
   * For background work that is repeated anyway, and whose failures are not an outage's concern.
   */
  public Store store() {
    return store;
  }

  /** Adds the waiters of this manager's local queue to what the store saw. */
  public Snapshot withLocalWaiters(Snapshot seen) {
    LockRunner lock = locks.byName.get(seen.name());
    int local = lock == null ? 0 : lock.stepAndGet(LockState::waitersUnknownToStore);
    return new Snapshot(seen.name(), seen.holdings(), seen.waiters() + local);
  }

  /**
   * This manager has forced a lock open, and need not wait for the message if the id is its own.
   */
  public void evicted(String id) {
    onId(locks, id, state -> state.evicted(id));
  }

  public String address() {
    return store.address();
  }

  /** The store if it is {@code memory:}, and null if it is Redis. */
  public @Nullable MemoryStore memoryStore() {
    return store instanceof MemoryStore memory ? memory : null;
  }

  /** The calls that hold a lease now. */
  public List<Acquisition> holders() {
    return find(LockState::holders);
  }

  /** Whether nothing is left of any lock: no waiter, lease or unfinished release. */
  public boolean isIdle() {
    return locks.byName.isEmpty();
  }

  public boolean isClosed() {
    return closed;
  }

  /** How often a shutdown has refused all waiters. */
  public int timesWaitersWereRefused() {
    return timesRefused.get();
  }

  public void refuseWaiters(String why) {
    timesRefused.incrementAndGet();
    Refusal refusal = new Refusal.ShuttingDown(why);
    onAll(locks, state -> state.waiters().forEach(waiter -> state.refuse(waiter, refusal)));
  }

  /** Refuses all waiters, present and future. Leases are still renewed and released. */
  public void closeToCallers() {
    closed = true;
    refuseWaiters(CLOSED);
  }

  public void stop() {
    services.sender().close();
    onAll(locks, LockState::stopRetryingReleases);
    store.close();
    services.threads().close(services.timing().timeout());
  }

  /** Opens a store for a release after the close. A test's outage must stop that one too. */
  private Store reopen(StoreOpener opener, Inbox inbox, Timers timers) {
    Store late = opener.open(client, inbox, timers);
    if (store instanceof MemoryStore first
        && !first.isReachable()
        && late instanceof MemoryStore second) {
      second.beginOutage();
    }
    return late;
  }

  private void outageBegan(Outage outage) {
    for (LockRunner lock : locks.byName.values()) {
      if (outage.equals(outages.of(lock.name))) {
        lock.step(state -> state.outage(outage.cause(), outage.since()));
      }
    }
    shedding.outageBegan(outage);
  }

  private List<Acquisition> find(Function<LockState, List<Waiter>> which) {
    return locks.byName.values().stream()
        .flatMap(lock -> lock.stepAndGet(which).stream())
        .map(LockRunner::of)
        .toList();
  }

  private static void onId(
      LockRunner.@Nullable Registry locks, String id, Consumer<LockState> event) {
    LockRunner lock = locks == null ? null : locks.byId.get(id);
    if (lock != null) {
      lock.step(event);
    }
  }

  private static void onAll(LockRunner.@Nullable Registry locks, Consumer<LockState> event) {
    if (locks != null) {
      locks.byName.values().forEach(lock -> lock.step(event));
    }
  }

  /** Hears the store's messages, which can start before the engine is complete. */
  private static final class Inbox implements Listener {
    private volatile LockRunner.@Nullable Registry locks;

    @Override
    public void handed(String id, Answer.Granted grant, long stamp) {
      onId(locks, id, state -> state.handedOff(id, grant, stamp));
    }

    @Override
    public void hint(String id) {
      onId(locks, id, state -> state.askAgain(id));
    }

    @Override
    public void evicted(String id) {
      onId(locks, id, state -> state.evicted(id));
    }

    @Override
    public void changed(String name) {
      LockRunner.Registry known = locks;
      LockRunner lock = known == null ? null : known.byName.get(name);
      if (lock != null) {
        lock.step(LockState::askAllAgain);
      }
    }

    @Override
    public void missed() {
      onAll(locks, LockState::askAllAgain);
    }
  }
}
