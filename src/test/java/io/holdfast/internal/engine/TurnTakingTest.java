package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.FAIR;
import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static io.holdfast.internal.engine.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What callers are promised still holds when requests are sent in bulk or have to wait. */
class TurnTakingTest {
  private final Rig rig = new Rig(1);

  @Test
  void anOwnersReleaseGoesAheadOfTheUndoingOfCancelledWaits() {
    DefaultLockManager other = rig.open();
    DefaultLockManager manager = rig.open();
    Guard own = granted(ask(manager, PLAIN));
    many(25_000, n -> granted(named(other, "n" + n)));
    List<CompletableFuture<Guard>> waits = many(25_000, n -> named(manager, "n" + n));
    rig.server.delay(() -> 50);
    waits.forEach(wait -> wait.cancel(false));

    CompletionStage<Void> closed = own.closeAsync();
    rig.clock.pass(2_000);

    assertThat(closed).isCompleted();
    assertThat(rig.lock().holders()).isEmpty();
  }

  @Test
  void fairCallersKeepTheirOrderIfTheSubscriberConnectsDuringABacklog() {
    Guard holder = granted(ask(rig.open(), FAIR));
    AtomicReference<Listener> inbox = new AtomicReference<>();
    DefaultLockManager manager =
        rig.open(
            "30s",
            (client, listener, timers) -> {
              inbox.set(listener);
              return withLateBatches(rig.server.connect(client, listener));
            });
    rig.server.delay(() -> 5);
    List<CompletableFuture<Guard>> waits = many(1_100, n -> ask(manager, FAIR));

    inbox.get().missed();
    rig.clock.pass(100);

    List<Integer> served = new ArrayList<>();
    for (int n = 0; n < waits.size(); n++) {
      int caller = n;
      Futures.whenDone(
          waits.get(n),
          (guard, failure) -> {
            served.add(caller);
            Futures.forget(guard.closeAsync());
          });
    }
    Futures.forget(holder.closeAsync());
    rig.clock.pass(60_000);

    assertThat(served).hasSameSizeAs(waits).isSorted();
  }

  @Test
  void aStoppingApplicationWakesAMultiLockThatTriesManyMembersAtOnce() {
    List<String> names = many(40, n -> "m%02d".formatted(n));
    granted(named(rig.open(), "m20"));
    DefaultLockManager manager = rig.open();
    rig.server.delay(() -> 5);
    CompletableFuture<Guard> all =
        Locking.enterAsync(manager.lockable(PLAIN, names, true), Durations.FOREVER);
    rig.clock.pass(16 * 10 + 5);

    DefaultLockManager.shutdownOf(List.of(manager)).drain();
    rig.clock.pass(3_000);

    assertThat(refusal(all)).isInstanceOf(LockUnavailableException.class);
  }

  /** As on Redis, what is in a batch joins a queue only after the batch has been answered. */
  private Store withLateBatches(Store store) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("acquireAll")
                ? ((List<?>) arguments[0])
                    .stream().map(request -> sendLate(store, (Request) request)).toList()
                : method.invoke(store, arguments);
    return (Store)
        Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
  }

  private CompletableFuture<Answer> sendLate(Store store, Request request) {
    CompletableFuture<Request> due = new CompletableFuture<>();
    rig.clock.timers().after(11 * Timing.MILLI, () -> due.complete(request));
    return due.thenCompose(late -> store.acquire(late, Store.Io.BACKGROUND));
  }

  private static CompletableFuture<Guard> named(DefaultLockManager manager, String name) {
    return Locking.enterAsync(manager.lockable(PLAIN, List.of(name), false), Durations.FOREVER);
  }

  private static <T> List<T> many(int count, IntFunction<T> each) {
    return IntStream.range(0, count).mapToObj(each).toList();
  }
}
