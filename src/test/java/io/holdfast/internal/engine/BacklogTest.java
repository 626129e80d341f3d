package io.holdfast.internal.engine;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static io.holdfast.internal.engine.Rig.FAIR;
import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static io.holdfast.internal.engine.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** More requests than a server that is 100 ms away can be sent at once. */
class BacklogTest {
  private final Rig rig = new Rig(1);
  private final SimulatedServer server = rig.server;
  private final DefaultLockManager a = rig.open();
  private final DefaultLockManager b = rig.open("3s");

  @Test
  void waitsThatEndTogetherShareAnAnswer() {
    granted(ask(a, PLAIN));
    server.delay(() -> 50);
    List<CompletableFuture<Guard>> waits = many(50_000, n -> ask(b, PLAIN, 500));

    rig.clock.pass(500 + 300);

    waits.forEach(wait -> assertThat(refusal(wait)).isInstanceOf(LockBusyException.class));
  }

  @Test
  void anAnswerFromBeforeACallDoesNotRefuseIt() {
    Guard holder = granted(ask(a, PLAIN));
    server.holdBack("acquire");
    List<CompletableFuture<Guard>> early = many(1_024, n -> ask(b, FAIR, 0));
    SimulatedServer.Call first = server.held("acquire").arrive();
    holder.close();
    rig.clock.pass(1);
    CompletableFuture<Guard> afterTheRelease = ask(b, FAIR, 0);
    server.resume();

    first.finish();

    assertThat(refusal(early.get(0))).isInstanceOf(LockBusyException.class);
    granted(afterTheRelease);
  }

  @Test
  void aCrowdOnOneNameDoesNotDelayAnother() {
    granted(ask(a, FAIR));
    server.delay(() -> 50);
    List<CompletableFuture<Guard>> crowd = many(30_000, n -> ask(b, FAIR));
    CompletableFuture<Guard> other = named(b, "other", PLAIN, Duration.ZERO);

    rig.clock.pass(200);

    granted(other);
    assertThat(crowd).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void aBacklogDoesNotUseUpAShortLease() {
    server.delay(() -> 50);
    LockOptions brief = PLAIN.withFixedLease(Duration.ofMillis(300));
    List<CompletableFuture<Boolean>> valid =
        many(10_000, n -> named(b, "n" + n, brief, Duration.ZERO).thenApply(Guard::isValid));

    rig.clock.pass(1_000);

    valid.forEach(wasValid -> assertThat(wasValid).isCompletedWithValue(true));
  }

  @Test
  void aCallThatNeverGetsItsTurnBlamesTheBacklogAndLeavesNothing() {
    server.delay(() -> 50);
    List<CompletableFuture<Guard>> calls =
        many(25_000, n -> named(a, "n" + n, PLAIN, Duration.ZERO));

    rig.clock.pass(2_000);

    assertThat(refusal(calls.get(24_999)))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("Redis is answering, but this JVM is overloaded");
    assertThat(server.direct().inspect("n24999").join().holders()).isEmpty();
  }

  @Test
  void waitersThatNeverGetTheirTurnInAnOutageStillGiveUpAfterOneLease() {
    server.freeze();
    List<CompletableFuture<Guard>> waits =
        many(5_000, n -> named(b, "n" + n, PLAIN, Durations.FOREVER));

    rig.clock.pass(2_900);
    assertThat(waits).noneMatch(CompletableFuture::isDone);
    rig.clock.pass(300);

    waits.forEach(wait -> assertThat(refusal(wait)).isInstanceOf(LockUnavailableException.class));
  }

  @Test
  void aRenewalGoesAheadOfWaitsThatWereDueBeforeIt() {
    granted(ask(a, PLAIN));
    Guard own = granted(named(b, "own", PLAIN, Duration.ZERO));
    List<CompletableFuture<Guard>> waits = many(3_000, n -> ask(b, PLAIN, 900));
    // Each refusal takes the watchdog a millisecond, and all of them longer than the lease.
    waits.forEach(wait -> whenDone(wait, (guard, failure) -> rig.clock.skipMicros(1_000)));

    rig.clock.pass(900);

    assertThat(waits).allMatch(CompletableFuture::isDone);
    assertThat(own.isValid()).isTrue();
  }

  @Test
  void aLargeMultiLockHoldsOnlyEarlierMembersWhileItWaits() {
    List<String> names = many(1_000, n -> "m%04d".formatted(n));
    Guard blocker = granted(named(a, names.get(700), PLAIN, Duration.ZERO));
    server.delay(() -> 5);
    CompletableFuture<Guard> all =
        Locking.enterAsync(b.lockable(PLAIN, names, true), Duration.ofSeconds(10));

    rig.clock.pass(500);
    assertThat(server.direct().list("m", 2_000).join())
        .extracting(Snapshot::name)
        .containsExactlyInAnyOrderElementsOf(names.subList(0, 701));
    CompletionStage<Void> closed = blocker.closeAsync();
    rig.clock.pass(500);

    assertThat(closed).isCompleted();
    assertThat(granted(all).names()).isEqualTo(names);
  }

  @Test
  void aLargeMultiLockThatFindsOneMemberBusyLeavesNothing() {
    List<String> names = many(100, n -> "m%04d".formatted(n));
    Guard blocker = granted(named(a, names.get(70), PLAIN, Duration.ZERO));

    assertThat(refusal(Locking.enterAsync(b.lockable(PLAIN, names, true), Duration.ZERO)))
        .isInstanceOf(LockBusyException.class)
        .hasMessageContaining("m0070");

    blocker.close();
    rig.assertNothingIsLeft();
  }

  private static CompletableFuture<Guard> named(
      DefaultLockManager manager, String name, LockOptions options, Duration wait) {
    return Locking.enterAsync(manager.lockable(options, List.of(name), false), wait);
  }

  private static <T> List<T> many(int count, IntFunction<T> each) {
    return IntStream.range(0, count).mapToObj(each).toList();
  }
}
