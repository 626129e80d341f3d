package io.holdfast.faults;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Extensions and reservations whose requests or replies are late or lost. */
@LockTests
class LateLeaseRequestTest {
  private static final Duration LEASE = ofMinutes(1);

  @Test
  void aLateFirstAcquireDoesNotTakeBackAnExtension(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap late = relay.holdNextRequest(Relay.script(rig.name()));
    try (LockHandle hold = rig.lock().withLease(LEASE).acquire(LONG)) {
      hold.extend(ofHours(1));

      late.deliver();

      assertThat(leftInRedis(rig)).isGreaterThan(ofMinutes(59));
    }
  }

  @Test
  void norDoesALateShorterExtension(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    try (LockHandle hold = rig.lock().withLease(LEASE).acquire(LONG)) {
      Trap late = relay.holdNextRequest(Relay.script(rig.name()));
      assertThatThrownBy(() -> hold.extend(ofMinutes(2)))
          .isInstanceOf(LockUnavailableException.class);
      hold.extend(ofHours(1));

      late.deliver();

      assertThat(leftInRedis(rig)).isGreaterThan(ofMinutes(59));
    }
  }

  @Test
  void aLateAcquireDoesNotShortenAMultiLocksRenewedLease(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap late = relay.holdNextRequest(Relay.script(rig.name()));
    DistributedLock lock =
        rig.here()
            .getMultiLock(rig.name())
            .withRenewedLease(ofHours(1))
            .withHoldAtLeast(ofMillis(1));
    try (LockHandle hold = lock.acquire(LONG)) {
      late.deliver();

      assertThat(leftInRedis(rig)).isGreaterThan(hold.remaining());
    }
  }

  @Test
  void afterALostConfirmationTheOldDeadlineStandsAndTheLockComesFreeThen(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    LockHandle hold = rig.lock().withLease(ofSeconds(3)).acquire(LONG);
    relay.dropNextReply(Relay.script(rig.name()));

    assertThatThrownBy(() -> hold.extend(ofHours(1))).isInstanceOf(LockUnavailableException.class);

    assertThat(hold.remaining()).isLessThan(ofSeconds(3));
    assertThat(leftInRedis(rig)).isGreaterThan(ofMinutes(59));
    rig.rival().acquire(LONG).close();
    assertThat(hold.isValid()).isFalse();
  }

  @Test
  void anUnconfirmedReplicaFailsBothKindsOfExtension(Rig rig) throws Exception {
    RedisServer replica = rig.closeLater(rig.ownServer().startReplica());
    LockManager manager = rig.newManager("replica-acks=1", "timeout=3s");
    DistributedLock document = manager.getLock("document");
    String key = document.tryReserve("ann", LEASE).orElseThrow().key();
    try (LockHandle hold = rig.lock(manager).withLease(LEASE).acquire(LONG)) {
      replica.kill();

      assertThatThrownBy(() -> hold.extend(ofHours(1)))
          .isInstanceOf(LockUnavailableException.class);
      assertThatThrownBy(() -> document.extendReservation(key, ofHours(1)))
          .isInstanceOf(LockUnavailableException.class);
      assertThat(hold.remaining()).isLessThan(LEASE);
      assertThat(document.cancelReservation(key)).isTrue();
    }
  }

  @Test
  void aReservationWhoseReplyIsLostIsUndone(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    relay.dropNextReply(Relay.script(rig.name()));

    assertThatThrownBy(() -> rig.lock().tryReserve("ann", ofHours(1)))
        .isInstanceOf(LockUnavailableException.class);

    rig.rival().acquire(LONG).close();
  }

