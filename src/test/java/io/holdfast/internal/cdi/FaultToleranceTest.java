package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Combinations.TIMEOUT;
import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.holdfast.LockLostException;
import io.holdfast.Locked;
import io.holdfast.internal.cdi.Combinations.Body;
import io.holdfast.internal.cdi.Combinations.Retries;
import io.smallrye.faulttolerance.api.AsynchronousNonBlocking;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Bulkhead;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.faulttolerance.Timeout;
import org.eclipse.microprofile.faulttolerance.exceptions.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code @Locked} with SmallRye Fault Tolerance on the same method. */
class FaultToleranceTest {
  private static App app;

  private final String name = UUID.randomUUID().toString();
  private final SlowBody body = new SlowBody(app.locks());

  @ApplicationScoped
  @Asynchronous
  static class Offloaded extends Combinations {}

  @ApplicationScoped
  @AsynchronousNonBlocking
  static class NonBlocking extends Combinations {}

  @ApplicationScoped
  static class Synchronous {
    @Inject Synchronous self;

    @Locked("#{name}")
    @Timeout(TIMEOUT)
    @Retry(maxRetries = 1, jitter = 0)
    @Bulkhead(1)
    @Fallback(fallbackMethod = "instead")
    public String all(String name, Runnable body) {
      body.run();
      return "done";
    }

    public String instead(String name, Runnable body) {
      return "fallback";
    }

    /** It has no timeout, after which SmallRye may run the fallback on another thread. */
    @Locked("#{name}")
    @Retry(maxRetries = 1, jitter = 0)
    @Fallback(fallbackMethod = "lockAgain")
    public String failing(String name) {
      throw new IllegalStateException();
    }

    public String lockAgain(String name) {
      return self.locked(name);
    }

    @Locked(value = "#{name}", waitTime = "0")
    public String locked(String name) {
      return "fallback";
    }
  }

  @ApplicationScoped
  static class PlainFuture {
    @Locked
    @Asynchronous
    public Future<String> work() {
      return completedFuture("done");
    }
  }

  /** Where the method runs, and whether its body keeps the thread or returns a pending result. */
  enum Form {
    OFFLOADED_BLOCKING,
    OFFLOADED_PENDING,
    NON_BLOCKING;

    Combinations bean() {
      return this == NON_BLOCKING ? app.get(NonBlocking.class) : app.get(Offloaded.class);
    }

    Body of(SlowBody body) {
      return this == OFFLOADED_BLOCKING ? body::blockThenReturn : body::later;
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Offloaded.class, NonBlocking.class, Synchronous.class).faultTolerant().start();
    // The first call of each bean loads classes, which could use up an attempt's time.
    for (Form form : Form.values()) {
      form.bean().delayed("warm", () -> completedFuture("")).toCompletableFuture().join();
    }
  }

