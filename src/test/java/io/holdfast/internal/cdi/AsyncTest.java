package io.holdfast.internal.cdi;

import static io.holdfast.Locked.OnBusy.SKIP;
import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static java.time.Duration.ZERO;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.control.RequestContextController;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Methods that return a {@code CompletionStage} or a {@code Uni}. */
class AsyncTest {
  private static App app;
  private static LockManager locks;
  private static Tasks tasks;

  private final AtomicInteger started = new AtomicInteger();
  private final CompletableFuture<String> end = new CompletableFuture<>();

  @ApplicationScoped
  static class Tasks {
    @Locked(value = "#{name}", waitTime = "forever")
    public <T> CompletableFuture<T> stage(String name, Supplier<CompletableFuture<T>> body) {
      return body.get();
    }

    @Locked(value = "#{name}", onBusy = SKIP)
    public CompletableFuture<Optional<String>> skipping(String name, Supplier<String> body) {
      return completedFuture(Optional.of(body.get()));
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public <T> Uni<T> uni(String name, Supplier<Uni<T>> body) {
      return body.get();
    }

    @Locked(value = "#{name}", waitTime = "0")
    public Uni<String> impatient(String name) {
      return Uni.createFrom().item(name);
    }
  }

  @RequestScoped
  static class Caller {
    static final AtomicInteger DESTROYED = new AtomicInteger();
    private String user;

    public void set(String name) {
      user = name;
    }

    public String user() {
      return user;
    }

    @PreDestroy
    void destroy() {
      DESTROYED.incrementAndGet();
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Tasks.class, Caller.class).start();
    locks = app.locks();
    tasks = app.get(Tasks.class);
  }

  @AfterEach
  void nothingStaysLocked() {
    until(() -> locks.list("", 10).isEmpty());
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  private CompletableFuture<String> body() {
    started.incrementAndGet();
    return end;
  }

  @Test
  void twoTasksOnOneThreadExcludeEachOther() throws Exception {
    CompletableFuture<String> first = tasks.stage("one", this::body);
    until(() -> started.get() == 1);
    CompletableFuture<Boolean> second = tasks.stage("one", () -> completedFuture(end.isDone()));
    until(() -> locks.getLock("one").info().waiters() == 1);
    assertThat(second).isNotDone();
    end.complete("done");
    assertThat(result(first)).isEqualTo("done");
    assertThat(result(second)).isTrue();
  }

  @Test
  void theLockIsFreeWhenTheResultArrives() throws Exception {
    CompletableFuture<Boolean> locked =
        tasks.stage("free", this::body).thenApply(v -> app.isLocked("free"));
    end.complete("done");
    assertThat(result(locked)).isFalse();
  }

  @Test
  void neverReentersTheThreadsOwnHold() {
    locks.getLock("mine").lock();
    try {
      assertThatThrownBy(() -> tasks.impatient("mine").await().indefinitely())
          .isInstanceOf(LockBusyException.class);
    } finally {
      locks.getLock("mine").unlock();
    }
  }

  @Test
  void cancellingEndsTheWait() throws Exception {
    LockHandle held = app.other().getLock("wait").acquire(ZERO);
    CompletableFuture<String> stage = tasks.stage("wait", this::body);
    until(() -> app.waiters("wait") == 1);
    stage.cancel(true);
    until(() -> app.waiters("wait") == 0);

    Cancellable uni =
        tasks.uni("wait", () -> Uni.createFrom().completionStage(body())).subscribe().with(v -> {});
    until(() -> app.waiters("wait") == 1);
    uni.cancel();
    until(() -> app.waiters("wait") == 0);
    held.close();
    assertThat(started).hasValue(0);
  }

  @Test
  void cancellingAStartedCallLeavesItTheLock() {
    CompletableFuture<String> stage = tasks.stage("stage", this::body);
    Cancellable uni =
        tasks
            .uni("uni", () -> Uni.createFrom().completionStage(this::body))
            .subscribe()
            .with(v -> {});
    until(() -> started.get() == 2);
    stage.cancel(true);
    uni.cancel();
    assertThat(end).isNotDone();
    assertThat(locks.list("", 10)).hasSize(2);
    end.complete("done");
  }

  @Test
  void everyFailureArrivesThroughTheResult() {
    IOException own = new IOException();
    assertThatThrownBy(() -> result(tasks.stage("failed", () -> failedFuture(own))))
        .cause()
        .isSameAs(own);
    assertThat(
            tasks
                .stage("thrown", () -> completedFuture(1 / started.get()))
                .handle((v, t) -> t)
                .join())
        .isInstanceOf(ArithmeticException.class);
    assertThat(tasks.stage("null", () -> null).handle((v, t) -> t).join())
        .hasMessageContaining("returned null");
    assertThat(tasks.stage(null, this::body).handle((v, t) -> t).join())
        .hasMessageContaining("'name' is null");
    assertThat(
            tasks
                .uni("uni", () -> Uni.createFrom().failure(own))
                .onItemOrFailure()
                .transform((v, t) -> t)
                .await()
                .indefinitely())
        .isSameAs(own);
  }

  @Test
  void aLossFailsTheResultOrIsAttachedToItsFailure() {
    Supplier<CompletableFuture<String>> losing =
        () -> {
          lose(app, locks.currentHold());
          return end.thenApply(value -> value);
        };
    IOException own = new IOException();
    end.completeExceptionally(own);
    assertThatThrownBy(() -> result(tasks.stage("lost", losing))).cause().isSameAs(own);
    assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
    assertThatThrownBy(
            () -> result(tasks.stage("lost", () -> losing.get().exceptionally(t -> "fine"))))
        .hasCauseInstanceOf(LockLostException.class);
  }

  @Test
  void skipsOnlyForItsOwnLock() throws Exception {
    LockHandle held = app.other().getLock("skip").acquire(ZERO);
    assertThat(result(tasks.skipping("skip", () -> "ran"))).isEmpty();
    Supplier<String> busyBody = () -> tasks.impatient("skip").await().indefinitely();
    assertThatThrownBy(() -> result(tasks.skipping("other", busyBody)))
        .hasCauseInstanceOf(LockBusyException.class);
    held.close();
  }

  @Test
  void aUniLocksOncePerSubscriptionAndKeepsItsContext() {
    Uni<String> uni =
        tasks.uni(
            "lazy",
            () -> {
              Hold hold = locks.currentHold();
              return Uni.createFrom()
                  .context(c -> Uni.createFrom().item(c.get("user") + ":" + hold.token()));
            });
    assertThat(app.isLocked("lazy")).isFalse();
    String first = uni.awaitUsing(Context.of("user", "ada")).indefinitely();
    String second = uni.awaitUsing(Context.of("user", "ada")).indefinitely();
    assertThat(List.of(first, second))
        .doesNotHaveDuplicates()
        .allMatch(text -> text.startsWith("ada:"));
  }

  @Test
  void theBodyRunsInTheCallersRequestContext() throws Exception {
    LockHandle held = app.other().getLock("request").acquire(ZERO);
    RequestContextController request = app.get(RequestContextController.class);
    Caller caller = app.get(Caller.class);
    request.activate();
    try {
      caller.set("ada");
      CompletableFuture<String> seen = tasks.stage("request", () -> completedFuture(caller.user()));
      held.close();
      assertThat(result(seen)).isEqualTo("ada");
      assertThat(Caller.DESTROYED).hasValue(0);
    } finally {
      request.deactivate();
    }
    assertThat(Caller.DESTROYED).hasValue(1);
  }
}
