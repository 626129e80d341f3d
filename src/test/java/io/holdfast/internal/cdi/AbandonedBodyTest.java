package io.holdfast.internal.cdi;

import static io.holdfast.Locked.Mode.READ;
import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.internal.concurrent.Futures.forget;
import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockBusyException;
import io.holdfast.Locked;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's own interceptor that gives up on the body, in ways that no library does. */
class AbandonedBodyTest {
  private static final Duration LEASE = Duration.ofSeconds(1);

  private static App app;
  private static Service service;

  private final SlowBody body = new SlowBody(app.locks());

  /** Leaves the body running on another thread. */
  private final Around abandon =
      proceed -> {
        forget(onNewThread(proceed));
        body.awaitRuns(1);
        return null;
      };

  /** What the interceptor does, given the way in. Public, or Weld would skip nested calls. */
  public interface Around {
    Object apply(Callable<Object> proceed) throws Exception;
  }

  @InterceptorBinding
  @Retention(RUNTIME)
  @interface Scripted {}

  @Scripted
  @Interceptor
  @Priority(Interceptor.Priority.APPLICATION)
  static class Script {
    @AroundInvoke
    Object around(InvocationContext invocation) throws Exception {
      return ((Around) invocation.getParameters()[0]).apply(invocation::proceed);
    }
  }

  @ApplicationScoped
  @Scripted
  static class Service {
    @Locked("a")
    public Object patient(Around around, Supplier<?> body) {
      return body.get();
    }

    @Locked(value = "a", waitTime = "0")
    public Object impatient(Around around, Supplier<?> body) {
      return body.get();
    }

    @Locked(value = "a", mode = READ, waitTime = "0")
    public Object read(Around around, Supplier<?> body) {
      return body.get();
    }

    @Locked(
        value = {"b", "a"},
        waitTime = "0")
    public Object both(Around around, Supplier<?> body) {
      return body.get();
    }

    @Locked("a")
    @Transactional
    public Object transactional(Around around, Supplier<?> body) {
      return body.get();
    }

    @Locked(value = "a", waitTime = "0")
    public CompletionStage<String> stage(Around around, Supplier<CompletionStage<String>> body) {
      return body.get();
    }

    @Locked("a")
    public Uni<String> uni(Around around, Supplier<Uni<String>> body) {
      return body.get();
    }

    @Locked(value = "a", permits = 3)
    public Uni<String> permit(Around around, Supplier<Uni<String>> body) {
      return body.get();
    }
  }

  @BeforeAll
  static void start() {
    app =
        new App(Service.class, Script.class)
            .with("holdfast.lease", LEASE.toString())
            .transactional();
    service = app.start().get(Service.class);
  }

