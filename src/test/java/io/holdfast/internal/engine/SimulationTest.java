package io.holdfast.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Minutes of contention among three managers, with every kind of lock, in simulated time. */
class SimulationTest {
  private static final List<List<String>> NAMES =
      List.of(List.of("x"), List.of("x"), List.of("y"), List.of("y", "x"));
  private static final long[] WAITS = {0, 20, 500, 5_000, 20_000};
  private static final int CALLERS_PER_MANAGER = 3;

  private record Held(Guard guard, LockOptions options) {}

  private final List<Held> held = new ArrayList<>();
  private final Map<String, Long> highestToken = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private Rig rig;
  private Random random;
  private boolean running = true;
  private boolean faulty;
  private int waiting;
  private int grants;

  @ParameterizedTest(name = "{0} servers, seed {1}")
  @CsvSource({"1,1", "1,2", "3,3"})
  void withMessagesLostNobodyFailsAndNoFreeLockKeepsAWaiterForTwoSeconds(int servers, long seed) {
    start(servers, seed);
    rig.servers.forEach(server -> server.delay(() -> random.nextInt(3)));
    long idleMillis = 0;
    for (int step = 0; step < 12_000; step++) {
      int before = grants;
      rig.clock.pass(10);
      idleMillis = held.isEmpty() && waiting > 0 && grants == before ? idleMillis + 10 : 0;
      assertThat(idleMillis).isLessThan(2_000);
    }
    finish();
  }

  @ParameterizedTest(name = "{0} servers, seed {1}")
  @CsvSource({"1,4", "1,5", "1,6", "3,7", "5,8"})
  void throughOutagesAndDelaysHoldsExcludeTokensRiseAndDeadlinesAreKept(int servers, long seed) {
    faulty = true;
    start(servers, seed);
    for (SimulatedServer server : rig.servers) {
      server.delay(() -> random.nextInt(100) == 0 ? random.nextInt(2_500) : random.nextInt(5));
    }
    for (int fault = 0; fault < 100; fault++) {
      SimulatedServer server = rig.servers.get(random.nextInt(servers));
      switch (random.nextInt(6)) {
        case 0 -> server.freeze();
        case 1 -> server.fail(Kind.NOT_RUN);
        default -> rig.servers.forEach(SimulatedServer::thaw);
      }
      rig.clock.pass(random.nextInt(4_000));
    }
    finish();
  }

  private void start(int servers, long seed) {
    random = new Random(seed);
    rig = new Rig(servers);
    rig.post =
        message -> {
          if (random.nextInt(5) > 0) {
            later(random.nextInt(20) == 0 ? random.nextInt(6_000) : random.nextInt(3), message);
          }
        };
    for (String lease : List.of("3s", "3s", "6s")) {
      DefaultLockManager manager = rig.open(lease);
      for (int i = 0; i < CALLERS_PER_MANAGER; i++) {
        later(i, () -> call(manager));
      }
    }
  }

  private void finish() {
    running = false;
    rig.servers.forEach(server -> server.delay(() -> 1));
    rig.servers.forEach(SimulatedServer::thaw);
    rig.clock.pass(60_000);
    assertThat(violations).isEmpty();
    assertThat(grants).isGreaterThan(100);
    assertThat(waiting).isZero();
    rig.assertNothingIsLeft();
  }

  private void call(DefaultLockManager manager) {
    if (!running) {
      return;
    }
    LockOptions options = anyShape();
    List<String> names = NAMES.get(random.nextInt(NAMES.size()));
    long wait = WAITS[random.nextInt(WAITS.length)];
    long start = rig.clock.millis();
    waiting++;
    CompletableFuture<Guard> result =
        manager.enterAsync(options, names, names.size() > 1, Duration.ofMillis(wait));
    if (random.nextInt(10) == 0) {
      later(random.nextInt(20), () -> result.cancel(false));
    }
    result.whenComplete(
        (guard, failure) -> {
          waiting--;
          long took = rig.clock.millis() - start;
          expect(
              took <= wait + SimulatedServer.TIMEOUT.toMillis(), "overran " + wait + ": " + took);
          if (guard != null) {
            hold(manager, new Held(guard, options));
            return;
          }
          expect(
              failure instanceof CancellationException
                  || (failure instanceof LockBusyException && took >= wait)
                  || (failure instanceof LockUnavailableException && faulty),
              "after " + took + " ms of " + wait + ": " + failure);
          later(1 + random.nextInt(50), () -> call(manager));
        });
  }

  private LockOptions anyShape() {
    return switch (random.nextInt(8)) {
      case 0, 1 -> Rig.READ;
      case 2 -> rig.servers.size() == 1 ? Rig.FAIR : Rig.PLAIN;
      case 3 -> Rig.PLAIN.withLease(Duration.ofMillis(200));
      case 4 -> new LockOptions(Request.EXCLUSIVE, false, null, Duration.ofMillis(100), "");
      default -> Rig.PLAIN;
    };
  }

  private void hold(DefaultLockManager manager, Held hold) {
    grants++;
    for (String name : hold.guard().names()) {
      boolean exclusive = hold.options().limit() == Request.EXCLUSIVE;
      for (Held other : held) {
        boolean rivals = exclusive || other.options().limit() == Request.EXCLUSIVE;
        expect(
            !(rivals && other.guard().names().contains(name) && other.guard().isValid()),
            hold + " beside " + other);
      }
      long token = hold.guard().token(name);
      expect(!exclusive || token > highestToken.getOrDefault(name, 0L), "an old token: " + hold);
      highestToken.merge(name, token, Math::max);
    }
    held.add(hold);
    later(
        random.nextInt(100) == 0 ? random.nextInt(7_000) : random.nextInt(4),
        () -> {
          held.remove(hold);
          hold.guard()
              .closeAsync()
              .whenComplete(
                  (unused, lost) -> {
                    expect(
                        lost == null || faulty || hold.options().lease() != null,
                        hold + ": " + lost);
                    later(random.nextInt(20), () -> call(manager));
                  });
        });
  }

  /** Callbacks swallow what they throw, so violations are collected. */
  private void expect(boolean condition, String violation) {
    if (!condition) {
      violations.add(violation);
    }
  }

  private void later(long millis, Runnable task) {
    rig.clock.timers().after(MILLISECONDS.toNanos(millis), task);
  }
}
