package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Releases that a server misses, or is slow to answer. */
class UnfinishedReleasesTest {
  private static final LockOptions FOR_AN_HOUR =
      new LockOptions(1, false, null, Duration.ofHours(1), "");

  @Test
  void aReleaseThatGetsNoAnswerReturnsBeforeTheTimeoutIsOver() {
    Rig rig = new Rig(1);
    Guard hold = granted(ask(rig.open(), PLAIN));
    rig.server.freeze();

    CompletableFuture<Void> closed = hold.closeAsync().toCompletableFuture();
    rig.clock.pass(SimulatedServer.TIMEOUT.toMillis() - 1);

    assertThat(closed).isCompleted();
  }

  @Test
  void aRedlockServerThatMissedBothReleasesOfAnUnusedMinimumHoldDropsIt() {
    Rig rig = new Rig(3);
    SimulatedServer away = rig.servers.get(2);
    Runnable resumeCallers = rig.clock.stallCallers();
    away.holdBack("acquire");
    CompletableFuture<Guard> wait = ask(rig.open("3s"), FOR_AN_HOUR);
    away.held("acquire").arrive().timeOut();
    away.fail(Kind.NOT_RUN);
    rig.servers.subList(0, 2).forEach(each -> each.holdBack("renew"));
    rig.clock.pass(3_100);
    wait.cancel(false);
    resumeCallers.run();

    rig.servers.forEach(SimulatedServer::thaw);
    rig.clock.pass(60_000);

    rig.assertNothingIsLeft();
  }

  @Test
  void theReleaseOfAStrayDoesNotReplaceTheMissedUndoOfAMinimumHold() {
    Rig rig = new Rig(3);
    SimulatedServer flaky = rig.servers.get(2);
    DefaultLockManager manager = rig.open();
    Runnable resumeCallers = rig.clock.stallCallers();
    ask(manager, FOR_AN_HOUR).cancel(false);
    flaky.holdBack("release");
    resumeCallers.run();
    Guard rival = granted(ask(rig.open(), PLAIN));
    CompletableFuture<Guard> next = ask(manager, PLAIN);
    rig.clock.pass(5_000);

    flaky.dropHeld();
    flaky.resume();
    rival.close();
    granted(next).close();
    rig.clock.pass(60_000);

    rig.assertNothingIsLeft();
  }

  @Test
  void closingReleasesAllTheClosingThreadsLocksWhileTheServerKeepsAnswering() {
    Rig rig = new Rig(1);
    DefaultLockManager manager = rig.open();
    for (int n = 0; n < 25_000; n++) {
      manager.getLock("lock-" + n).lock();
    }
    rig.server.delay(() -> 50);

    manager.close();
    rig.clock.pass(1_000);

    assertThat(rig.server.direct().list("", 25_000).join().size()).isZero();
  }

  @Test
  void closingWaitsForASilentServerOnlyOnceHoweverManyReleasesGiveUp() {
    Rig rig = new Rig(1);
    DefaultLockManager manager = rig.open("3s");
    List<CompletableFuture<Guard>> holds =
        IntStream.range(0, 10_000)
            .mapToObj(
                n ->
                    Locking.enterAsync(
                        manager.lockable(PLAIN, List.of("lock-" + n), false), Duration.ZERO))
            .toList();
    rig.server.freeze();
    holds.forEach(hold -> assertThat(granted(hold).closeAsync().toCompletableFuture()).isNotDone());
    rig.clock.pass(5_000);
    long start = rig.clock.millis();

    manager.close();

    assertThat(rig.clock.millis() - start).isLessThan(2 * SimulatedServer.TIMEOUT.toMillis());
  }
}