  @AfterEach
  void nothingStaysLocked() {
    body.end();
    until(() -> app.locks().list("", 10).isEmpty());
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theLockIsRenewedForTheBodyAfterTheCallingThreadHasDied() throws Exception {
    result(onNewThread(() -> service.patient(abandon, body::block)));

    Awaitility.await().during(LEASE.multipliedBy(3).dividedBy(2)).until(() -> app.isLocked("a"));
    body.end();
    body.assertExclusive();
  }

  @Test
  void theCallingThreadCannotEnterAgainBesideTheBody() {
    service.patient(abandon, body::block);

    assertEveryCallIsBusy();
    assertThat(app.locks().getLock("a").tryLock()).isFalse();
  }

  @Test
  void norCanItWhereItHoldsTheLockFromFurtherOut() {
    service.patient(
        Callable::call,
        () -> {
          service.patient(abandon, body::block);
          assertEveryCallIsBusy();
          body.end();
          return service.patient(Callable::call, body::block);
        });

    body.assertExclusive();
  }

  @Test
  void norFromAFallbackInsideTheCall() {
    Around fallBack =
        proceed -> {
          abandon.apply(proceed);
          assertEveryCallIsBusy();
          body.end();
          return service.patient(Callable::call, () -> service.read(Callable::call, body::block));
        };

    assertThat(service.patient(fallBack, body::block)).isEqualTo("done");
    body.assertExclusive();
  }

  @Test
  void aLateAttemptWaitsForAFallbackThatHasTheLock() throws Exception {
    AtomicReference<CompletableFuture<Object>> late = new AtomicReference<>();
    Around fallBack =
        proceed ->
            service.patient(
                Callable::call,
                () -> {
                  body.later();
                  late.set(awaitBlocked(proceed));
                  body.end();
                  return null;
                });

    service.patient(fallBack, body::block);

    result(late.get().handle((value, refused) -> null));
    body.assertExclusive();
  }

  @Test
  void theCallingThreadsNextCallWaitsForTheBody() {
    Thread caller = Thread.currentThread();
    service.transactional(abandon, body::block);
    var unused =
        onNewThread(
            () -> {
              until(() -> caller.getState() != Thread.State.RUNNABLE);
              body.end();
              return null;
            });

    assertThat(service.patient(Callable::call, body::block)).isEqualTo("done");
    body.assertExclusive();
  }

  @Test
  void aBodyThatHasLostItsLockBlocksNobody() {
    service.patient(abandon, body::block);
    lose(app, body.holds.get(0));

    assertThat(service.patient(Callable::call, () -> "ran")).isEqualTo("ran");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theCallingThreadDoesNotFreeTheLockByStoppingTheContainer(boolean multi) {
    try (App own =
        new App(Service.class, Script.class).with("holdfast.shutdown.grace", "50ms").start()) {
      SlowBody slow = new SlowBody(own.locks());
      Around leave =
          proceed -> {
            forget(onNewThread(proceed));
            slow.awaitRuns(1);
            return null;
          };
      try {
        if (multi) {
          own.get(Service.class).both(leave, slow::block);
        } else {
          own.get(Service.class).patient(leave, slow::block);
        }
        own.stopContainer();

        assertThat(own.isLocked("a")).isTrue();
      } finally {
        slow.end();
      }
      until(() -> !own.isLocked("a"));
    }
  }

  @Test
  void anInterceptorMayProceedFromInsideAnotherMethodWithTheSameLock() {
    Around nested = proceed -> service.patient(Callable::call, () -> call(proceed));

    assertThat(service.impatient(nested, () -> service.patient(Callable::call, () -> "ran")))
        .isEqualTo("ran");
  }

  @Test
  void aSecondAttemptWaitsForTheFirst() {
    Around twice =
        proceed -> {
          abandon.apply(proceed);
          CompletableFuture<Object> second = awaitBlocked(proceed);
          body.end();
          return result(second);
        };

    assertThat(service.patient(twice, body::block)).isEqualTo("done");
    body.assertExclusive();
  }

  @Test
  void anAttemptAfterTheCallHasEndedDoesNotRun() {
    Callable<?> proceed = (Callable<?>) service.patient(kept -> kept, () -> "ran");

    assertThatThrownBy(proceed::call)
        .isInstanceOf(CancellationException.class)
        .hasMessageContaining("Service.patient");
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // An interceptor returns its stage as an Object.
  void aTransactionCannotEnterAgainBesideTheBody() throws Exception {
    CompletableFuture<String> answer = new CompletableFuture<>();
    Around move =
        proceed -> {
          abandon.apply(proceed);
          return answer;
        };
    TransactionManager transactions = app.get(TransactionManager.class);
    transactions.begin();
    try {
      CompletionStage<String> call = service.stage(move, body::later);
      assertEveryCallIsBusy();
      answer.complete("given up");
      result(call.toCompletableFuture());
      assertEveryCallIsBusy();
      assertThatThrownBy(
              () -> result(service.stage(Callable::call, body::later).toCompletableFuture()))
          .hasCauseInstanceOf(LockBusyException.class);
    } finally {
      transactions.commit();
    }
    assertThat(app.isLocked("a")).isTrue();
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // An interceptor returns its stage as an Object.
  void anInterceptorThatCancelsTheStageDoesNotEndTheBody() {
    Around cancel =
        proceed -> {
          CompletableFuture<?> stage = (CompletableFuture<?>) proceed.call();
          stage.cancel(true);
          return stage;
        };

    assertThatThrownBy(() -> result(service.stage(cancel, body::later).toCompletableFuture()))
        .isInstanceOf(CancellationException.class);

    assertThat(app.isLocked("a")).isTrue();
  }

  @Test
  void aUniThatTimesOutKeepsTheLockAndItsRetriesWait() {
    Around impatiently =
        proceed ->
            ((Uni<?>) proceed.call())
                .ifNoItem()
                .after(Duration.ofMillis(50))
                .fail()
                .onFailure()
                .retry()
                .atMost(2);

    assertThatThrownBy(() -> service.uni(impatiently, this::slowUni).await().indefinitely())
        .isInstanceOf(io.smallrye.mutiny.TimeoutException.class);

    assertThat(app.isLocked("a")).isTrue();
    body.end();
    until(() -> !app.isLocked("a"));
    assertThat(body.holds).hasSize(1);
    body.assertExclusive();
  }

  @Test
  void aUniThatIsDroppedFreesTheLockAndCannotBeStartedLater() {
    AtomicReference<Uni<?>> dropped = new AtomicReference<>();
    Around drop =
        proceed -> {
          dropped.set((Uni<?>) proceed.call());
          return Uni.createFrom().item("instead");
        };
    Supplier<Uni<String>> lazy = () -> Uni.createFrom().item("ran");

    assertThat(service.uni(drop, lazy).await().indefinitely()).isEqualTo("instead");

    assertThat(app.isLocked("a")).isFalse();
    assertThatThrownBy(() -> dropped.get().await().indefinitely())
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void subscriptionsToOneUniRunEachUnderItsOwnPermit() throws Exception {
    AtomicInteger granted = new AtomicInteger();
    Around move =
        proceed ->
            Uni.createFrom()
                .completionStage(
                    onNewThread(
                        () -> {
                          granted.incrementAndGet();
                          until(() -> granted.get() == 3);
                          return (Uni<?>) proceed.call();
                        }))
                .flatMap(uni -> uni);
    Uni<String> uni = service.permit(move, () -> Uni.createFrom().completionStage(body.later()));

    List<CompletableFuture<String>> results =
        List.of(
            uni.subscribeAsCompletionStage(),
            uni.subscribeAsCompletionStage(),
            uni.subscribeAsCompletionStage());

    body.awaitRuns(3);
    assertThat(body.holds).doesNotHaveDuplicates();
    body.end();
    for (CompletableFuture<String> each : results) {
      assertThat(result(each)).isEqualTo("done");
    }
  }

  private static Object call(Callable<Object> proceed) {
    try {
      return proceed.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private Uni<String> slowUni() {
    return Uni.createFrom().completionStage(body::later);
  }

  private static void assertEveryCallIsBusy() {
    assertThatThrownBy(() -> service.impatient(Callable::call, () -> "ran"))
        .isInstanceOf(LockBusyException.class);
    assertThatThrownBy(() -> service.read(Callable::call, () -> "ran"))
        .isInstanceOf(LockBusyException.class);
    assertThatThrownBy(() -> service.both(Callable::call, () -> "ran"))
        .isInstanceOf(LockBusyException.class);
  }

  /** Proceeds on another thread, and returns once that thread waits for something. */
  private static CompletableFuture<Object> awaitBlocked(Callable<Object> proceed) {
    AtomicReference<Thread> thread = new AtomicReference<>();
    CompletableFuture<Object> attempt =
        onNewThread(
            () -> {
              thread.set(Thread.currentThread());
              return proceed.call();
            });
    until(() -> thread.get() != null && thread.get().getState().name().endsWith("WAITING"));
    return attempt;
  }
}
