package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockLostException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.memory.SimulatedServer;
import io.holdfast.internal.store.memory.SimulatedServer.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races between a holder, its renewals and its release, each stepped by hand. */
class HoldingRacesTest {
  private final Rig rig = new Rig(1);
  private final SimulatedServer server = rig.server;
  private final DefaultLockManager a = rig.open("3s");
  private final DefaultLockManager b = rig.open("3s");

  @Test
  void aRenewalCountsFromWhenItWasSent() {
    Guard hold = granted(ask(a, PLAIN));
    server.holdBack("renew");
    rig.clock.pass(1_000);
    Call renewal = server.held("renew").arrive();
    rig.clock.pass(500);
    renewal.finish();
    assertThat(hold.remaining())
        .isGreaterThan(Duration.ofSeconds(2))
        .isLessThan(rig.lock().holdings().get(0).remaining());
  }

  @Test
  void aRenewalConfirmedAfterTheDeadlineRevivesNothingAndBlocksNobody() {
    Guard hold = granted(ask(a, PLAIN));
    server.holdBack("renew");
    rig.clock.pass(1_000);
    Call renewal = server.held("renew").arrive();
    rig.clock.skipMicros(2_000_000);
    renewal.finish();
    assertThat(hold.isValid()).isFalse();
    rig.clock.pass(200);
    rig.assertNothingIsLeft();
  }

  @Test
  void aWaiterBesideAnExpiredHolderLeavesItTheRestOfItsLease() {
    Guard hold = granted(ask(a, PLAIN.withFixedLease(Duration.ofMinutes(10))));
    CompletableFuture<Guard> next = ask(a, PLAIN);
    rig.clock.pass(599_000);
    assertThat(hold.isValid()).isFalse();
    assertThat(next).isNotDone();
    rig.clock.pass(1_100);
    granted(next).close();
    rig.clock.pass(7_000);
    rig.assertNothingIsLeft();
  }

