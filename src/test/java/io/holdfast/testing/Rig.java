package io.holdfast.testing;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;
import redis.clients.jedis.HostAndPort;

/**
 * What one test works with: managers that stand for separate JVMs, a prefix and a lock name of its
 * own, threads, and faults. Once the test has passed, the rig fails it after all if a lock, a key,
 * a manager's thread or an unexpected warning is left.
 *
 * <p>The test itself, and the callers that it starts, run on the {@link CallerKind} that {@code
 * -Dtests.callers} chooses. That may be a pool with room for only two callers beside the test.
 *
 * <p>Settings are written as {@code "lease=2s"}.
 */
public final class Rig {
  private final String id = "t" + UUID.randomUUID().toString().substring(0, 8);
  private final Kind kind;
  private final Backend store;
  private final TestThreads threads = new TestThreads(id);
  private final Map<String, String> settings = new HashMap<>();
  private final List<LockManager> managers = new CopyOnWriteArrayList<>();
  private final Deque<AutoCloseable> fixtures = new ConcurrentLinkedDeque<>();
  private final List<String> allowedWarnings = new CopyOnWriteArrayList<>();
  private volatile Callers callers;
  private volatile List<HostAndPort> servers;
  private volatile LockManager here;
  private volatile LockManager there;
  private volatile LockHandle sparePermit;

  Rig(Kind kind, Backend store) {
    this.kind = kind;
    this.store = store;
    servers = store.servers();
    settings.putAll(store.settings(id));
    configure("prefix=" + prefix(), "timeout=5s", "shutdown.grace=0");
  }

  public Kind kind() {
    return kind;
  }

  public Backend store() {
    return store;
  }

  public String name() {
    return id + "-lock";
  }

  public String prefix() {
    return id + ":";
  }

  public List<HostAndPort> servers() {
    return servers;
  }

  /** Changes the settings of the managers that are yet to be made. */
  public void configure(String... changes) {
    settings.putAll(settings(changes));
  }

  public void useShortLease() {
    configure("lease=" + SHORT_LEASE);
  }

  public Map<String, String> settings(String... changes) {
    Map<String, String> changed = new HashMap<>(settings);
    for (String change : changes) {
      String[] parts = change.split("=", 2);
      changed.put("holdfast." + parts[0], parts[1]);
    }
    return changed;
  }

  public LockManager newManager(String... changes) {
    LockManager manager = LockManager.create(settings(changes));
    managers.add(manager);
    return manager;
  }

  /** The manager under test, on the node "here". Its first use must be on the test's own thread. */
  public LockManager here() {
    if (here == null) {
      here = newManager("node=here");
    }
    return here;
  }

  /** The same for the node "there", from which rivals and operators come. */
  public LockManager there() {
    if (there == null) {
      there = newManager("node=there");
    }
    return there;
  }

  /** The lock under test. */
  public DistributedLock lock() {
    return lock(here());
  }

  public DistributedLock lock(LockManager manager) {
    takeSparePermit();
    return kind.of(manager, name());
  }

  /** A lock that cannot be held together with {@link #lock()}, on another node. */
  public DistributedLock rival() {
    return rival(there());
  }

  public DistributedLock rival(LockManager manager) {
    takeSparePermit();
    return kind.rival().of(manager, name());
  }

  public long token(Hold hold) {
    return hold.token(name());
  }

  /** Removes the holds on the lock, as an operator on another node would. */
  public void forceUnlock() {
    allowWarnings("was lost: REMOVED");
    assertThat(kind.of(there(), name()).forceUnlock()).isTrue();
    if (sparePermit != null) {
      assertThatThrownBy(sparePermit::close).isInstanceOf(LockLostException.class);
      sparePermit = null;
      takeSparePermit();
    }
  }

  public void assertTaken() {
    assertThat(rivalGetsIn()).as("a rival gets the lock").isFalse();
  }

  public void assertFree() {
    assertThat(rivalGetsIn()).as("a rival gets the lock").isTrue();
  }

  /** Returns once this many are in the store's queue for the lock. */
  public void awaitWaiters(int count) {
    DistributedLock lock = there().getLock(name());
    eventually().untilAsserted(() -> assertThat(lock.info().waiters()).isEqualTo(count));
  }

  /** Starts a caller. On a pool, it queues until a thread is free. */
  public <T> Task<T> call(Callable<T> work) {
    return callers.start(work);
  }

  public Task<Void> start(Executable work) {
    return call(asCallable(work));
  }

  /** Starts a caller that must not queue: if the pool is full, it gets a dedicated thread. */
  public Task<Void> startNow(Executable work) {
    return callers.startNow(asCallable(work));
  }

  /** Starts a caller on a thread that ends with it, for a test of what a thread's end does. */
  public <T> Task<T> callDedicated(Callable<T> work) {
    return Task.start(threads, work);
  }

  public Task<Void> startDedicated(Executable work) {
    return callDedicated(asCallable(work));
  }

  /** Starts a virtual thread if this JDK has them, or else a platform thread. */
  public Task<Void> startVirtual(Executable work) {
    boolean virtual = Runtime.version().feature() >= 21;
    return Task.start(task -> threads.newThread(task, virtual), asCallable(work));
  }

