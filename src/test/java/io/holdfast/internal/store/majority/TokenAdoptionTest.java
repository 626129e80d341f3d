package io.holdfast.internal.store.majority;

import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static io.holdfast.internal.store.Requests.done;
import static io.holdfast.internal.store.Requests.failure;
import static io.holdfast.internal.store.Requests.release;
import static io.holdfast.internal.store.Requests.renew;
import static io.holdfast.internal.store.Requests.token;
import static io.holdfast.internal.store.Requests.tryLock;
import static io.holdfast.internal.store.memory.SimulatedServer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The second step of an acquire, in which a majority adopts one token. */
class TokenAdoptionTest extends ThreeServers {
  @Test
  void tokensRiseAcrossMajoritiesWhoseClocksDiffer() {
    List<Long> tokens = new ArrayList<>();
    for (SimulatedServer away : List.of(third, first, second, first, third, first)) {
      away.fail(Kind.NOT_RUN);
      String id = "a:" + tokens.size();
      tokens.add(token(tryLock(a, id)));
      assertThat(done(release(a, id))).isTrue();
      away.resume();
    }
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void tokensRiseAfterTheServerWithTheFastestClockLosesItsData() {
    long before = token(tryLock(b, "b:1"));
    done(release(b, "b:1"));
    first.restartEmpty();
    assertThat(token(tryLock(a, "a:1"))).isGreaterThan(before);
  }

  @Test
  void aGrantCountsOnlyOnceAMajorityHasAdoptedItsToken() {
    second.holdBack("adoptToken");
    third.holdBack("adoptToken");
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    clock.pass(2 * GRACE_MILLIS);
    assertThat(acquire).isNotDone();
    third.thaw();
    assertThat(token(acquire)).isPositive();
  }

  @Test
  void aSecondTryNeverAgreesOnALowerTokenThanTheFirstIsStillSending() {
    second.holdBack("adoptToken");
    third.fail(Kind.NOT_RUN);
    CompletableFuture<Answer> firstTry = tryLock(a, "a:1");
    clock.pass(TIMEOUT.toMillis());
    assertThat(failure(firstTry).mayHaveRun()).isTrue();
    servers.forEach(SimulatedServer::resume);
    first.fail(Kind.NOT_RUN);

    long token = token(tryLock(a, "a:1"));
    second.thaw();

    assertThat(done(renew(a, "a:1", token))).isTrue();
  }

  @Test
  void aLateRequestOfTheFirstTryDoesNotReplaceTheTokenOfTheSecond() {
    first.holdBack("acquire", "adoptToken");
    second.holdBack("adoptToken");
    CompletableFuture<Answer> firstTry = tryLock(a, "a:1");
    first.held("acquire").finish();
    clock.pass(TIMEOUT.toMillis());
    assertThat(failure(firstTry).mayHaveRun()).isTrue();
    servers.forEach(SimulatedServer::resume);
    second.fail(Kind.NOT_RUN);

    long token = token(tryLock(a, "a:1"));
    first.thaw();

    assertThat(done(renew(a, "a:1", token))).isTrue();
  }

  @Test
  void aSecondTryDoesNotTakeOverTheTokenOfAFirstThatAnotherHoldHasOvertaken() {
    Term oneSecond = new Term(1_000, false, 0);
    Request brief =
        new Request(NAME, "a:1", Request.EXCLUSIVE, oneSecond, OWNER, false, null, false, 0);
    second.holdBack("acquire");
    third.holdBack("acquire");
    CompletableFuture<Answer> firstTry = a.acquire(brief, Io.CALLER);
    clock.pass(1_100);
    second.resume();
    third.fail(Kind.NOT_RUN);
    long between = token(tryLock(b, "b:1"));
    done(release(b, "b:1"));
    third.thaw();
    second.thaw();
    assertThat(firstTry).as("the first try, which outlasted its lease").isDone();
    first.fail(Kind.NOT_RUN);

    assertThat(token(a.acquire(brief, Io.CALLER))).isGreaterThan(between);
  }

  @Test
  void bothStepsOfAnAcquireShareOneTimeout() {
    servers.forEach(SimulatedServer::freeze);
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    clock.pass(TIMEOUT.toMillis() - 100);
    servers.forEach(server -> server.held("acquire").finish());
    clock.pass(100);
    assertThat(failure(acquire).mayHaveRun()).isTrue();
  }

  @Test
  void aGrantThatIsLostBeforeItsAdoptionIsNotGiven() {
    servers.forEach(server -> server.holdBack("adoptToken"));
    CompletableFuture<Answer> acquire = tryLock(a, "a:1");
    first.restartEmpty();
    second.restartEmpty();
    servers.forEach(SimulatedServer::thaw);
    assertThat(done(acquire)).isInstanceOf(Answer.Split.class);
    done(release(a, "a:1"));
    assertThat(servers).allMatch(SimulatedServer::isEmpty);
  }

  @Test
  void aTryThatHasTimedOutDoesNotUndoTheHoldOfTheNext() {
    token(tryLock(third.direct(), "direct:1"));
    second.holdBack("acquire", "adoptToken");
    third.holdBack("acquire");
    CompletableFuture<Answer> firstTry = tryLock(a, "a:1");
    clock.pass(TIMEOUT.toMillis() - 50);
    second.held("acquire").finish();
    third.thaw();
    clock.pass(50);
    assertThat(failure(firstTry).mayHaveRun()).isTrue();
    done(release(third.direct(), "direct:1"));
    second.resume();
    long token = token(tryLock(a, "a:1"));

    second.thaw();

    assertThat(done(renew(a, "a:1", token))).isTrue();
    assertThat(done(b.evict(NAME, List.of("a:1")))).isTrue();
    assertThat(inbox.take()).contains("evicted a:1");
  }
}