  @Test
  void aHoldSurvivesARenewalThatTimesOut() {
    Guard hold = granted(ask(a, PLAIN));
    server.holdBack("renew");
    rig.clock.pass(1_000);
    server.resume();
    rig.clock.pass(750);
    server.held("renew").timeOut();
    rig.clock.pass(6_000);
    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aPausedHolderIsInvalidBeforeAnyTimerHasRunAndPassesNothingOn() {
    Guard paused = granted(ask(a, PLAIN));
    CompletableFuture<Guard> local = ask(a, PLAIN);
    rig.clock.skipMicros(4_001_000);
    Guard successor = granted(ask(b, PLAIN));
    assertThatThrownBy(paused::close).isInstanceOf(LockLostException.class);
    rig.clock.pass(1_000);
    assertThat(local).isNotDone();
    assertThat(successor.isValid()).isTrue();
  }

  @Test
  void aWriterBehindALocalHolderHoldsBackTheReadersOfOtherManagers() {
    granted(ask(a, PLAIN)).close();
    rig.clock.pass(5);
    Guard holder = granted(ask(a, PLAIN));
    CompletableFuture<Guard> writer = ask(a, PLAIN);
    rig.clock.pass(20);
    CompletableFuture<Guard> reader = ask(b, Rig.READ);
    holder.close();
    granted(writer);
    assertThat(reader).isNotDone();
  }

  @Test
  void aHolderThatMissedItsEvictionIsInvalidOnceALocalWaiterIsGranted() {
    Guard evicted = granted(ask(a, PLAIN));
    CompletableFuture<Guard> next = ask(a, PLAIN);
    rig.clock.pass(20);
    List<Runnable> messages = rig.holdMessages();
    assertThat(b.getLock(Rig.NAME).forceUnlock()).isTrue();
    messages.get(messages.size() - 1).run();
    granted(next);
    assertThat(evicted.isValid()).isFalse();
  }

  @Test
  void aReleaseWhoseReplyIsLostReportsNoLossAndSparesTheSuccessor() {
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> second = ask(b, PLAIN);
    server.holdBack("release");
    CompletableFuture<Void> closed = first.closeAsync().toCompletableFuture();
    server.resume();
    server.held("release").arrive().timeOut();
    rig.clock.pass(1_000);
    assertThat(closed).isCompleted();
    granted(second);
    assertThat(rig.lock().holdings()).hasSize(1);
  }

  @Test
  void aLockPassesLocallyWithRisingTokensOnlyWithinItsCohortWindow() {
    granted(ask(a, PLAIN)).close();
    rig.clock.pass(5);
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> remote = ask(b, PLAIN);
    CompletableFuture<Guard> second = ask(a, PLAIN);
    CompletableFuture<Guard> third = ask(a, PLAIN);
    first.close();
    assertThat(first.isValid()).isFalse();
    assertThat(granted(second).token()).isGreaterThan(first.token());
    rig.clock.skipMicros(Timing.COHORT_WINDOW / 1_000);
    second.join().close();
    assertThat(granted(remote).token()).isGreaterThan(second.join().token());
    assertThat(third).isNotDone();
  }

  @Test
  void aWriteLockThatWasDowngradedIsNotPassedOnWithAnOlderToken() {
    granted(ask(a, PLAIN)).close();
    rig.clock.pass(5);
    DistributedLock write = a.getReadWriteLock(Rig.NAME).writeLock();
    DistributedLock read = a.getReadWriteLock(Rig.NAME).readLock();
    write.lock();
    CompletableFuture<Guard> next = ask(a, PLAIN);
    long readToken = read.lockAndGetToken();
    write.unlock();
    assertThat(next).isNotDone();
    read.unlock();
    assertThat(granted(next).token()).isGreaterThan(readToken);
  }

  @Test
  void aRenewalThatArrivesAfterAMultiLocksFixedLeaseBeganDoesNotExtendIt() {
    Guard blocker = granted(ask(b, PLAIN));
    CompletableFuture<Guard> both =
        Locking.enterAsync(
            a.lockable(
                PLAIN.withFixedLease(Duration.ofMillis(300)), List.of("first", Rig.NAME), true),
            Duration.ofSeconds(10));
    server.holdBack("renew");
    rig.clock.pass(1_000);
    server.resume();
    blocker.close();
    granted(both);
    server.thaw();
    rig.clock.pass(301);
    assertThat(both.join().isValid()).isFalse();
    assertThat(server.direct().list("", 10).join()).isEmpty();
    rig.clock.pass(15);
    rig.assertNothingIsLeft();
  }

  @Test
  void theUndoOfAnUnusedMinimumHoldOutlastsAnOutageLongerThanTheLease() {
    server.holdBack("acquire");
    CompletableFuture<Guard> wait =
        ask(a, new LockOptions(1, false, null, Duration.ofHours(1), ""));
    wait.cancel(false);
    server.fail(Kind.NOT_RUN);
    server.held("acquire").finish();
    rig.clock.pass(20_000);
    server.resume();
    rig.clock.pass(2_000);
    rig.assertNothingIsLeft();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMinimumHoldIsUndoneIfTheLeaseIsLostBeforeACallerHasIt(boolean releaseIsSlow) {
    Runnable resumeCallers = rig.clock.stallCallers();
    CompletableFuture<Guard> wait =
        ask(a, new LockOptions(1, false, null, Duration.ofHours(1), ""));
    server.holdBack(releaseIsSlow ? new String[] {"renew", "release"} : new String[] {"renew"});
    rig.clock.pass(3_100);
    wait.cancel(false);

    resumeCallers.run();
    server.thaw();

    rig.assertNothingIsLeft();
  }

  @Test
  void aLeaseThatTheNextLocalCallerIsSlowToTakeGoesBackToTheStore() {
    granted(ask(a, PLAIN)).close();
    rig.clock.pass(5);
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> slow = ask(a, PLAIN);
    Runnable resumeCallers = rig.clock.stallCallers();
    first.close();
    assertThat(rig.lock().holdings()).as("the lease on offer").hasSize(1);

    rig.clock.pass(2_955);
    resumeCallers.run();

    assertThat(granted(slow).remaining()).isGreaterThan(Duration.ofSeconds(1));
  }
}
