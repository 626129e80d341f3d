package io.holdfast.contract;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Several locks taken as one. */
@LockTests
class MultiLockTest {
  @Across(kinds = MULTI)
  void needsEveryMemberAndKeepsNoneIfOneIsBusy(Rig rig) throws Exception {
    DistributedLock multi = rig.here().getMultiLock("a", "b", "c");
    for (String busy : List.of("a", "b", "c")) {
      LockHandle holder = rig.there().getLock(busy).acquire(LONG);
      assertThat(multi.tryLock(20, MILLISECONDS)).isFalse();
      assertThat(multi.tryAcquire(ZERO)).isEmpty();
      holder.close();
      assertThat(multi.isLocked()).isFalse();
    }

    multi.lock();
    assertThat(List.of("a", "b", "c")).noneMatch(name -> rig.there().getLock(name).tryLock());
    multi.unlock();
  }

  @Across(kinds = MULTI)
  void hasATokenForEachMemberAndNoneOfItsOwn(Rig rig) throws Exception {
    LockHandle before = rig.there().getLock("b").acquire(LONG);
    before.close();

    try (LockHandle handle = rig.here().getMultiLock(List.of("b", "a", "b")).acquire(LONG)) {
      assertThat(handle.names()).containsExactlyInAnyOrder("a", "b");
      assertThat(handle.token("a")).isPositive();
      assertThat(handle.token("b")).isGreaterThan(before.token());
      assertThatIllegalArgumentException().isThrownBy(() -> handle.token("c"));
      assertThatIllegalStateException().isThrownBy(handle::token);
    }
    DistributedLock ofOne = rig.here().getMultiLock("a");
    assertThatIllegalStateException().isThrownBy(ofOne::lockAndGetToken);
    try (LockHandle handle = ofOne.acquire(ZERO)) {
      assertThatIllegalStateException().isThrownBy(handle::token);
    }
  }

  @Across(
      kinds = MULTI,
      stores = {MEMORY, STANDALONE, CLUSTER})
  void hasOneToAThousandMembers(Rig rig) throws Exception {
    LockManager locks = rig.here();
    List<String> names = IntStream.rangeClosed(0, 1_000).mapToObj(n -> "item:" + n).toList();
    assertThatIllegalArgumentException().isThrownBy(() -> locks.getMultiLock(List.of()));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.getMultiLock(names));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.getMultiLock("a", " "));

    List<String> withDuplicate = new ArrayList<>(names);
    withDuplicate.set(0, "item:1");
    try (LockHandle handle = locks.getMultiLock(withDuplicate).acquire(LONG)) {
      assertThat(handle.names()).hasSize(1_000);
      assertThat(rig.there().getLock("item:1000").tryLock()).isFalse();
    }
  }

  @Across(kinds = MULTI)
  void membersKeepTheirKindAndWriteSubsumesRead(Rig rig) throws Exception {
    LockManager locks = rig.here();
    DistributedLock multi =
        locks.getMultiLock(READ.of(locks, "a"), READ.of(locks, "b"), WRITE.of(locks, "b"));

    try (LockHandle handle = multi.acquire(ZERO)) {
      assertThat(handle.names()).containsExactlyInAnyOrder("a", "b");
      READ.of(rig.there(), "a").acquire(ZERO).close();
      assertThat(WRITE.of(rig.there(), "a").tryLock()).isFalse();
      assertThat(READ.of(rig.there(), "b").tryLock()).isFalse();
    }
  }

  @Across(kinds = MULTI)
  @Tag("scan")
  void theSameNameInAnotherStoreIsAnotherMember(Rig rig) throws Exception {
    LockManager elsewhere = rig.closeLater(LockManager.create("memory:"));
    DistributedLock multi =
        rig.here()
            .getMultiLock(rig.here().getLock("a"), elsewhere.getLock("a"), elsewhere.getLock("b"));

    LockHandle handle = multi.acquire(ZERO);
    assertThat(rig.there().getLock("a").isLocked()).isTrue();
    assertThat(elsewhere.list("", 10)).hasSize(2);
    handle.close();

    assertThat(elsewhere.list("", 10)).isEmpty();
    elsewhere.close();
  }

  @Across(kinds = MULTI)
  @Tag("scan")
  void aMemberThatTheThreadHoldsIsReenteredAndKept(Rig rig) {
    DistributedLock member = rig.here().getLock("b");
    DistributedLock multi = rig.here().getMultiLock("a", "b");
    long token = member.lockAndGetToken();

    assertThat(multi.tryLock()).isTrue();
    assertThat(multi.currentHold().token("b")).isEqualTo(token);
    assertThat(rig.here().getLock("a").tryLock()).isTrue();
    rig.here().getLock("a").unlock();
    rig.here().getMultiLock("b", "a").unlock();

    assertThat(rig.there().list("", 10)).extracting(LockInfo::name).containsExactly("b");
    member.unlock();
  }

  @Across(kinds = MULTI)
  void losingOneMemberLosesTheHoldAndFreesTheRest(Rig rig) throws Exception {
    rig.useShortLease();
    rig.allowWarnings("was lost: REMOVED");
    LockHandle handle = rig.lock().acquire(LONG);
    CompletableFuture<Void> told = new CompletableFuture<>();
    handle.onLost(() -> told.complete(null));

    assertThat(rig.there().getLock(rig.name()).forceUnlock()).isTrue();

    resultOf(told);
    assertThat(handle.isValid()).isFalse();
    rig.rival().acquire(LONG).close();
    assertLost(handle::close, Reason.REMOVED);
  }
}
