package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.FAIR;
import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.READ;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static io.holdfast.internal.engine.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Requests;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.memory.SimulatedServer;
import io.holdfast.internal.store.memory.SimulatedServer.Call;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races between a waiter, its requests and the store's messages, each stepped by hand. */
class WaitingRacesTest {
  private final Rig rig = new Rig(1);
  private final SimulatedServer server = rig.server;
  private final DefaultLockManager a = rig.open();
  private final DefaultLockManager b = rig.open();

  @Test
  void aHandOffThatOvertakesTheAnswerQueuedIsNotLost() {
    Guard first = granted(ask(a, PLAIN));
    server.holdBack("acquire");
    CompletableFuture<Guard> second = ask(b, PLAIN);
    Call joining = server.held("acquire").arrive();
    first.close();
    assertThat(second).isNotDone();
    joining.finish();
    assertThat(granted(second).token()).isGreaterThan(first.token());
  }

  @Test
  void aHandOffThatArrivesAfterItHasLapsedGrantsNothing() {
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> late = ask(b, PLAIN);
    List<Runnable> messages = rig.holdMessages();
    first.close();
    rig.clock.skipMicros((Store.SESSION_MILLIS + 1) * 1_000);
    Guard third = granted(ask(a, PLAIN));
    messages.forEach(Runnable::run);
    assertThat(late).isNotDone();
    third.close();
    rig.clock.pass(2_000);
    assertThat(granted(late).token()).isGreaterThan(third.token());
  }

  @Test
  void aHandOffThatArrivesAfterItWasForcedOpenAndQueuedAgainGrantsNothing() {
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> evicted = ask(b, PLAIN);
    List<Runnable> messages = rig.holdMessages();
    first.close();
    assertThat(a.getLock(Rig.NAME).forceUnlock()).isTrue();
    Guard successor = granted(ask(a, PLAIN));
    rig.clock.pass(1_000);

    messages.get(0).run();

    assertThat(evicted).isNotDone();
    assertThat(successor.isValid()).isTrue();
  }

  @Test
  void aHandedHoldIsTrustedNoLongerThanTheStoreKeepsIt() {
    Guard first = granted(ask(a, PLAIN));
    CompletableFuture<Guard> second = ask(b, PLAIN);
    rig.clock.pass(900);
    first.close();
    assertThat(granted(second).remaining()).isLessThan(rig.lock().holdings().get(0).remaining());
    rig.clock.pass(60_000);
    granted(second);
  }

  @Test
  void readersWhoseMessagesAreAllLostEnterWithinTwoSeconds() {
    Guard writer = granted(ask(a, PLAIN));
    List<CompletableFuture<Guard>> readers = Stream.generate(() -> ask(b, READ)).limit(50).toList();
    rig.holdMessages();
    writer.close();
    rig.clock.pass(2_000);
    readers.forEach(Rig::granted);
  }

  @Test
  void aGrantThatCrossesACancellationIsReleasedAtOnce() {
    server.holdBack("acquire");
    CompletableFuture<Guard> wait =
        ask(a, new LockOptions(1, false, null, Duration.ofHours(1), ""));
    Call acquire = server.held("acquire").arrive();
    wait.cancel(false);
    acquire.finish();
    rig.assertNothingIsLeft();
  }

  @Test
  void anAcquireThatArrivesAfterItsUndoTakesNothing() {
    server.holdBack("acquire");
    CompletableFuture<Guard> wait = ask(a, PLAIN, 0);
    rig.clock.pass(SimulatedServer.TIMEOUT.toMillis());
    assertThat(refusal(wait)).isInstanceOf(LockUnavailableException.class);
    server.thaw();
    rig.assertNothingIsLeft();
  }

  @Test
  void anAcquireThatArrivesAfterItsRetryWasGrantedAndReleasedTakesNothing() {
    server.holdBack("acquire");
    CompletableFuture<Guard> wait = ask(a, PLAIN);
    server.resume();
    Call stray = server.held("acquire").timeOut();
    rig.clock.pass(10);
    granted(wait).close();
    stray.arrive();
    rig.assertNothingIsLeft();
  }

  @Test
  void aGrantThatTookLongerThanItsLeaseToArriveIsNotGivenOut() {
    LockOptions brief = PLAIN.withFixedLease(Duration.ofMillis(200));
    server.holdBack("acquire");
    CompletableFuture<Guard> slow = ask(a, brief);
    Call acquire = server.held("acquire").arrive();
    server.resume();
    rig.clock.pass(201);
    Guard other = granted(ask(b, PLAIN));
    acquire.finish();
    rig.clock.pass(100);
    assertThat(slow).isNotDone();
    other.close();
    assertThat(granted(slow).token()).isGreaterThan(other.token());
  }

  @Test
  void aLocalWaiterInheritsThePlaceOfOneThatGaveUp() {
    Guard holder = granted(ask(a, PLAIN));
    CompletableFuture<Guard> impatient = ask(b, PLAIN, 100);
    CompletableFuture<Guard> heir = ask(b, PLAIN);
    CompletableFuture<Guard> later = ask(rig.open(), PLAIN);
    rig.clock.pass(100);
    assertThat(refusal(impatient)).isInstanceOf(LockBusyException.class);
    holder.close();
    granted(heir);
    assertThat(later).isNotDone();
  }

