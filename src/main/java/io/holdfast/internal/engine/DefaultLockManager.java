package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.engine.deadlock.Circle;
import io.holdfast.internal.engine.deadlock.DeadlockDetector;
import io.holdfast.internal.engine.deadlock.DeadlockSearch;
import io.holdfast.internal.engine.hold.Election;
import io.holdfast.internal.engine.hold.Elections;
import io.holdfast.internal.engine.hold.LeaseTimes;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.MultiLock;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.engine.hold.ThreadHolds;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.StoreOpener;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.text.Text;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The lock manager, with the few further methods that a container needs. */
public final class DefaultLockManager implements LockManager {
  private static final LockOptions PLAIN = LockOptions.of(Request.EXCLUSIVE, false);
  private static final LockOptions FAIR = LockOptions.of(Request.EXCLUSIVE, true);
  private static final LockOptions READ = LockOptions.of(Request.SHARED, false);

  private static final Duration LEADERS_LEASE = Duration.ofSeconds(10);

  private record ReadWrite(DistributedLock readLock, DistributedLock writeLock)
      implements DistributedReadWriteLock, Serializable {
    // Written out, because on Java 17 the generated methods keep their class loader alive.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ReadWrite that && writeLock.equals(that.writeLock);
    }

    @Override
    public int hashCode() {
      return writeLock.hashCode();
    }

