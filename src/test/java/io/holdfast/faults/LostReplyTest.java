package io.holdfast.faults;

import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Across;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Requests whose outcome the client never learns. */
@LockTests
class LostReplyTest {
  private static final String TIMEOUT = "timeout=500ms";

  @Across(stores = STANDALONE)
  void anAcquireWhoseReplyIsDroppedHoldsOnce(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap trap = relay.dropNextReply(Relay.script(rig.name()));

    rig.lock().lock();

    assertThat(trap.isSprung()).isTrue();
    rig.assertTaken();
    rig.lock().unlock();
    rig.assertFree();
  }

  @Across(stores = STANDALONE)
  void anAcquireThatFailsUnansweredIsUndone(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    relay.discardReplies();

    assertThatThrownBy(rig.lock()::tryLock).isInstanceOf(LockUnavailableException.class);

    relay.heal();
    rig.rival().acquire(LONG).close();
  }

  @Across(stores = STANDALONE)
  void anAcquireThatArrivesAfterItsUndoTakesNothing(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap late = relay.holdNextRequest(Relay.script(rig.name()));
    assertThatThrownBy(rig.lock()::tryLock).isInstanceOf(LockUnavailableException.class);
    eventually().until(() -> hasBar(rig));
    rig.here().close();

    late.deliver();

    rig.assertFree();
  }

  @Across(stores = STANDALONE)
  void anAcquireThatArrivesAfterItsRetryWasReleasedTakesNothing(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap late = relay.holdNextRequest(Relay.script(rig.name()));
    rig.lock().acquire(LONG).close();

    late.deliver();

    rig.assertFree();
  }

  @Across(
      kinds = {PLAIN, READ},
      stores = STANDALONE)
  void aPauseThatOutlastsTheTimeoutLeavesNothingHeld(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure(TIMEOUT);
    rig.lock().acquire(LONG).close();

    server.call(redis -> redis.clientPause(2_000));
    assertThatThrownBy(rig.lock()::tryLock).isInstanceOf(LockUnavailableException.class);

    rig.rival().acquire(LONG).close();
  }

  @Across(stores = STANDALONE)
  void aReleaseWhoseReplyIsDroppedIsNoErrorAndSparesTheSuccessor(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    LockHandle handle = rig.lock().acquire(LONG);
    AtomicBoolean reportedLost = new AtomicBoolean();
    handle.onLost(() -> reportedLost.set(true));
    CompletableFuture<LockHandle> waiting = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);
    Trap trap = relay.dropNextReply(Relay.script(rig.name()));

    handle.close();

    try (LockHandle successor = resultOf(waiting)) {
      rig.here().close();
      assertThat(trap.isSprung()).isTrue();
      assertThat(reportedLost).isFalse();
      assertThat(rig.lock(rig.there()).tryAcquire(ZERO)).isEmpty();
      assertThat(successor.isValid()).isTrue();
    }
  }

  @Test
  void aRenewalThatArrivesAfterTheReleaseCreatesNoHold(Rig rig) throws Exception {
    rig.configure("lease=3s");
    Relay relay = warmRelay(rig);
    rig.allowOutageWarnings();
    LockHandle handle = rig.lock().acquire(LONG);
    Trap renewal = relay.holdNextRequest(Relay.script(rig.name()));
    renewal.awaitSprung();
    handle.close();
    eventually().until(() -> !rig.rival().isLocked());

    renewal.deliver();

    rig.assertFree();
  }

  @Test
  void aForcedUnlockWhoseReplyIsLostEndsTheHoldOfItsOwnManager(Rig rig) throws Exception {
    rig.configure("wakeups=poll");
    rig.allowWarnings("was lost: REMOVED");
    Relay relay = warmRelay(rig);
    rig.here().getLock("warm-up").acquire(LONG);
    rig.here().getLock("warm-up").forceUnlock();
    LockHandle handle = rig.lock().withLease(ofMinutes(5)).acquire(LONG);
    // The first script reads the holders, and the second removes them.
    AtomicInteger untilCut = new AtomicInteger(2);
    relay.cutAtNextReply(Relay.script(rig.name()).and(request -> untilCut.decrementAndGet() == 0));

    rig.lock().forceUnlock();

    rig.assertFree();
    assertThat(handle.isValid()).isFalse();
  }

  /** From the greeting on a new connection, through waiting, to the release. */
  @Across(
      kinds = {PLAIN, READ, MULTI},
      stores = STANDALONE)
  void aConnectionThatBreaksAtAnyStepChangesNothing(Rig rig) throws Exception {
    Trap trap;
    int step = 0;
    do {
      Relay relay = rig.relayHere();
      rig.allowWarnings("" + relay.port());
      AtomicInteger untilCut = new AtomicInteger(++step);
      trap = relay.cutAtNextReply(request -> untilCut.decrementAndGet() == 0);
      LockHandle holder = rig.rival().acquire(LONG);
      DistributedLock lock = rig.lock();
      Task<LockHandle> waiter = rig.call(() -> lock.acquire(LONG));
      rig.awaitWaiters(1);

      holder.close();

      LockHandle handle = waiter.get();
      rig.assertTaken();
      handle.close();
      rig.assertFree();
      rig.here().close();
    } while (trap.isSprung());
    assertThat(step).isGreaterThan(2);
  }

  /** A relay whose client is connected, and whose Redis knows the scripts. */
  private static Relay warmRelay(Rig rig) throws InterruptedException {
    Relay relay = rig.relayHere(TIMEOUT);
    rig.allowWarnings("" + relay.port());
    rig.here().getLock("warm-up").acquire(LONG).close();
    return relay;
  }

  private static boolean hasBar(Rig rig) {
    return Keys.call(rig.servers().get(0), redis -> redis.hkeys(rig.prefix() + rig.name())).stream()
        .anyMatch(field -> field.startsWith("b:"));
  }
}
