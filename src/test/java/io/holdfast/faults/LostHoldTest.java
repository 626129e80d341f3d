package io.holdfast.faults;

import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Trap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** A holder learns of a loss before anyone else can have the lock. */
@LockTests
class LostHoldTest {
  @Across(sample = true)
  void workThatOutlastsItsLeaseHearsOfItAtUnlockAndSparesTheSuccessor(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock(200, MILLISECONDS);
    Hold first = lock.currentHold();

    try (LockHandle successor = rig.rival().acquire(LONG)) {
      assertThat(first.isValid()).isFalse();
      assertLost(lock::unlock, Reason.EXPIRED);
      assertThat(lock.tryLock()).isFalse();
      assertThat(successor.isValid()).isTrue();
    }
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = STANDALONE)
  void theLossIsSuppressedIfTheWorkThrew(Rig rig) {
    RuntimeException own = new IllegalStateException("the work's own failure");

    Throwable thrown =
        catchThrowable(
            () -> {
              try (LockHandle handle = rig.lock().withLease(ofMillis(200)).acquire(LONG)) {
                eventually().until(() -> !handle.isValid());
                throw own;
              }
            });

    assertThat(thrown).isSameAs(own);
    assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
  }

  @Across(
      kinds = {PLAIN, READ, MULTI},
      stores = STANDALONE)
  void anOwnerThatSkipsTheUnlockOfAnExpiredHoldCanLockAgain(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock(200, MILLISECONDS);
    rig.rival().acquire(LONG).close();
    assertThat(lock.isHeldByCurrentThread()).isFalse();

    lock.lock();

    rig.assertTaken();
    lock.unlock();
    rig.assertFree();
  }

  @Across(stores = STANDALONE)
  void aHolderThatIsCutOffIsInvalidBeforeItsSuccessorBegins(Rig rig) throws Exception {
    Relay relay = rig.relayHere("lease=" + SHORT_LEASE, "timeout=500ms");
    rig.allowOutageWarnings();
    LockHandle first = rig.lock().acquire(LONG);
    CompletableFuture<Void> told = new CompletableFuture<>();
    first.onLost(() -> told.complete(null));

    relay.blackHole();

    try (LockHandle successor = rig.rival().acquire(LONG)) {
      assertThat(first.isValid()).isFalse();
      assertThat(rig.token(successor)).isGreaterThan(rig.token(first));
      resultOf(told);
      relay.heal();
      rig.here().getLock("reconnected").acquire(LONG).close();
      assertThat(first.isValid()).isFalse();
      assertLost(first::close, Reason.UNREACHABLE);
      assertThat(rig.lock(rig.there()).tryAcquire(ZERO)).isEmpty();
    }
  }

  /** Redis goes on renewing, so the holder's deadline is far ahead of the one that it knows. */
  @Test
  void aHolderThatHearsNoRepliesGivesUpAndStopsRenewing(Rig rig) throws Exception {
    Relay relay = rig.relayHere("lease=" + SHORT_LEASE, "timeout=300ms");
    rig.allowOutageWarnings();
    LockHandle first = rig.lock().acquire(LONG);

    relay.discardReplies();

    rig.rival().acquire(LONG).close();
    assertLost(first::ensureValid, Reason.UNREACHABLE);
    relay.heal();
  }

  @Test
  void aGrantThatArrivesAfterItsLeaseIsNotGivenToTheCaller(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    rig.lock().acquire(LONG).close();
    Trap grant = relay.holdNextReply(Relay.script(rig.name()));
    CompletableFuture<LockHandle> acquiring = rig.lock().withLease(ofSeconds(1)).acquireAsync(LONG);
    grant.awaitSprung();
    LockHandle other = rig.rival().acquire(LONG);

    grant.deliver();

    rig.awaitWaiters(1);
    assertThat(acquiring.cancel(false)).isTrue();
    other.close();
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = STANDALONE)
  void afterAnEmptyRestartTheOldHoldIsLostAndANewOneIsRenewed(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.useShortLease();
    rig.allowWarnings("was lost", "" + server.port());
    LockHandle first = rig.lock().acquire(LONG);

    server.restart();

    try (LockHandle second = rig.lock().acquire(LONG)) {
      assertThatThrownBy(first::close).isInstanceOf(LockLostException.class);
      assertThat(rig.token(second)).isGreaterThan(rig.token(first));
      throughout(SHORT_LEASE.multipliedBy(5), second::ensureValid);
      rig.assertTaken();
    }
  }

  /** Local turns use up tokens much faster than grants do. */
  @Test
  void tokensRiseAcrossALossOfDataRightAfterABurst(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock lock = rig.lock();
    AtomicLong highest = new AtomicLong();
    rig.inParallel(
        4,
        worker -> {
          for (int round = 0; round < 2_000; round++) {
            highest.set(lock.lockAndGetToken());
            lock.unlock();
          }
        });

    server.call(Jedis::flushAll);

    try (LockHandle next = rig.rival().acquire(LONG)) {
      assertThat(next.token()).isGreaterThan(highest.get());
    }
  }
}