  @Test
  void aReservationThatArrivesAfterItsUndoTakesNothing(Rig rig) throws Exception {
    Relay relay = warmRelay(rig);
    Trap late = relay.holdNextRequest(Relay.script(rig.name()));
    assertThatThrownBy(() -> rig.lock().tryReserve("ann", ofHours(1)))
        .isInstanceOf(LockUnavailableException.class);
    eventually()
        .until(
            () ->
                Keys.call(rig.servers().get(0), redis -> redis.exists(rig.prefix() + rig.name())));

    late.deliver();

    rig.assertFree();
  }

  @Test
  void aBrokenConnectionCostsEachCallOnlyASecondTry(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=20s");
    warm(rig);
    DistributedLock lock = rig.lock();

    Trap cut = relay.cutAtNextReply(Relay.script(rig.name()));
    String key = lock.tryReserve("ann", LEASE).orElseThrow().key();
    assertThat(cut.isSprung()).isTrue();

    cut = relay.cutAtNextReply(Relay.script(rig.name()));
    assertThat(lock.extendReservation(key, ofHours(1))).isPresent();
    assertThat(cut.isSprung()).isTrue();
    assertThat(lock.cancelReservation(key)).isTrue();

    try (LockHandle hold = lock.withLease(LEASE).acquire(ZERO)) {
      cut = relay.cutAtNextReply(Relay.script(rig.name()));
      hold.extend(ofHours(1));
      assertThat(cut.isSprung()).isTrue();
      assertThat(hold.remaining()).isGreaterThan(ofMinutes(59));
    }
  }

  @Test
  void aShortRenewedLeaseGivesUpOnASilentConnectionInTime(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=20s", "lease=2m");
    rig.allowWarnings("" + relay.port());
    try (LockHandle hold = rig.lock().withRenewedLease(ofSeconds(3)).acquire(LONG)) {
      Trap dropped = relay.dropNextReply(Relay.script(rig.name()));

      throughout(ofSeconds(4), hold::ensureValid);

      assertThat(dropped.isSprung()).isTrue();
    }
  }

  @Test
  void butItWaitsForALoginThatIsSlowerThanAReplyMayBe(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("app", "on", ">secret", "~*", "&*", "+@all"));
    Relay relay =
        rig.closeLater(Relay.to(server.port(), client -> LockSupport.parkNanos(700_000_000)));
    LockManager manager =
        rig.newManager("url=" + relay.url(), "username=app", "password=secret", "timeout=5s");

    rig.lock(manager).acquire(LONG).close();

    try (LockHandle hold = rig.lock(manager).withRenewedLease(ofSeconds(3)).acquire(LONG)) {
      throughout(ofSeconds(4), hold::ensureValid);
    }
  }

  @Test
  void anExtensionThatHangsHoldsUpNoRenewal(Rig rig) throws Exception {
    Relay relay = rig.relayHere("timeout=20s", "lease=2s");
    DistributedLock lock = rig.lock();
    String key = lock.tryReserve("ann", LEASE).orElseThrow().key();
    try (LockHandle renewed = rig.here().getLock("renewed").acquire(LONG)) {
      Trap slow = relay.holdNextReply(Relay.script(rig.name()));
      Task<Boolean> extending = rig.call(() -> lock.extendReservation(key, LEASE).isPresent());
      slow.awaitSprung();
      throughout(ofMillis(2_500), renewed::ensureValid);
      assertThat(extending.isDone()).isFalse();
      slow.deliver();

      assertThat(extending.get()).isTrue();
    }
    lock.cancelReservation(key);
  }

  private static Duration leftInRedis(Rig rig) {
    return rig.rival().info().holders().get(0).remaining();
  }

  private static Relay warmRelay(Rig rig) throws InterruptedException {
    Relay relay = rig.relayHere("timeout=1s");
    rig.allowWarnings("" + relay.port());
    warm(rig);
    return relay;
  }

  /** Opens the connections, and has Redis load the scripts. */
  private static void warm(Rig rig) throws InterruptedException {
    try (LockHandle hold = rig.here().getLock("warm-up").withLease(LEASE).acquire(LONG)) {
      hold.extend(LEASE);
    }
  }
}