    @Override
    public String toString() {
      return writeLock.toString();
    }
  }

  private final Engine engine;
  private final Shutdown shutdown;
  private final DeadlockDetector detector;
  private final ThreadHolds threadHolds = new ThreadHolds();
  private final Elections elections = new Elections();

  public DefaultLockManager(Settings settings, Host host, StoreOpener opener) {
    this(settings, host, new Threads(host.threads(), host.watchdog()), opener);
  }

  public DefaultLockManager(Settings settings, Host host, Threads threads, StoreOpener opener) {
    engine = new Engine(settings, host, threads, opener);
    shutdown = new Shutdown(List.of(engine), List.of(elections));
    detector = new DeadlockDetector(engine);
  }

  /** Ends these managers together. It takes the place of their own {@link #close}. */
  public static Shutdown shutdownOf(Collection<DefaultLockManager> managers) {
    return new Shutdown(
        managers.stream().map(manager -> manager.engine).toList(),
        managers.stream().map(manager -> manager.elections).toList());
  }

  /** Why these settings cannot offer such a lock, or null if they can. */
  public static @Nullable String refusal(Settings settings, LockOptions options) {
    boolean semaphore = options.limit() > Request.EXCLUSIVE;
    if (settings.topology() == Topology.REDLOCK && (semaphore || options.fair())) {
      return settings.withOwnKeys(
          "holdfast.topology=redlock has no fair locks or semaphores, because independent"
              + " servers agree on neither an order nor a count");
    }
    if (settings.redissonInterop() && semaphore) {
      return settings.withOwnKeys(
          "holdfast.redisson.interop=true refuses semaphores, because their permits cannot be"
              + " shared safely with Redisson's");
    }
    return null;
  }

  @Override
  public DistributedLock getLock(String name) {
    return new DefaultLock(single(name, PLAIN, false));
  }

  @Override
  public DistributedLock getFencedLock(String name) {
    return getLock(name);
  }

  @Override
  public DistributedLock getFairLock(String name) {
    return new DefaultLock(single(name, FAIR, false));
  }

  @Override
  public DistributedReadWriteLock getReadWriteLock(String name) {
    return new ReadWrite(
        new DefaultLock(single(name, READ, true)), new DefaultLock(single(name, PLAIN, true)));
  }

  @Override
  public DistributedLock getSemaphore(String name, int permits) {
    if (permits < 1) {
      throw new IllegalArgumentException("A semaphore needs at least one permit, not " + permits);
    }
    return new DefaultLock(single(name, LockOptions.of(permits, false), false));
  }

  @Override
  public DistributedLock getMultiLock(String... names) {
    return getMultiLock(Arrays.asList(names));
  }

  @Override
  public DistributedLock getMultiLock(Collection<String> names) {
    return new DefaultLock(multi(names, PLAIN));
  }

  @Override
  public DistributedLock getMultiLock(DistributedLock... locks) {
    List<SingleLock> members = new ArrayList<>();
    for (DistributedLock lock : locks) {
      members.addAll(lockableOf(lock).members());
    }
    return new DefaultLock(MultiLock.of(members));
  }

  /** What stands behind a lock that one of our managers handed out. */
  public static Lockable lockableOf(DistributedLock lock) {
    if (!(lock instanceof DefaultLock view)) {
      throw new IllegalArgumentException(
          "A multi-lock's members must come straight from a LockManager, unlike " + lock);
    }
    return view.lockable();
  }

  /** The lock that an annotated call takes. */
  public Lockable lockable(LockOptions options, List<String> names, boolean multi) {
    return multi ? multi(names, options) : single(names.get(0), options, false);
  }

  private MultiLock multi(Collection<String> names, LockOptions options) {
    return MultiLock.of(names.stream().map(name -> single(name, options, false)).toList());
  }

  private SingleLock single(String name, LockOptions options, boolean oneSide) {
    String refusal = refusal(engine.services.settings(), options);
    if (refusal != null) {
      throw new UnsupportedOperationException(refusal);
    }
    return new SingleLock(engine, threadHolds, detector, Names.check(name), options, oneSide);
  }

  @Override
  public Leadership lead(String name, Leadership.Task task) {
    return start(name, election(name, null, "", task));
  }

  @Override
  public Leadership lead(String name, Duration lease, Leadership.Task task) {
    return start(name, election(name, LeaseTimes.renewed(lease), "", task));
  }

  private Leadership start(String name, Election election) {
    if (!election.start()) {
      throw engine
          .services
          .reports()
          .unavailable(name, isClosed() ? Engine.CLOSED : Engine.STOPPING);
    }
    return election;
  }

  /**
   * An election that has not been started. Redlock allows it too, since a leader needs no order.
   *
   * @param lease null for the default
   * @param label the {@code template} tag of its metrics
   */
  public Election election(
      String name, @Nullable Duration lease, String label, Leadership.@Nullable Task task) {
    if (task == null) {
      throw new IllegalArgumentException("A leader's task must not be null");
    }
    Duration renewed =
        lease != null ? lease : Collections.min(List.of(LEADERS_LEASE, settings().lease()));
    LockOptions options = LockOptions.forLeader(renewed, label);
    return new Election(
        new SingleLock(engine, threadHolds, detector, Names.check(name), options, false),
        task,
        elections);
  }

  /** Only a container has {@code @Locked} calls, and its managers answer this themselves. */
  @Override
  public Hold currentHold() {
    throw notInLockedMethod();
  }

  public static IllegalStateException notInLockedMethod() {
    return new IllegalStateException(
        "This thread is not in a @Locked method. For a lock taken in code, call that lock's"
            + " currentHold(); in an asynchronous method, keep the hold from its body");
  }

  @Override
  public List<LockInfo> list(String namePrefix, int limit) {
    if (namePrefix == null || limit < 0) {
      throw new IllegalArgumentException("The prefix must not be null, nor the limit negative");
    }
    Names.checkPrefix(namePrefix);
    String purpose =
        namePrefix.isEmpty()
            ? "list the locks"
            : "list the locks that start with '" + Text.printable(namePrefix) + "'";
    return limit == 0
        ? List.of()
        : engine.ask(namePrefix, purpose, store -> store.list(namePrefix, limit)).stream()
            .<LockInfo>map(engine::withLocalWaiters)
            .toList();
  }

  /** The places in the store's queue for a lock, first place first. */
  public List<QueuedWaiter> queue(String name) {
    return single(name, PLAIN, false).queue();
  }

  /** One circle for each deadlock that the managers on this store have reported. */
  public List<Circle> deadlocks() {
    return engine.ask("", "look for deadlocks", DeadlockSearch::circles);
  }

  /** Succeeds if the store answers. */
  public CompletableFuture<Void> ping() {
    return engine.withSecondTry(Store::ping);
  }

  /** Whether the manager keeps nothing of any lock: no waiter, hold or unfinished release. */
  public boolean isIdle() {
    return engine.isIdle();
  }

  public Settings settings() {
    return engine.services.settings();
  }

  /** Where the locks are kept, without secrets. */
  public String address() {
    return engine.address();
  }

  @Override
  public boolean isClosed() {
    return engine.isClosed();
  }

  @Override
  public void close() {
    shutdown.close();
  }

  @Override
  public String toString() {
    return "LockManager at " + address();
  }
}
