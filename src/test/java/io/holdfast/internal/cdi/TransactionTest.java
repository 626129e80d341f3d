package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.testing.SharedRedis;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code @Locked} with Narayana's transactions. */
class TransactionTest {
  private static App app;
  private static LockManager locks;
  private static Work work;
  private static TransactionManager manager;
  private static TransactionSynchronizationRegistry registry;

  private final AtomicInteger outcome = new AtomicInteger(Status.STATUS_UNKNOWN);

  @ApplicationScoped
  static class Work {
    @Locked("#{name}")
    @Transactional
    public <T> T required(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Transactional(REQUIRES_NEW)
    public <T> T requiresNew(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{name}", waitTime = "0")
    public <T> T plain(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{names[*]}", waitTime = "0")
    public Hold all(String... names) {
      return locks.currentHold();
    }

    @Locked(value = "#{name}", waitTime = "0")
    public <T> CompletableFuture<T> async(String name, Callable<CompletableFuture<T>> body)
        throws Exception {
      return body.call();
    }
  }

  private static App node() {
    return new App(Work.class).transactional();
  }

  @BeforeAll
  static void start() {
    app = node().start();
    locks = app.locks();
    work = app.get(Work.class);
    manager = app.get(TransactionManager.class);
    registry = app.get(TransactionSynchronizationRegistry.class);
  }

  @AfterEach
  void nothingStaysLocked() throws Exception {
    assertThat(manager.suspend()).isNull();
    assertThat(locks.list("", 10)).isEmpty();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  /** Acts as JPA does: registered during the method, so after ours, and flushing at the commit. */
  private static void enlist(Runnable flush, IntConsumer completed) {
    registry.registerInterposedSynchronization(
        new Synchronization() {
          @Override
          public void beforeCompletion() {
            flush.run();
          }

          @Override
          public void afterCompletion(int status) {
            completed.accept(status);
          }
        });
  }

  private Hold enlisted() {
    enlist(() -> {}, outcome::set);
    return locks.currentHold();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoNodesLoseNoUpdateToASlowCommit(boolean callersTransaction) throws Exception {
    String prefix = UUID.randomUUID() + ":";
    AtomicInteger row = new AtomicInteger();
    Callable<Object> increment =
        () -> {
          int read = row.get();
          enlist(
              () -> {
                LockSupport.parkNanos(2_000_000);
                row.set(read + 1);
              },
              status -> {});
          return read;
        };
    try (App one =
            node().with("holdfast.url", SharedRedis.url()).with("holdfast.prefix", prefix).start();
        App two =
            node()
                .with("holdfast.url", SharedRedis.url())
                .with("holdfast.prefix", prefix)
                .start()) {
      List<Future<?>> clients = new ArrayList<>();
      for (App node : List.of(one, two, one, two)) {
        Work bean = node.get(Work.class);
        clients.add(
            onNewThread(
                () -> {
                  for (int i = 0; i < 10; i++) {
                    if (callersTransaction) {
                      manager.begin();
                    }
                    bean.required("row", increment);
                    if (callersTransaction) {
                      manager.commit();
                    }
                  }
                  return null;
                }));
      }
      for (Future<?> client : clients) {
        result(client);
      }
    }
    assertThat(row).hasValue(40);
  }

  @Test
  void aLossDuringTheFlushRollsBackAndIsThrownAsItself() {
    Callable<Object> body =
        () -> {
          Hold hold = locks.currentHold();
          enlist(() -> lose(app, hold), outcome::set);
          return 1;
        };
    assertThatThrownBy(() -> work.required("flush", body)).isInstanceOf(LockLostException.class);
    assertThat(outcome).hasValue(Status.STATUS_ROLLEDBACK);
  }

  @Test
  void noLossIsThrownOnceTheCommitHasPassedTheCheck() throws Exception {
    Callable<Hold> body =
        () -> {
          Hold hold = locks.currentHold();
          enlist(() -> {}, status -> lose(app, hold));
          return enlisted();
        };
    assertThatThrownBy(work.required("late", body)::ensureValid)
        .isInstanceOf(LockLostException.class);
    assertThat(outcome).hasValue(Status.STATUS_COMMITTED);
  }

  @Test
  void theMethodsExceptionSurvivesTheRollbackOfALoss() {
    for (Exception own : List.of(new IOException(), new ArithmeticException())) {
      Callable<Object> body =
          () -> {
            lose(app, enlisted());
            throw own;
          };
      assertThatThrownBy(() -> work.required("own", body)).isSameAs(own);
      assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
      assertThat(outcome.getAndSet(Status.STATUS_UNKNOWN)).isEqualTo(Status.STATUS_ROLLEDBACK);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theCallersTransactionKeepsTheLockUntilItEnds(boolean commit) throws Exception {
    manager.begin();
    long token = work.plain("kept", () -> locks.currentHold().token());
    assertThat(work.required("kept", () -> locks.currentHold().token())).isEqualTo(token);
    assertThatThrownBy(() -> result(onNewThread(() -> work.plain("kept", () -> 1))))
        .hasCauseInstanceOf(LockBusyException.class);
    if (commit) {
      manager.commit();
    } else {
      manager.rollback();
    }
    assertThat(app.isLocked("kept")).isFalse();
  }

  @Test
  void aLossAfterTheCallStopsTheCallersCommit() throws Exception {
    manager.begin();
    lose(app, work.plain("after", this::enlisted));
    assertThatThrownBy(() -> work.plain("after", () -> 1)).isInstanceOf(LockLostException.class);
    assertThatThrownBy(manager::commit)
        .isInstanceOf(RollbackException.class)
        .hasCauseInstanceOf(LockLostException.class);
    assertThat(outcome).hasValue(Status.STATUS_ROLLEDBACK);
  }

  @Test
  void requiresNewReleasesWithItsOwnTransaction() throws Exception {
    manager.begin();
    work.requiresNew("new", this::enlisted);
    assertThat(outcome).hasValue(Status.STATUS_COMMITTED);
    assertThat(app.isLocked("new")).isFalse();

    work.plain("new", () -> 1);
    work.requiresNew("new", () -> 2);
    assertThat(app.isLocked("new")).isTrue();
    manager.commit();
  }

  @Test
  void anEnclosedTransactionThatTheContainerDropsKeepsNoLockAndCannotCommit() throws Exception {
    Transaction[] dropped = new Transaction[1];
    Callable<Object> body =
        () -> {
          work.plain("nested", () -> 1);
          dropped[0] = manager.suspend();
          return 1;
        };
    assertThatThrownBy(() -> work.required("dropped", body)).isInstanceOf(RuntimeException.class);
    assertThat(locks.list("", 10)).isEmpty();
    manager.resume(dropped[0]);
    assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);
  }

  @Test
  void theTransactionReentersFromAnotherThread() throws Exception {
    long[] token = new long[1];
    Transaction transaction =
        result(
            onNewThread(
                () -> {
                  manager.begin();
                  token[0] = work.all("a", "b").token("b");
                  return manager.suspend();
                }));
    manager.resume(transaction);
    assertThat(work.plain("b", () -> locks.currentHold().token())).isEqualTo(token[0]);
    Hold overlapping = work.all("b", "c");
    assertThat(overlapping.names()).containsExactly("b", "c");
    assertThat(overlapping.token("b")).isEqualTo(token[0]);
    assertThat(locks.list("", 10)).hasSize(3);
    manager.commit();
  }

  @Test
  void aBusyMemberLeavesTheTransactionsOtherHoldsAsTheyWere() throws Exception {
    LockHandle held = app.other().getLock("taken").acquire(Duration.ZERO);
    manager.begin();
    work.all("free");
    assertThatThrownBy(() -> work.all("free", "taken")).isInstanceOf(LockBusyException.class);
    assertThat(app.isLocked("free")).isTrue();
    manager.commit();
    held.close();
  }

  @Test
  void aTimeoutLeavesTheRunningMethodItsLock() throws Exception {
    manager.setTransactionTimeout(1);
    try {
      Callable<Object> body =
          () -> {
            Hold hold = enlisted();
            Transaction transaction = manager.getTransaction();
            until(() -> outcome.get() == Status.STATUS_ROLLEDBACK);
            until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);
            assertThat(work.plain("timeout", () -> hold.isValid() && app.isLocked("timeout")))
                .isTrue();
            return 1;
          };
      assertThatThrownBy(() -> work.required("timeout", body))
          .isInstanceOf(RollbackException.class)
          .hasNoSuppressedExceptions();
    } finally {
      manager.setTransactionTimeout(0);
    }
    until(() -> !app.isLocked("timeout"));
  }

  @Test
  void aTransactionThatCanOnlyRollBackStillRunsTheMethodUnderItsLock() throws Exception {
    manager.begin();
    manager.setRollbackOnly();
    assertThat(work.required("doomed", () -> app.isLocked("doomed"))).isTrue();
    manager.rollback();
  }

  @Test
  void anAsynchronousMethodStaysInTheCallersTransaction() throws Exception {
    manager.begin();
    Object key = registry.getTransactionKey();
    assertThat(result(work.async("async", () -> completedFuture(registry.getTransactionKey()))))
        .isEqualTo(key);
    assertThat(app.isLocked("async")).isTrue();

    CompletableFuture<Integer> running = new CompletableFuture<>();
    CompletableFuture<Integer> second = work.async("async", () -> running);
    assertThat(second).isNotDone();
    assertThatThrownBy(() -> result(work.async("async", () -> completedFuture(3))))
        .hasCauseInstanceOf(LockBusyException.class);
    manager.commit();
    assertThat(app.isLocked("async")).isTrue();
    running.complete(2);
    assertThat(result(second)).isEqualTo(2);
  }
}
