package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.FAIR;
import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.memory.SimulatedServer;
import io.holdfast.internal.store.memory.SimulatedServer.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Races between an extension, its lease's deadline and its release, each stepped by hand. */
class ExtensionRacesTest {
  private final Rig rig = new Rig(1);
  private final SimulatedServer server = rig.server;
  private final DefaultLockManager a = rig.open();

  /** Completes with null unless the store failed. */
  private static CompletableFuture<Supplier<RuntimeException>> extend(Guard hold, Duration lease) {
    return hold.locks().get(0).acquisition().extend(lease.toNanos());
  }

  private Guard holdFor(Duration lease) {
    Guard hold = granted(ask(a, PLAIN.withFixedLease(lease)));
    server.holdBack("renew");
    return hold;
  }

  @Test
  void anExtensionCountsFromWhenItWasSentAndEndsHereBeforeItDoesInTheStore() {
    Guard hold = holdFor(ofSeconds(1));
    var answer = extend(hold, ofSeconds(10));
    Call call = server.held("renew").arrive();
    rig.clock.pass(500);
    call.finish();

    assertThat(answer).isCompletedWithValue(null);
    assertThat(hold.remaining()).isEqualTo(ofMillis(9_500));
    rig.clock.pass(9_500);
    assertThat(hold.isValid()).isFalse();
    // The margin of 1% and 10 ms.
    assertThat(rig.lock().holdings().get(0).remaining()).isBetween(ofMillis(111), ofMillis(113));
    rig.clock.pass(300);
    rig.assertNothingIsLeft();
  }

  @Test
  void aConfirmationAfterTheOldDeadlineRevivesNothingAndBlocksNobody() {
    Guard hold = holdFor(ofSeconds(1));
    var answer = extend(hold, ofHours(1));
    Call call = server.held("renew").arrive();
    rig.clock.skipMicros(1_000_000);
    call.finish();

    assertThat(answer).isCompleted();
    assertThat(hold.isValid()).isFalse();
    rig.clock.pass(100);
    rig.assertNothingIsLeft();
  }

  @Test
  void aConfirmationAfterTheCallHasFailedMovesNoDeadline() {
    Guard hold = holdFor(ofSeconds(10));
    var answer = extend(hold, ofHours(1));
    rig.clock.pass(1_980);
    assertThat(answer.getNow(null).get()).isInstanceOf(LockUnavailableException.class);

    server.held("renew").finish();

    assertThat(hold.remaining()).isLessThan(ofSeconds(10));
  }

  @Test
  void extensionsMayOvertakeEachOther() {
    Guard hold = holdFor(ofSeconds(5));
    var shorter = extend(hold, ofMinutes(1));
    Call late = server.held("renew");
    server.resume();
    var longer = extend(hold, ofHours(1));

    late.finish();

    assertThat(List.of(shorter, longer))
        .allSatisfy(answer -> assertThat(answer).isCompletedWithValue(null));
    assertThat(hold.remaining()).isEqualTo(ofHours(1));
    assertThat(rig.lock().holdings().get(0).remaining()).isGreaterThan(ofHours(1));
  }

  @Test
  void anExtensionThatTheReleaseOvertookTakesNothing() {
    Guard hold = holdFor(ofSeconds(5));
    var answer = extend(hold, ofHours(1));
    hold.close();

    server.held("renew").finish();

    assertThat(answer).isCompleted();
    rig.assertNothingIsLeft();
  }

  @Test
  void aReleaseIsRetriedForAsLongAsAnUnconfirmedExtensionMayLast() {
    Guard hold = holdFor(ofSeconds(5));
    var answer = extend(hold, ofHours(1));
    server.held("renew").arrive();
    server.fail(StoreException.Kind.NOT_RUN);
    rig.clock.pass(60_000);
    assertThat(answer).isCompleted();
    assertThat(rig.lock().holdings()).hasSize(1);

    server.resume();
    rig.clock.pass(1_100);

    rig.assertNothingIsLeft();
  }

  @Test
  void fixedTermsUseUpNoneOfTheRenewalsTurns() {
    DefaultLockManager brief = rig.open("3s");
    Guard renewed = granted(ask(brief, PLAIN));
    server.holdBack("renew");
    for (String batch : List.of("a", "b")) {
      List<String> names = IntStream.range(0, 600).mapToObj(i -> batch + i).toList();
      assertThat(
              Locking.enterAsync(
                  brief.lockable(PLAIN.withFixedLease(ofMinutes(1)), names, true), ofMinutes(1)))
          .isNotDone();
    }
    server.resume();

    rig.clock.pass(1_100);

    assertThat(renewed.remaining()).isGreaterThan(ofMillis(2_500));
  }

  @Test
  void aWaiterWithAShortRenewedLeaseFindsALostHandOffBeforeThatHasRunOut() {
    Guard first = granted(ask(a, FAIR));
    CompletableFuture<Guard> second = ask(rig.open(), FAIR.withRenewedLease(ofMillis(200)));
    CompletableFuture<Guard> third = ask(rig.open(), FAIR);
    rig.holdMessages();

    first.close();
    rig.clock.pass(2_000);

    granted(second);
    assertThat(third).isNotDone();
  }
}
