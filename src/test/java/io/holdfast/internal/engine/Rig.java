package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.StoreOpener;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.majority.MajorityStore;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Managers on simulated servers, all on the test's own thread: nothing happens unless the test lets
 * time pass, or lets a request or a message through.
 */
public final class Rig {
  public static final String NAME = "stock";
  public static final LockOptions PLAIN = LockOptions.of(Request.EXCLUSIVE, false);
  public static final LockOptions FAIR = LockOptions.of(Request.EXCLUSIVE, true);
  public static final LockOptions READ = LockOptions.of(Request.SHARED, false);

  public final ManualClock clock = new ManualClock();
  public final List<SimulatedServer> servers;
  public final SimulatedServer server;

  /** Is given the delivery of each message, to run now, later or never. */
  Consumer<Runnable> post = Runnable::run;

  private final List<DefaultLockManager> managers = new ArrayList<>();

  /** More than one server makes a Redlock. */
  public Rig(int serverCount) {
    servers =
        IntStream.range(0, serverCount)
            .mapToObj(i -> new SimulatedServer(clock, i * 60_000_000L))
            .toList();
    server = servers.get(0);
  }

  /** Opens a manager with a lease of 30 s. */
  public DefaultLockManager open() {
    return open("30s");
  }

  public DefaultLockManager open(String lease) {
    return open(lease, (client, listener, timers) -> store(client, listener));
  }

  public DefaultLockManager open(String lease, StoreOpener opener) {
    Settings settings =
        Settings.from(
            Map.of(
                "holdfast.url",
                "memory:",
                "holdfast.lease",
                lease,
                "holdfast.node",
                "node",
                // With it, a blocked thread waits with a limit, and so would move the clock.
                "holdfast.deadlocks",
                "off",
                "holdfast.shutdown.grace",
                "0"));
    DefaultLockManager manager =
        new DefaultLockManager(settings, Host.plain(), new Threads(clock), opener);
    managers.add(manager);
    return manager;
  }

  private Store store(String client, Listener listener) {
    if (servers.size() == 1) {
      return server.connect(client, byPost(listener));
    }
    List<Function<Listener, Server>> members = new ArrayList<>();
    servers.forEach(member -> members.add(messages -> member.connect(client, byPost(messages))));
    return new MajorityStore(members, listener, clock.timers(), SimulatedServer.TIMEOUT);
  }

  private Listener byPost(Listener listener) {
    return new Listener() {
      @Override
      public void handed(String id, Answer.Granted grant, long stamp) {
        post.accept(() -> listener.handed(id, grant, stamp));
      }

      @Override
      public void hint(String id) {
        post.accept(() -> listener.hint(id));
      }

      @Override
      public void changed(String name) {
        post.accept(() -> listener.changed(name));
      }

      @Override
      public void evicted(String id) {
        post.accept(() -> listener.evicted(id));
      }

      @Override
      public void missed() {
        post.accept(listener::missed);
      }
    };
  }

  /** From now on, keeps the deliveries of messages in the list that it returns. */
  List<Runnable> holdMessages() {
    List<Runnable> held = new ArrayList<>();
    post = held::add;
    return held;
  }

  /** Starts an untimed wait. */
  public static CompletableFuture<Guard> ask(DefaultLockManager manager, LockOptions options) {
    return Locking.enterAsync(manager.lockable(options, List.of(NAME), false), Durations.FOREVER);
  }

  public static CompletableFuture<Guard> ask(
      DefaultLockManager manager, LockOptions options, long waitMillis) {
    return Locking.enterAsync(
        manager.lockable(options, List.of(NAME), false), Duration.ofMillis(waitMillis));
  }

  public static Guard granted(CompletableFuture<Guard> wait) {
    assertThat(wait).isCompleted();
    assertThat(wait.join().isValid()).isTrue();
    return wait.join();
  }

  public static Throwable refusal(CompletableFuture<?> wait) {
    assertThat(wait).isCompletedExceptionally();
    return wait.handle((unused, failure) -> failure).join();
  }

  public static Lockable lockable(DistributedLock lock) {
    return ((DefaultLock) lock).lockable();
  }

  /** The lock as the first server has it. */
  public Snapshot lock() {
    return server.direct().inspect(NAME).join();
  }

  public void assertNothingIsLeft() {
    assertThat(leftovers()).isEmpty();
  }

  /** What the managers and servers still have of any lock. */
  List<Object> leftovers() {
    List<Object> left = new ArrayList<>();
    managers.stream().filter(manager -> !manager.isIdle()).forEach(left::add);
    for (SimulatedServer each : servers) {
      left.addAll(each.direct().list("", 10).join());
    }
    return left;
  }
}
