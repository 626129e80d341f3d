package io.holdfast.internal.engine.hold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockLostException;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.Rig;
import io.holdfast.internal.engine.hold.MultiHold.Part;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A thread takes member b again while its multi-lock, which has lost a, is giving b up. */
class LostMultiLockTest {
  private final Rig rig = new Rig(1);
  private final DefaultLockManager manager = rig.open();
  private final DistributedLock a = manager.getLock("a");
  private final DistributedLock b = manager.getLock("b");
  private final List<Boolean> reentered = new ArrayList<>();

  @Test
  void aMemberThatOnlyTheMultiLockHeldIsNotReentered() {
    DistributedLock both = manager.getMultiLock(a, b);
    both.lock();
    both.currentHold().onLost(() -> reentered.add(reenter(b) != null));

    a.forceUnlock();

    assertThat(reentered).containsExactly(false);
    rig.assertNothingIsLeft();
  }

  @Test
  void theThreadsOwnHoldIsReenteredJustAsTheMultiLockHasLeftIt() {
    List<Part> parts = List.of(lockAndJoin(a), lockAndJoin(b));
    multiLockOf(parts)
        .onLost(
            () -> {
              assertThat(parts.get(1).entry().leave(false, Io.BACKGROUND)).isDone();
              reentered.add(b.tryLock());
            });

    a.forceUnlock();

    assertThat(reentered).containsExactly(true);
    assertThat(b.getHoldCount()).isEqualTo(2);
  }

  @Test
  void theThreadsOwnHoldIsReenteredAfterALossJustAsTheLastMemberIsTaken() {
    List<Part> parts = List.of(lockAndJoin(a), lockAndJoin(b));
    a.forceUnlock();

    assertThat(multiLockOf(parts).isValid()).isFalse();

    assertThat(b.tryLock()).isTrue();
    assertThat(b.getHoldCount()).isEqualTo(2);
  }

  @Test
  void aShutdownOfAnotherManagerLeavesTheMemberHeldForOneLease() {
    loseAMultiLockToAShutdown();

    rig.clock.pass(29_900);
    assertThat(b.isLocked()).isTrue();
    rig.clock.pass(200);
    rig.assertNothingIsLeft();
  }

  @Test
  void aShutdownOfAnotherManagerLeavesAFixedMemberHeldToTheEndOfItsLease() {
    DefaultLockManager other = new Rig(1).open();
    manager.getMultiLock(other.getLock("a"), b).withLease(Duration.ofSeconds(100)).lock();

    other.close();

    rig.clock.pass(98_000);
    assertThat(b.isLocked()).isTrue();
    rig.clock.pass(2_100);
    assertThat(b.isLocked()).isFalse();
  }

  @Test
  void theMemberThatAShutdownLosesFirstIsHeldToTheEndOfItsFixedLease() {
    manager.getMultiLock(a, b).withLease(Duration.ofSeconds(100)).lock();
    SingleHold member = reenter(a);
    new HoldEntry(member).close();

    // A shutdown that is held up after this step, with its timers still running.
    member.acquisition.shutDown(false);

    rig.clock.pass(98_000);
    assertThat(a.isLocked()).isTrue();
  }

  @Test
  void aFixedLeaseDoesNotInheritTheRenewalOfAMemberLeftByAShutdown() {
    loseAMultiLockToAShutdown();
    DistributedLock fixed = b.withLease(Duration.ofSeconds(5));

    assertThat(fixed.tryLock()).isFalse();
    rig.clock.pass(30_100);
    assertThat(fixed.tryLock()).isTrue();

    rig.clock.pass(5_100);
    assertThat(b.isLocked()).isFalse();
  }

  @Test
  void aMemberLeftByAShutdownLastsForAsLongAsItIsReentered() {
    loseAMultiLockToAShutdown();

    rig.clock.pass(29_690);
    assertThat(b.tryLock()).isTrue();
    rig.clock.pass(60_000);
    assertThat(b.isHeldByCurrentThread()).isTrue();
    b.unlock();
    assertThat(b.isLocked()).isFalse();
  }

  @Test
  void aMemberLeftByAShutdownComesFreeAlthoughItsThreadKeepsUsingIt() {
    loseAMultiLockToAShutdown();

    for (int use = 0; use < 3; use++) {
      rig.clock.pass(15_000);
      assertThat(b.tryLock()).isTrue();
      rig.clock.pass(100);
      b.unlock();
    }

    rig.clock.pass(100);
    assertThat(b.isLocked()).isFalse();
  }

  @Test
  void aShutdownInANestedHoldLeavesTheMemberHeldUntilTheMultiLockIsUnlocked() {
    DefaultLockManager other = new Rig(1).open();
    DistributedLock both = manager.getMultiLock(other.getLock("a"), b);
    both.lock();
    b.lock();

    other.close();
    b.unlock();

    assertThat(b.isLocked()).isTrue();
    assertThatExceptionOfType(LockLostException.class).isThrownBy(both::unlock);
    assertThat(b.isLocked()).isFalse();
  }

  private void loseAMultiLockToAShutdown() {
    DefaultLockManager other = new Rig(1).open();
    manager.getMultiLock(other.getLock("a"), b).lock();
    other.close();
  }

  private static Part lockAndJoin(DistributedLock lock) {
    lock.lock();
    SingleHold hold = reenter(lock);
    return new Part(hold, new HoldEntry(hold));
  }

  private static SingleHold reenter(DistributedLock lock) {
    return (SingleHold) Rig.lockable(lock).reenter(EntryKind.CLOSEABLE);
  }

  private static MultiHold multiLockOf(List<Part> parts) {
    return MultiHold.of(parts.get(0).hold().services, new ThreadHolds(), null, parts);
  }
}