  @AfterEach
  void nothingStaysLocked() {
    body.end();
    until(() -> !app.isLocked(name));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  static List<String> combinations() {
    return List.of(
        "timeout",
        "retry",
        "bulkhead",
        "fallback",
        "retryBulkhead",
        "retryFallback",
        "bulkheadFallback",
        "retryBulkheadFallback");
  }

  @ParameterizedTest
  @MethodSource("combinations")
  @Execution(CONCURRENT)
  void theCallerIsAnsweredAndTheLockStaysUntilTheBodyEnds(String method) throws Exception {
    record Case(String name, SlowBody body, CompletableFuture<?> answer) {}
    List<Case> cases = new ArrayList<>();
    try {
      for (Form form : Form.values()) {
        SlowBody slow = new SlowBody(app.locks());
        Object answer =
            Combinations.class
                .getMethod(method, String.class, Body.class)
                .invoke(form.bean(), name + form, form.of(slow));
        cases.add(new Case(name + form, slow, (CompletableFuture<?>) answer));
      }
      for (Case each : cases) {
        if (method.endsWith("allback")) {
          assertThat(result(each.answer)).isEqualTo("fallback");
        } else {
          assertThatThrownBy(() -> result(each.answer)).hasCauseInstanceOf(TimeoutException.class);
        }
        assertThat(app.isLocked(each.name)).as(each.name).isTrue();
      }
    } finally {
      cases.forEach(each -> each.body.end());
    }
    for (Case each : cases) {
      until(() -> !app.isLocked(each.name));
      each.body.assertExclusive();
      assertThat(each.body.holds).as(each.name).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  @Execution(CONCURRENT)
  void aSecondCallWaitsForTheBodyOfOneThatTimedOut(Form form) throws Exception {
    assertTimesOut(form.bean().timeout(name, form.of(body)));
    CompletionStage<String> second = form.bean().delayed(name, form.of(body));
    until(() -> body.holds.size() == 2 || app.locks().getLock(name).info().waiters() == 1);

    body.end();

    assertThat(answer(second)).isEqualTo("done");
    body.assertExclusive();
  }

  @ParameterizedTest
  @EnumSource
  void ofTheRetriesThatWaitedOnlyTheLastRuns(Form form) throws Exception {
    int before = Retries.COUNT.get();
    CompletionStage<String> call = form.bean().persistent(name, form.of(body));
    until(() -> Retries.COUNT.get() >= before + 3);

    body.end();

    assertThat(answer(call)).isEqualTo("done");
    body.assertExclusive();
    // The third retry may arrive just after the second has been let in.
    assertThat(body.holds).hasSizeBetween(2, 3);
    assertThat(body.holds.get(1).token()).isEqualTo(body.holds.get(0).token());
  }

  @ParameterizedTest
  @EnumSource
  @Execution(CONCURRENT)
  void aReadersRetryRunsBesideItsFirstAttempt(Form form) {
    assertTimesOut(form.bean().read(name, form.of(body)));

    body.awaitRuns(2);
    assertThat(app.isLocked(name)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatLeavesTheBulkheadsQueueAfterItsCallEndedDoesNotRun(Form form) throws Exception {
    AtomicInteger late = new AtomicInteger();
    form.bean().narrow(name, form.of(body));
    body.awaitRuns(1);
    assertTimesOut(
        form.bean().narrow(name + ":queued", () -> completedFuture("" + late.incrementAndGet())));
    assertThat(app.isLocked(name + ":queued")).isFalse();

    body.end();

    // The queue is first in, first out, so by now the late attempt has had its turn.
    assertThat(answer(form.bean().narrow(name, form.of(body)))).isEqualTo("done");
    assertThat(late).hasValue(0);
  }

  @ParameterizedTest
  @EnumSource
  void noRetryStartsOnceTheLockIsLost(Form form) {
    AtomicInteger runs = new AtomicInteger();
    Body losing =
        () -> {
          runs.incrementAndGet();
          lose(app, app.locks().currentHold());
          return failedFuture(new IOException());
        };

    CompletionStage<String> call = form.bean().delayed(name, losing);

    assertThatThrownBy(() -> answer(call)).hasCauseInstanceOf(LockLostException.class);
    assertThat(runs).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  @Execution(CONCURRENT)
  void aFallbackMethodWithTheSameLockRunsAfterTheBody(Form form) throws Exception {
    CompletionStage<String> call = form.bean().lockedFallback(name, form.of(body));
    until(() -> body.holds.size() == 2 || app.locks().getLock(name).info().waiters() == 1);

    body.end();

    assertThat(answer(call)).isEqualTo("fallback");
    body.assertExclusive();
  }

  @ParameterizedTest
  @EnumSource
  @Execution(CONCURRENT)
  void anotherCallerOfTheFallbackMethodCostsNoRetry(Form form) throws Exception {
    CompletableFuture<String> first = new CompletableFuture<>();
    AtomicInteger runs = new AtomicInteger();
    Body flaky = () -> runs.incrementAndGet() == 1 ? first : completedFuture("done");
    CompletionStage<String> call = form.bean().retryLockedFallback(name, flaky);
    until(() -> runs.get() == 1);
    CompletionStage<String> other = form.bean().lockedInstead(name, flaky);

    first.completeExceptionally(new IOException());

    assertThat(answer(call)).isEqualTo("done");
    assertThat(answer(other)).isEqualTo("fallback");
  }

  @Test
  void cancellingTheCallLeavesTheBodyItsLock() {
    CompletionStage<String> call = Form.OFFLOADED_PENDING.bean().delayed(name, body::later);
    body.awaitRuns(1);

    call.toCompletableFuture().cancel(true);

    assertThat(app.isLocked(name)).isTrue();
    body.end();
    body.assertExclusive();
  }

  @Test
  void theLockIsFreeWhenATimelyResultArrives() throws Exception {
    CompletionStage<Boolean> locked =
        Form.OFFLOADED_PENDING.bean().delayed(name, body::later).thenApply(v -> app.isLocked(name));
    body.awaitRuns(1);
    body.end();

    assertThat(result(locked.toCompletableFuture())).isFalse();
  }

  @Test
  void aSynchronousMethodRetriesAndFallsBackUnderOneHold() {
    List<Long> tokens = new ArrayList<>();
    Runnable untilInterrupted =
        () -> {
          tokens.add(app.locks().currentHold().token());
          assertThatThrownBy(() -> Thread.sleep(20_000)).isInstanceOf(InterruptedException.class);
        };

    assertThat(app.get(Synchronous.class).all(name, untilInterrupted)).isEqualTo("fallback");

    assertThat(tokens).hasSize(2).containsOnly(tokens.get(0));
    assertThat(app.isLocked(name)).isFalse();
  }

  @Test
  void theFallbackOfASynchronousMethodReentersItsHold() {
    assertThat(app.get(Synchronous.class).failing(name)).isEqualTo("fallback");

    assertThat(app.isLocked(name)).isFalse();
  }

  @Test
  void aSynchronousRetryDoesNotStartOnceTheLockIsLost() {
    AtomicInteger runs = new AtomicInteger();
    Runnable losing =
        () -> {
          runs.incrementAndGet();
          lose(app, app.locks().currentHold());
          throw new IllegalStateException();
        };

    assertThatThrownBy(() -> app.get(Synchronous.class).all(name, losing))
        .isInstanceOf(LockLostException.class);
    assertThat(runs).hasValue(1);
  }

  @Test
  void aPlainFutureIsRefusedAtDeployment() {
    assertThatThrownBy(new App(PlainFuture.class).faultTolerant()::start)
        .hasMessageContaining("return type java.util.concurrent.Future");
  }

  private static String answer(CompletionStage<String> call) throws Exception {
    return result(call.toCompletableFuture());
  }

  private static void assertTimesOut(CompletionStage<String> call) {
    assertThatThrownBy(() -> answer(call)).hasCauseInstanceOf(TimeoutException.class);
  }
}
