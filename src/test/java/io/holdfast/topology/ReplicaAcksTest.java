package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@LockTests
class ReplicaAcksTest {
  private static final String TOO_FEW = "0 replicas of";

  @Test
  void aGrantIsOnTheReplicaBeforeItCountsAndIsRenewedThere(Rig rig) throws Exception {
    RedisServer replica = rig.closeLater(rig.ownServer().startReplica());
    rig.configure("replica-acks=1", "lease=3s");
    rig.allowWarnings("could not be renewed");
    String key = rig.prefix() + rig.name();

    try (LockHandle hold = rig.lock().acquire(LONG)) {
      throughout(
          ofSeconds(4),
          () -> {
            assertThat(replica.<Boolean>call(redis -> redis.exists(key))).isTrue();
            assertThat(hold.isValid()).isTrue();
          });
    }
  }

  @Test
  void withNoReplicaAnAcquireFailsAndIsUndone(Rig rig) {
    rig.ownServer();
    DistributedLock lock = rig.lock(rig.newManager("replica-acks=1", "timeout=3s"));

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(lock::tryLock)
        .withMessageContainingAll(TOO_FEW, "holdfast.replica-acks is 1");

    eventually().until(() -> !rig.rival().isLocked());
  }

  @Test
  void withReplicationCutAReleaseDoesNotWaitBehindAnAcquire(Rig rig) throws Exception {
    RedisServer primary = rig.ownServer();
    RedisServer replica = rig.closeLater(primary.startReplica());
    LockManager manager = rig.newManager("replica-acks=1", "timeout=2m");
    LockHandle held = rig.lock(manager).acquire(LONG);
    replica.freeze();
    CompletableFuture<LockHandle> other = manager.getLock(rig.name() + 2).acquireAsync(LONG);
    eventually().until(() -> primary.info("blocked_clients").equals("1"));

    held.close();

    rig.assertFree();
    assertThat(other).isNotDone();
    replica.thaw();
    resultOf(other).close();
  }

  @Test
  void aRenewalThatNoReplicaConfirmsDoesNotCount(Rig rig) throws Exception {
    RedisServer replica = rig.closeLater(rig.ownServer().startReplica());
    rig.allowOutageWarnings();
    LockHandle hold = rig.lock(rig.newManager("replica-acks=1", "lease=2s")).acquire(LONG);

    replica.freeze();

    eventually().until(() -> !hold.isValid());
    assertLost(hold::close, Reason.UNREACHABLE);
  }

  @Test
  void aHandOffCountsOnlyOnceAReplicaHasIt(Rig rig) throws Exception {
    RedisServer primary = rig.ownServer();
    RedisServer replica = rig.closeLater(primary.startReplica());
    LockHandle first = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> second =
        rig.lock(rig.newManager("replica-acks=1")).acquireAsync(LONG);
    rig.awaitWaiters(1);
    awaitSubscribers(rig, primary, 2);
    replica.freeze();

    first.close();

    throughout(ofSeconds(1), () -> assertThat(second).isNotDone());
    replica.thaw();
    resultOf(second).close();
  }

  @Test
  void aBusyLockIsBusyWhateverTheReplicasDo(Rig rig) throws Exception {
    rig.ownServer();
    LockHandle held = rig.rival().acquire(LONG);

    assertThat(rig.lock(rig.newManager("replica-acks=1")).tryLock()).isFalse();

    held.close();
  }

  @Test
  void withoutTheRightToWaitTheAcquireSaysSoAndIsUndone(Rig rig) {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("default", "-wait"));

    assertRefused(rig.lock(rig.newManager("replica-acks=1")))
        .withMessageContainingAll("holdfast.replica-acks needs WAIT", "NOPERM");

    eventually().until(() -> !rig.rival().isLocked());
  }
}