  /**
   * Runs this many workers at once, each with its number, and waits for all of them. Those that a
   * pool has no room for get dedicated threads.
   */
  public void inParallel(int workers, ThrowingConsumer<Integer> work) throws Exception {
    CountDownLatch started = new CountDownLatch(workers);
    List<Task<?>> tasks = new ArrayList<>();
    for (int n = 0; n < workers; n++) {
      int worker = n;
      tasks.add(
          startNow(
              () -> {
                started.countDown();
                started.await();
                work.accept(worker);
              }));
    }
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  /** Moves the test to a server that it may harm. Call this before making managers. */
  public RedisServer ownServer() {
    RedisServer server = closeLater(RedisServer.start());
    servers = List.of(server.address());
    configure("url=" + server.url());
    return server;
  }

  /** The same for Redlock. */
  public List<RedisServer> ownRedlockServers(int count) {
    List<RedisServer> own =
        Stream.generate(() -> closeLater(RedisServer.start())).limit(count).toList();
    servers = own.stream().map(RedisServer::address).toList();
    settings.putAll(Backend.redlock(servers));
    return own;
  }

  /** Has {@link #here()}, and no other manager, reach the standalone server through a relay. */
  public Relay relayHere(String... changes) {
    Relay relay = closeLater(Relay.to(servers.get(0).getPort()));
    List<String> all = new ArrayList<>(List.of("node=here", "url=" + relay.url()));
    all.addAll(List.of(changes));
    here = newManager(all.toArray(String[]::new));
    return relay;
  }

  /** Adopts a server, relay or port. A test that has its own may cut it off, which is logged. */
  public <T extends AutoCloseable> T closeLater(T fixture) {
    allowWarnings("has stopped answering");
    fixtures.push(fixture);
    return fixture;
  }

  /** Lets warnings pass that contain any of these texts. */
  public void allowWarnings(String... texts) {
    allowedWarnings.addAll(List.of(texts));
  }

  /** Lets the warnings pass that go with an outage. */
  public void allowOutageWarnings() {
    allowWarnings("could not be renewed", "was lost: UNREACHABLE");
  }

  /** Waits for a warning that contains this text, and returns it. */
  public String awaitWarning(String text) {
    allowWarnings(text);
    eventually().untilAsserted(() -> assertThat(warnings()).anyMatch(w -> w.contains(text)));
    return warnings().stream().filter(warning -> warning.contains(text)).findFirst().orElseThrow();
  }

  public List<String> warnings() {
    return threads.warnings();
  }

  /** Runs the test as a caller, checks what it left, and cleans up. */
  void run(Executable test) throws Exception {
    try {
      // From a thread in the test's group, which the threads that it starts then inherit.
      Task.start(task -> threads.newThread(task, false), asCallable(() -> runAndCheck(test)))
          .future()
          .get();
    } catch (ExecutionException e) {
      throw new AssertionError(
          kind + " on " + store + ": " + e.getCause() + " " + warnings(), e.getCause());
    } finally {
      managers.forEach(LockManager::close);
      for (AutoCloseable fixture : fixtures) {
        fixture.close();
      }
      threads.end();
    }
  }

  private void runAndCheck(Executable test) throws Throwable {
    try (Callers opened = new Callers(threads, () -> here)) {
      callers = opened;
      Task<?> body =
          start(
              () -> {
                test.execute();
                assertNoLockIsLeft();
                managers.forEach(LockManager::close);
              });
      try {
        body.future().get();
      } catch (ExecutionException e) {
        // Wakes the callers that still wait for a lock, so that they give their threads back.
        managers.forEach(LockManager::close);
        throw e.getCause();
      }
    }
    threads.assertNoneFailed();
    threads.assertManagersLeftNone();
    assertThat(warnings())
        .as("unexpected warnings")
        .allMatch(warning -> allowedWarnings.stream().anyMatch(warning::contains));
  }

  private void assertNoLockIsLeft() {
    if (sparePermit != null) {
      sparePermit.close();
    }
    // While the managers are open, since closing one would release what it had wrongly kept.
    LockManager witness = store == Backend.MEMORY ? newManager() : null;
    eventually()
        .untilAsserted(
            () ->
                assertThat(witness != null ? witness.list("", 10) : keysLeft())
                    .as("locks left behind")
                    .isEmpty());
  }

  private List<String> keysLeft() {
    return servers.stream().flatMap(server -> Keys.leftOn(server, prefix()).stream()).toList();
  }

  private boolean rivalGetsIn() {
    DistributedLock rival = rival();
    boolean granted = rival.tryLock();
    if (granted) {
      rival.unlock();
    }
    return granted;
  }

  private void takeSparePermit() {
    if (kind == Kind.SEMAPHORE && sparePermit == null) {
      sparePermit =
          Futures.join(kind.of(there(), name()).withLease(ofMinutes(5)).acquireAsync(LONG));
    }
  }

  private static Callable<Void> asCallable(Executable work) {
    return () -> {
      try {
        work.execute();
        return null;
      } catch (Exception | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    };
  }
}
