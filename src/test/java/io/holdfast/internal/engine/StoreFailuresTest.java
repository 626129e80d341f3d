package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.FAIR;
import static io.holdfast.internal.engine.Rig.NAME;
import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static io.holdfast.internal.engine.Rig.refusal;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A store that fails only some of its requests. */
class StoreFailuresTest {
  private final Rig rig = new Rig(1);
  private boolean forgetsReleases;

  @Test
  void anUntimedWaitEndsIfItsGrantIsNeverConfirmedThoughOthersAreAnswered() {
    DefaultLockManager manager = open(StoreFailuresTest::unconfirmed);
    CompletableFuture<Guard> first = ask(manager, FAIR);
    CompletableFuture<Guard> second = ask(manager, FAIR);

    rig.clock.pass(2_500);
    assertThat(first).isNotDone();
    rig.clock.pass(1_000);
    assertThat(refusal(first)).isInstanceOf(LockUnavailableException.class);
    rig.clock.pass(3_500);
    assertThat(refusal(second)).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void anUnconfirmedGrantIsUndoneWithoutATombstone() {
    CompletableFuture<Guard> wait = ask(open(StoreFailuresTest::unconfirmed), PLAIN, 0);

    assertThat(refusal(wait)).isInstanceOf(LockUnavailableException.class);
    assertThat(rig.server.isEmpty()).isTrue();
  }

  @Test
  void aStaleConnectionFailsNeitherAQueryNorAMultiLock() {
    Set<String> stale = new HashSet<>(Set.of("inspect", "list", "ping", "renew"));
    DefaultLockManager manager =
        open((operation, reply) -> stale.remove(operation) ? failure(Kind.UNKNOWN) : reply);

    LockOptions fixed = PLAIN.withFixedLease(Duration.ofSeconds(1));
    CompletableFuture<Guard> both =
        Locking.enterAsync(manager.lockable(fixed, List.of(NAME, "other"), true), Duration.ZERO);
    rig.clock.pass(0);
    granted(both);
    assertThat(manager.getLock(NAME).isLocked()).isTrue();
    assertThat(manager.list("", 10)).hasSize(2);
    assertThat(manager.ping()).isCompleted();
    assertThat(stale).isEmpty();
  }

  @Test
  void lettingGoOfAMultiLockAfterTheCloseMeetsAnOutageOnlyOnce() {
    AtomicInteger releases = new AtomicInteger();
    DefaultLockManager manager =
        open(
            (operation, reply) ->
                operation.equals("release") && releases.incrementAndGet() > 0
                    ? failure(Kind.UNKNOWN)
                    : reply);
    Guard hold =
        granted(
            Locking.enterAsync(
                manager.lockable(PLAIN, List.of("a", "b", "c"), true), Duration.ZERO));
    manager.close();

    assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class);
    assertThat(releases).hasValue(1);
  }

  @Test
  void aHolderAndWaitersThatAFailoverBringsBackAreClearedByTheNextHeartbeat() {
    DefaultLockManager manager = open((operation, reply) -> reply);
    Guard holder = granted(ask(manager, FAIR));
    List<CompletableFuture<Guard>> gone =
        Stream.generate(() -> ask(manager, FAIR)).limit(20).toList();
    CompletableFuture<Guard> live = ask(manager, FAIR);
    forgetsReleases = true;
    gone.forEach(wait -> wait.cancel(false));
    holder.close();
    forgetsReleases = false;
    assertThat(rig.lock().waiters()).isEqualTo(21);

    rig.clock.pass(1_000);
    granted(live).close();
    rig.assertNothingIsLeft();
  }

  @Test
  void aHolderThatAFailoverBringsBackIsClearedBeforeAHolderThatStays() {
    LockOptions semaphore = LockOptions.of(2, false);
    DefaultLockManager manager = open((operation, reply) -> reply);
    Guard leaves = granted(ask(manager, semaphore));
    Guard stays = granted(ask(manager, semaphore));
    CompletableFuture<Guard> live = ask(manager, semaphore);
    forgetsReleases = true;
    leaves.close();
    forgetsReleases = false;

    rig.clock.pass(1_000);
    granted(live).close();
    stays.close();
    rig.assertNothingIsLeft();
  }

  @Test
  void waitersThatAFailoverBringsBackAreClearedBesideAHolderThatStays() {
    LockOptions semaphore = LockOptions.of(2, false);
    DefaultLockManager manager = open((operation, reply) -> reply);
    Guard stays = granted(ask(manager, semaphore));
    Guard leaves = granted(ask(manager, semaphore));
    List<CompletableFuture<Guard>> gone =
        Stream.generate(() -> ask(manager, semaphore)).limit(20).toList();
    CompletableFuture<Guard> live = ask(manager, semaphore);
    forgetsReleases = true;
    gone.forEach(wait -> wait.cancel(false));
    forgetsReleases = false;
    leaves.close();

    rig.clock.pass(1_000);
    granted(live).close();
    stays.close();
    rig.assertNothingIsLeft();
  }

  private static CompletableFuture<?> unconfirmed(String operation, CompletableFuture<?> reply) {
    return reply.join() instanceof Answer.Granted ? failure(Kind.UNCONFIRMED) : reply;
  }

  private static CompletableFuture<?> failure(Kind kind) {
    return failedFuture(new StoreException(kind, "failed", null));
  }

  /**
   * A manager with a lease of 3 s that hears no messages, and whose store's replies pass through
   * the filter.
   */
  private DefaultLockManager open(
      BiFunction<String, CompletableFuture<?>, CompletableFuture<?>> filter) {
    return rig.open(
        "3s",
        (client, listener, timers) -> {
          Store store = rig.server.connect(client, new Inbox());
          return (Store)
              Proxy.newProxyInstance(
                  Store.class.getClassLoader(),
                  new Class<?>[] {Store.class},
                  (proxy, method, arguments) -> {
                    if (method.isDefault()) {
                      return InvocationHandler.invokeDefault(proxy, method, arguments);
                    }
                    if (forgetsReleases && method.getName().equals("release")) {
                      return CompletableFuture.completedFuture(true);
                    }
                    Object result = method.invoke(store, arguments);
                    return result instanceof CompletableFuture<?> reply
                        ? filter.apply(method.getName(), reply)
                        : result;
                  });
        });
  }
}
