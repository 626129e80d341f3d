package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.hold.Guard;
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
 * Engines on simulated servers, all on the test's own thread: nothing happens unless the test lets
 * time pass, or lets a request or a message through.
 */
final class Rig {
  static final String NAME = "stock";
  static final LockOptions PLAIN = LockOptions.of(Request.EXCLUSIVE, false);
  static final LockOptions FAIR = LockOptions.of(Request.EXCLUSIVE, true);
  static final LockOptions READ = LockOptions.of(Request.SHARED, false);

  final ManualClock clock = new ManualClock();
  final List<SimulatedServer> servers;
  final SimulatedServer server;

  /** Is given the delivery of each message, to run now, later or never. */
  Consumer<Runnable> post = Runnable::run;

  private final List<Engine> engines = new ArrayList<>();

  /** More than one server makes a Redlock. */
  Rig(int serverCount) {
    servers =
        IntStream.range(0, serverCount)
            .mapToObj(i -> new SimulatedServer(clock, i * 60_000_000L))
            .toList();
    server = servers.get(0);
  }

  /** Opens a manager with a lease of 30 s. */
  DefaultLockManager open() {
    return open("30s");
  }

  DefaultLockManager open(String lease) {
    return open(lease, (client, listener, timers) -> store(client, listener));
  }

  DefaultLockManager open(String lease, StoreOpener opener) {
    Settings settings =
        Settings.from(
            Map.of(
                "holdfast.url",
                "memory:",
                "holdfast.lease",
                lease,
                "holdfast.node",
                "node",
                "holdfast.shutdown.grace",
                "0"));
    Threads threads = new Threads(clock);
    Engine engine = new Engine(settings, Host.plain(), threads, opener);
    engines.add(engine);
    return new DefaultLockManager(engine);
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
  static CompletableFuture<Guard> ask(DefaultLockManager manager, LockOptions options) {
    return manager.enterAsync(options, List.of(NAME), false, Durations.FOREVER);
  }

  static CompletableFuture<Guard> ask(
      DefaultLockManager manager, LockOptions options, long waitMillis) {
    return manager.enterAsync(options, List.of(NAME), false, Duration.ofMillis(waitMillis));
  }

  static Guard granted(CompletableFuture<Guard> wait) {
    assertThat(wait).isCompleted();
    assertThat(wait.join().isValid()).isTrue();
    return wait.join();
  }

  static Throwable refusal(CompletableFuture<?> wait) {
    assertThat(wait).isCompletedExceptionally();
    return wait.handle((unused, failure) -> failure).join();
  }

  /** The lock as the first server has it. */
  Snapshot lock() {
    return server.direct().inspect(NAME).join();
  }

  void assertNothingIsLeft() {
    assertThat(leftovers()).isEmpty();
  }

  /** What the engines and servers still have of any lock. */
  List<Object> leftovers() {
    List<Object> left = new ArrayList<>();
    for (Engine engine : engines) {
      left.addAll(engine.lines.values());
      left.addAll(engine.claims.values());
      left.addAll(engine.grants.values());
      left.addAll(engine.lapsing);
      if (!engine.releases.isIdle()) {
        left.add(engine.releases);
      }
    }
    for (SimulatedServer each : servers) {
      left.addAll(each.direct().list("", 10).join());
    }
    return left;
  }
}
