package io.holdfast.internal.store.majority;

import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.done;
import static io.holdfast.internal.store.Requests.failure;
import static io.holdfast.internal.store.Requests.holders;
import static io.holdfast.internal.store.Requests.join;
import static io.holdfast.internal.store.Requests.release;
import static io.holdfast.internal.store.Requests.renew;
import static io.holdfast.internal.store.Requests.request;
import static io.holdfast.internal.store.Requests.ticket;
import static io.holdfast.internal.store.Requests.token;
import static io.holdfast.internal.store.Requests.tryLock;
import static io.holdfast.internal.store.memory.SimulatedServer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MajorityStoreTest extends ThreeServers {
  @Test
  void aFrozenMinorityDelaysNoGrantRenewalOrRelease() {
    first.freeze();
    long token = token(tryLock(a, "a:1"));
    assertThat(done(renew(a, "a:1", token))).isTrue();
    assertThat(done(release(a, "a:1"))).isTrue();
    assertThat(a.ping()).isCompleted();
  }

  @Test
  void aFrozenMinorityCostsRefusalsOneGraceInAll() {
    token(tryLock(b, "b:1"));
    first.freeze();
    CompletableFuture<Answer> refused = tryLock(a, "a:1");
    clock.pass(GRACE_MILLIS);
    assertThat(((Answer.Busy) done(refused)).holder().id()).isEqualTo("b:1");
    clock.pass(2 * TIMEOUT.toMillis());
    assertThat(done(tryLock(a, "a:2"))).isInstanceOf(Answer.Busy.class);
    assertThat(holders(a)).containsExactly("b:1");
  }

  @Test
  void aSlowServerMayStillDecideTheVote() {
    token(tryLock(second.direct(), "direct:1"));
    third.freeze();
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    clock.pass(GRACE_MILLIS / 2);
    third.thaw();
    assertThat(token(acquire)).isPositive();
  }

  @Test
  void aServerThatGrantsLateJoinsTheHold() {
    first.freeze();
    long token = token(tryLock(a, "a:1"));
    first.thaw();
    second.fail(Kind.NOT_RUN);
    assertThat(done(renew(a, "a:1", token))).isTrue();
  }

  @Test
  void aServerThatHandsOverLateJoinsTheHoldForAWholeLease() {
    token(tryLock(third.direct(), "direct:1"));
    long token = token(join(a, "a:1"));
    done(release(third.direct(), "direct:1"));
    clock.pass(2 * Store.SESSION_MILLIS);
    second.fail(Kind.NOT_RUN);
    assertThat(done(renew(a, "a:1", token))).isTrue();
    assertThat(inbox.take()).isEmpty();
  }

  @Test
  void aMinorityGrantIsSplitForAWaiterAndUndoneForAnyoneElse() {
    token(tryLock(first.direct(), "direct:1"));
    token(tryLock(second.direct(), "direct:2"));
    assertThat(done(tryLock(a, "a:1"))).isInstanceOf(Answer.Busy.class);
    assertThat(third.isEmpty()).isTrue();
    assertThat(done(join(a, "a:2"))).isInstanceOf(Answer.Split.class);
    assertThat(holders(third.direct())).containsExactly("a:2");
  }

  @Test
  void aGrantThatComesAfterTheRefusalIsUndone() {
    token(tryLock(first.direct(), "direct:1"));
    token(tryLock(second.direct(), "direct:1"));
    third.holdBack("acquire");
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    clock.pass(GRACE_MILLIS);
    assertThat(done(acquire)).isInstanceOf(Answer.Busy.class);
    third.thaw();
    assertThat(third.isEmpty()).isTrue();
  }

  @Test
  void aWaiterHasNoOnePlaceAndIsOnlyHintedAtItsTurn() {
    token(tryLock(b, "b:1"));
    assertThat(ticket(join(a, "a:1"))).isEqualTo(Answer.Queued.UNORDERED);
    done(release(b, "b:1"));
    assertThat(inbox.take()).containsOnly("hint a:1");
    assertThat(token(join(a, "a:1"))).isPositive();
  }

  @Test
  void withoutAMajorityTheUndoLeavesNothingOnTheServerThatAnswered() {
    first.freeze();
    second.freeze();
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    clock.pass(TIMEOUT.toMillis());
    assertThat(failure(acquire)).hasMessageContaining("1 of 3").hasMessageContaining("timed out");
    assertThat(failure(acquire).kind()).isEqualTo(Kind.UNKNOWN);
    for (int retry = 0; retry < 2; retry++) {
      CompletableFuture<Boolean> undo = a.release(new Release(NAME, "a:1", true, 5_000), Io.CALLER);
      assertThat(third.isEmpty()).isTrue();
      clock.pass(TIMEOUT.toMillis());
      assertThat(failure(undo).worthRetrying()).isTrue();
    }
  }

  @Test
  void aFailureSaysWhetherAnythingRanAndWhetherToRetry() {
    servers.forEach(server -> server.fail(Kind.NOT_RUN));
    assertThat(failure(tryLock(a, "a:1")).kind()).isEqualTo(Kind.NOT_RUN);
    first.fail(Kind.REFUSED);
    assertThat(failure(tryLock(a, "a:2")).kind()).isEqualTo(Kind.NOT_RUN);
    second.fail(Kind.REFUSED);
    assertThat(failure(tryLock(a, "a:3")).kind()).isEqualTo(Kind.REFUSED);
    third.resume();
    assertThat(failure(tryLock(a, "a:4")).kind()).isEqualTo(Kind.REFUSED_MIDWAY);
  }

  @Test
  void anAcquireThatIsOvertakenByItsReleaseIsReleasedAgain() {
    third.holdBack("acquire");
    token(tryLock(a, "a:1"));
    done(release(a, "a:1"));
    third.thaw();
    assertThat(servers).allMatch(SimulatedServer::isEmpty);
  }

  @Test
  void anAcquireThatWentUnansweredCannotLandAfterTheRelease() {
    third.holdBack("acquire");
    token(tryLock(a, "a:1"));
    done(release(a, "a:1"));
    third.held("acquire").timeOut().arrive();
    assertThat(holders(third.direct())).isEmpty();
  }

  @Test
  void aReleaseThatAServerMissedReachesItOnceItIsBack() {
    token(tryLock(a, "a:1"));
    third.fail(Kind.NOT_RUN);
    done(release(a, "a:1"));
    clock.pass(3_000);
    third.resume();
    assertThat(holders(third.direct())).containsExactly("a:1");
    clock.pass(1_000);
    assertThat(third.isEmpty()).isTrue();
  }

  @Test
  void aMissedReleaseThatKeepsFailingHoldsUpNoOther() {
    token(a.acquire(request("other", "a:1", 1, false), Io.CALLER));
    token(tryLock(a, "a:2"));
    third.fail(Kind.NOT_RUN);
    done(a.release(new Release("other", "a:1", false, 0), Io.CALLER));
    done(release(a, "a:2"));
    clock.pass(1_000);
    third.resume();
    third.holdBack("release");
    clock.pass(1_000);
    third.held("release").finish();
    assertThat(holders(third.direct())).isEmpty();
  }

  @Test
  void aReleaseThatRanNowhereMayStillRunBecauseItIsSentAgain() {
    token(tryLock(a, "a:1"));
    servers.forEach(server -> server.fail(Kind.NOT_RUN));
    assertThat(failure(release(a, "a:1")).mayHaveRun()).isTrue();
  }

  @Test
  void onlyDefiniteNoesReportALoss() {
    long token = token(tryLock(a, "a:1"));
    first.restartEmpty();
    assertThat(done(renew(a, "a:1", token))).isTrue();
    second.fail(Kind.UNKNOWN);
    assertThat(failure(renew(a, "a:1", token)).worthRetrying()).isTrue();
    assertThat(done(release(a, "a:1"))).isTrue();

    second.restartEmpty();
    second.resume();
    token = token(tryLock(a, "a:2"));
    first.restartEmpty();
    second.restartEmpty();
    assertThat(done(renew(a, "a:2", token))).isFalse();
    assertThat(done(release(a, "a:2"))).isFalse();
  }

  @Test
  void aRenewalThatHangsOnOneServerWaitsForItBeyondTheGrace() {
    long token = token(tryLock(a, "a:1"));
    first.restartEmpty();
    second.freeze();
    CompletableFuture<Boolean> renewal = renew(a, "a:1", token);
    clock.pass(5 * GRACE_MILLIS);
    second.thaw();
    assertThat(done(renewal)).isTrue();
  }

  @Test
  void anEvictionIsALossOnlyOnceNoMajorityIsLeft() {
    token(tryLock(a, "a:1"));
    done(first.direct().evict(NAME, List.of("a:1")));
    assertThat(inbox.take()).isEmpty();
    third.fail(Kind.NOT_RUN);
    assertThat(done(b.evict(NAME, List.of("a:1")))).isTrue();
    assertThat(inbox.take()).containsExactly("evicted a:1");
  }

  @Test
  void operatorsSeeTheHoldsThatAMajorityCouldHave() {
    token(tryLock(third.direct(), "direct:1"));
    token(third.direct().acquire(request("stale", "direct:2", 1, false), Io.CALLER));
    token(tryLock(a, "a:1"));
    ticket(join(b, "b:1"));
    assertThat(holders(b)).containsExactly("a:1");
    assertThat(done(b.inspect(NAME)).waiters()).isEqualTo(1);
    first.fail(Kind.NOT_RUN);
    assertThat(holders(b)).contains("a:1");
    first.resume();
    first.holdBack("list");
    assertThat(done(b.list("st", 10))).extracting(Snapshot::name).containsExactly(NAME);
  }

  @Test
  void listStopsAtItsLimit() {
    for (int i = 0; i < 1_500; i++) {
      token(a.acquire(request("n" + i, "a:" + i, 1, false), Io.CALLER));
    }
    assertThat(done(b.list("n", 1_200))).hasSize(1_200);
    assertThat(done(b.list("n", 2_000))).hasSize(1_500);
  }

  @Test
  void whatIsKeptForAFrozenServerIsBounded() {
    third.freeze();
    for (int i = 0; i < 3 * Member.MAX_MISSED; i++) {
      token(tryLock(a, "a:" + i));
      done(release(a, "a:" + i));
    }
    assertThat(a.leases()).isZero();
    clock.pass(2 * TIMEOUT.toMillis());
    third.dropHeld();
    clock.pass(2 * TIMEOUT.toMillis());
    third.held("release").timeOut();
    clock.pass(1_000);
    third.held("release").finish();
    assertThat(third.heldCount()).isBetween(Member.MAX_MISSED - 1, Member.MAX_MISSED + 1);
  }

  @Test
  void holdsThatExpireUnreleasedAreForgotten() {
    for (int i = 0; i < 3_000; i++) {
      token(a.acquire(request("n" + i, "a:" + i, 1, false), Io.CALLER));
      clock.skipMicros(1_000_000);
    }
    assertThat(a.leases()).isLessThan(300);
  }
}