  @Test
  void fairWaitersKeepTheirOrderWhenTheStoreLosesItsQueue() {
    granted(ask(a, FAIR));
    List<CompletableFuture<Guard>> waiters = Stream.generate(() -> ask(b, FAIR)).limit(5).toList();
    server.restartEmpty();
    rig.clock.pass(2_000);
    assertThat(rig.lock().waiters()).isEqualTo(4);
    waiters.forEach(waiter -> granted(waiter).close());
  }

  @Test
  void oneFailureOfAnotherCallerDoesNotEndAWaitBehindALocalHolder() {
    Guard holder = granted(ask(a, PLAIN));
    CompletableFuture<Guard> waiter = ask(a, PLAIN);
    server.fail(Kind.NOT_RUN);
    assertThat(refusal(ask(a, READ, 0))).isInstanceOf(LockUnavailableException.class);
    server.resume();
    rig.clock.pass(70_000);
    holder.close();
    rig.clock.pass(1);
    granted(waiter);
  }

  @Test
  void anUntimedWaitBehindALocalHolderRidesOutAnOutageForAboutOneLease() {
    granted(ask(a, PLAIN));
    CompletableFuture<Guard> waiter = ask(a, PLAIN);
    server.fail(Kind.NOT_RUN);
    rig.clock.pass(30_000);
    assertThat(waiter).isNotDone();
    rig.clock.pass(12_000);
    assertThat(refusal(waiter)).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void thousandsOfWaitsThatEndWhileTheWatchdogIsLateAreAllRefusedAsBusy() {
    Guard holder = granted(ask(a, PLAIN));
    List<CompletableFuture<Guard>> waits =
        Stream.generate(() -> ask(b, PLAIN, 1_500)).limit(10_000).toList();
    rig.clock.skipMicros(1_600_000);
    rig.clock.pass(100);
    assertThat(waits.stream().filter(wait -> !wait.isDone()).count()).isZero();
    waits.forEach(wait -> assertThat(refusal(wait)).isInstanceOf(LockBusyException.class));
    holder.close();
    rig.assertNothingIsLeft();
  }

  @Test
  void aForeignKeyThatExpiresInThousandsOfYearsIsStillWatched() {
    long[] retryMillis = {1_800_000_000_000_000L, 10_000_000_000_000L, Long.MAX_VALUE};
    int[] asked = {0};
    DefaultLockManager manager =
        rig.open(
            "30s",
            (client, listener, timers) -> {
              Store store = server.connect(client, listener);
              return (Store)
                  Proxy.newProxyInstance(
                      Store.class.getClassLoader(),
                      new Class<?>[] {Store.class},
                      (proxy, method, arguments) ->
                          method.getName().equals("acquire") && asked[0] < retryMillis.length
                              ? CompletableFuture.completedFuture(
                                  new Answer.Busy(null, 0, retryMillis[asked[0]++]))
                              : method.invoke(store, arguments));
            });
    CompletableFuture<Guard> wait = ask(manager, PLAIN);
    rig.clock.pass(3 * 2_000);
    granted(wait);
  }

  @Test
  void onRedlockAWaiterThatTheServersPutFirstNeedsNoMessage() {
    Rig redlock = new Rig(3);
    Guard holder = granted(ask(redlock.open(), PLAIN));
    DefaultLockManager waiting = redlock.open();
    LockOptions direct = PLAIN.withFixedLease(Duration.ofSeconds(30));
    redlock.servers.forEach(each -> each.holdBack("acquire"));
    CompletableFuture<Guard> sentFirst = ask(waiting, direct);
    List<Call> early = redlock.servers.stream().map(each -> each.held("acquire")).toList();
    redlock.servers.forEach(SimulatedServer::dropHeld);
    CompletableFuture<Guard> queuedFirst = ask(waiting, direct);
    redlock.servers.forEach(each -> each.held("acquire").arrive());
    early.forEach(Call::finish);
    redlock.servers.forEach(SimulatedServer::thaw);
    redlock.holdMessages();
    holder.close();
    redlock.clock.pass(2_000);
    granted(queuedFirst);
    assertThat(sentFirst).isNotDone();
  }

  /** On two servers of three, the waiter's answer is that they are split; on all, that it waits. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aReleasedIdThatRedlocksServersBringBackIsClearedByTheNextWaiter(int servers) {
    Rig redlock = new Rig(3);
    DefaultLockManager manager = redlock.open();
    Guard first = granted(ask(manager, PLAIN));
    String id = redlock.lock().holdings().get(0).id();
    first.close();
    for (SimulatedServer each : redlock.servers.subList(0, servers)) {
      assertThat(Requests.tryLock(each.direct(), id).join()).isInstanceOf(Answer.Granted.class);
    }

    CompletableFuture<Guard> next = ask(manager, PLAIN);
    redlock.clock.pass(1_100);

    granted(next).close();
    redlock.assertNothingIsLeft();
  }
}
