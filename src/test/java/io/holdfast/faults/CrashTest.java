package io.holdfast.faults;

import static io.holdfast.testing.Backend.POLLING;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A real process dies or stalls while it holds or waits. */
@LockTests
class CrashTest {
  private static final Duration LEASE = ofSeconds(2);

  @Across(
      kinds = {PLAIN, READ},
      stores = {STANDALONE, REDLOCK_3},
      sample = true)
  void aKilledHoldersLockPassesOnWithinTwoSecondsOfItsLease(Rig rig) throws Exception {
    OtherNode node = new OtherNode(rig, "lease=" + LEASE);
    long token = node.hold();
    CompletableFuture<LockHandle> waiting = rig.rival().acquireAsync(LONG);
    rig.awaitWaiters(1);

    node.jvm().kill();

    try (LockHandle handle = waiting.get(LEASE.toSeconds() + 2, SECONDS)) {
      assertThat(rig.token(handle)).isGreaterThan(token);
    }
  }

  @Across(
      kinds = {PLAIN, MULTI},
      stores = STANDALONE)
  void aFrozenHolderKnowsOfItsLossTheMomentItWakes(Rig rig) throws Exception {
    OtherNode node = new OtherNode(rig, "lease=" + LEASE);
    long token = node.hold();
    node.jvm().freeze();

    try (LockHandle successor = rig.rival().acquire(LONG)) {
      node.jvm().send("check");
      node.jvm().thaw();

      assertThat(node.jvm().readLine()).isEqualTo("false lost");
      assertThat(rig.token(successor)).isGreaterThan(token);
      assertThat(rig.lock().tryLock()).isFalse();
    }
  }

  @Across(
      kinds = FAIR,
      stores = {STANDALONE, POLLING})
  void killedWaitersDelayTheNextByFiveSecondsAtMost(Rig rig) throws Exception {
    waitBehind(ChildJvm::kill, rig);
  }

  /** Its subscriptions stay open, so Redis cannot tell that nobody listens. */
  @Across(kinds = FAIR, stores = STANDALONE)
  void frozenWaitersDelayTheNextByFiveSecondsAtMost(Rig rig) throws Exception {
    waitBehind(ChildJvm::freeze, rig);
  }

  private static void waitBehind(Consumer<ChildJvm> fault, Rig rig) throws Exception {
    LockHandle holder = rig.rival().acquire(LONG);
    OtherNode node = new OtherNode(rig);
    node.queue(5);
    rig.awaitWaiters(10);
    CompletableFuture<LockHandle> live = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(11);

    fault.accept(node.jvm());
    holder.close();

    live.get(5, SECONDS).close();
  }
}
