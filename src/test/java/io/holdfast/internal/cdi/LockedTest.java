package io.holdfast.internal.cdi;

import static io.holdfast.Locked.Mode.READ;
import static io.holdfast.Locked.OnBusy.SKIP;
import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.internal.concurrent.Futures.forget;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Synchronous methods: each member of the annotation, and each way in which a call can end. */
class LockedTest {
  private static App app;
  private static LockManager locks;
  private static Jobs jobs;

  @ApplicationScoped
  static class Jobs {
    @Locked(value = "#{name}", waitTime = "forever")
    public <T> T run(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked({"first", "second", "third"})
    public void several() {}

    @Locked(value = "#{name}", waitTime = "20ms")
    public <T> T impatient(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{name}", onBusy = SKIP)
    public <T> Optional<T> skipping(String name, Callable<T> body) throws Exception {
      return Optional.of(body.call());
    }

    @Locked(value = "#{name}", onBusy = SKIP, holdAtLeast = "1m")
    public void once(String name, Runnable body) {
      body.run();
    }

    @Locked(value = "#{name}", mode = READ, waitTime = "0")
    public <T> T read(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{name}", permits = 2, waitTime = "0")
    public <T> T oneOfTwo(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{name}", fair = true)
    public <T> T fairly(String name, Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @ApplicationScoped
  static class Losses {
    static final List<String> HEARD = new CopyOnWriteArrayList<>();

    void atOnce(@Observes LockLost lost) {
      HEARD.add("sync " + lost.lockName() + " " + lost.token() + " " + lost.reason());
    }

    void later(@ObservesAsync LockLost lost) {
      HEARD.add("async " + lost.lockName() + " " + lost.token() + " " + lost.reason());
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Jobs.class, Losses.class).start();
    locks = app.locks();
    jobs = app.get(Jobs.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void holdsTheLockForTheCallOnly() throws Exception {
    assertThat(jobs.run("call", () -> app.isLocked("call"))).isTrue();
    assertThat(app.isLocked("call")).isFalse();
    assertThatThrownBy(locks::currentHold).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void reentersWithTheSameTokenAndRestoresTheOuterHold() throws Exception {
    jobs.run(
        "outer",
        () -> {
          long token = locks.currentHold().token();
          assertThat(jobs.impatient("outer", () -> locks.currentHold().token())).isEqualTo(token);
          assertThat(jobs.run("inner", () -> locks.currentHold().names())).containsExactly("inner");
          assertThat(locks.currentHold().names()).containsExactly("outer");
          assertThat(locks.getLock("outer").isHeldByCurrentThread()).isTrue();
          return null;
        });
  }

  @Test
  void aBusyLockThrowsOrSkips() throws Exception {
    try (LockHandle held = app.other().getLock("busy").acquire(ZERO)) {
      assertThatThrownBy(() -> jobs.impatient("busy", () -> 1))
          .isInstanceOf(LockBusyException.class);
      assertThat(jobs.skipping("busy", () -> 1)).isEmpty();
      assertThat(held.isValid()).isTrue();
    }
    assertThat(jobs.skipping("busy", () -> 1)).contains(1);
  }

  @Test
  void skipDoesNotSwallowABusyExceptionFromTheBody() {
    LockBusyException own = new LockBusyException("body", "thrown by the body");
    assertThatThrownBy(() -> jobs.skipping("body", () -> raise(own))).isSameAs(own);
  }

  @Test
  void holdAtLeastKeepsOutTheSameThreadAfterAnException() {
    AtomicBoolean ranAgain = new AtomicBoolean();
    assertThatThrownBy(() -> jobs.once("nightly", () -> raise(new ArithmeticException())))
        .isInstanceOf(ArithmeticException.class);
    jobs.once("nightly", () -> ranAgain.set(true));
    assertThat(ranAgain).isFalse();
    assertThat(app.isLocked("nightly")).isTrue();
  }

  @Test
  void readersShareAndKeepWritersOut() throws Exception {
    jobs.read(
        "shared",
        () -> {
          assertThat(result(onNewThread(() -> jobs.read("shared", () -> 1)))).isEqualTo(1);
          assertThat(result(onNewThread(() -> jobs.skipping("shared", () -> 1)))).isEmpty();
          return null;
        });
  }

  @Test
  void permitsLimitTheCallsAtOnce() {
    Callable<Integer> third = () -> jobs.oneOfTwo("pool", () -> 3);
    Callable<Throwable> second =
        () -> jobs.oneOfTwo("pool", () -> catchThrowable(() -> result(onNewThread(third))));
    assertThat(onNewThread(() -> jobs.oneOfTwo("pool", () -> result(onNewThread(second)))).join())
        .hasCauseInstanceOf(LockBusyException.class);
  }

  @Test
  void fairCallsRunInTheOrderOfArrival() throws Exception {
    List<Integer> order = new CopyOnWriteArrayList<>();
    LockHandle held = app.other().getLock("queue").acquire(ZERO);
    for (int i = 1; i <= 4; i++) {
      int place = i;
      forget(onNewThread(() -> jobs.fairly("queue", () -> order.add(place))));
      until(() -> app.waiters("queue") == place);
    }
    held.close();
    until(() -> order.size() == 4);
    assertThat(order).containsExactly(1, 2, 3, 4);
  }

  @Test
  void anInterruptedMultiLockDoesNotBlameItsFirstNameAlone() {
    Thread.currentThread().interrupt();
    Throwable thrown = catchThrowable(jobs::several);
    Thread.interrupted();

    assertThat(thrown).hasMessageEndingWith("waiting for the lock 'first' and 2 more");
  }

  @Test
  void anInterruptEndsTheWaitAndKeepsTheFlag() throws Exception {
    CompletableFuture<Thread> waiter = new CompletableFuture<>();
    LockHandle held = app.other().getLock("interrupted").acquire(ZERO);
    CompletableFuture<Boolean> flag =
        onNewThread(
            () -> {
              waiter.complete(Thread.currentThread());
              Throwable thrown = catchThrowable(() -> jobs.run("interrupted", () -> 1));
              assertThat(thrown)
                  .isInstanceOf(CancellationException.class)
                  .hasMessageContaining("interrupted while waiting for the lock 'interrupted'")
                  .hasCauseInstanceOf(InterruptedException.class);
              return Thread.interrupted();
            });
    until(() -> app.waiters("interrupted") == 1);
    result(waiter).interrupt();
    assertThat(result(flag)).isTrue();
    held.close();
    until(() -> !app.isLocked("interrupted"));
  }

  @Test
  void theMethodsOwnThrowablesPassUnchanged() {
    for (Throwable own : List.of(new IOException(), new StackOverflowError())) {
      assertThatThrownBy(() -> jobs.run("own", () -> raise(own)))
          .isSameAs(own)
          .hasNoSuppressedExceptions();
      assertThat(app.isLocked("own")).isFalse();
    }
  }

  @Test
  void aLossIsThrownAtTheEndAndObservedBothWays() {
    long[] token = new long[1];
    assertThatThrownBy(
            () ->
                jobs.run(
                    "lost",
                    () -> {
                      token[0] = locks.currentHold().token();
                      lose(app, locks.currentHold());
                      return 1;
                    }))
        .isInstanceOf(LockLostException.class);
    String event = " lost " + token[0] + " REMOVED";
    until(() -> Losses.HEARD.containsAll(List.of("sync" + event, "async" + event)));
  }

  @Test
  void aLossIsAttachedToTheMethodsExceptionOnce() {
    IOException own = new IOException();
    Callable<Object> body =
        () -> {
          lose(app, locks.currentHold());
          throw own;
        };
    assertThatThrownBy(() -> jobs.run("both", () -> jobs.run("both", body))).isSameAs(own);
    assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
  }

  @Test
  void aLossThatTheMethodThrewIsNotRepeated() {
    Callable<Object> body =
        () -> {
          Hold hold = locks.currentHold();
          lose(app, hold);
          hold.ensureValid();
          return 1;
        };
    assertThatThrownBy(() -> jobs.run("checked", body))
        .isInstanceOf(LockLostException.class)
        .hasNoSuppressedExceptions();
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> Object raise(Throwable thrown) throws E {
    throw (E) thrown;
  }
}
