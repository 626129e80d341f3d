package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.Fenced;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fences and transactions' locks under timeouts, callbacks, other threads and load. */
class TransactionEdgesTest extends WithFenceDatabase {
  private static final Duration FOR_LONG = Duration.ofSeconds(20);

  private Work work;

  @InterceptorBinding
  @Retention(RUNTIME)
  @interface Offloaded {}

  @Offloaded
  @Interceptor
  @Priority(Interceptor.Priority.APPLICATION)
  static class Offloader {
    @AroundInvoke
    Object around(InvocationContext invocation) throws Exception {
      return result(onNewThread(invocation::proceed));
    }
  }

  @ApplicationScoped
  static class Work {
    @Locked("#{name}")
    @Transactional
    public <T> T locked(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional
    public <T> T fenced(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional(REQUIRES_NEW)
    public <T> T inNewTransaction(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional
    @Retry(maxRetries = 1, jitter = 0)
    public <T> T retried(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional
    @Offloaded
    public <T> T offloaded(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Transactional(REQUIRES_NEW)
    public CompletionStage<String> later(CompletionStage<String> end) {
      return end;
    }
  }

  @BeforeEach
  void start() throws SQLException {
    deploy(Work.class, Offloader.class);
    work = app.get(Work.class);
  }

  @Test
  void aRetryDoesNotRunOnceTheFencedTransactionHasTimedOut() throws Exception {
    List<Integer> statuses = new ArrayList<>();
    Callable<Object> body =
        () -> {
          statuses.add(transactions.getStatus());
          if (statuses.size() == 1) {
            until(() -> transactions.getStatus() == Status.STATUS_ROLLEDBACK);
            throw new SQLException("The transaction has timed out");
          }
          return null;
        };
    transactions.setTransactionTimeout(2);
    try {
      assertThat(catchThrowable(() -> work.retried("a", body))).isNotNull();
    } finally {
      transactions.setTransactionTimeout(0);
    }

    assertThat(statuses).containsExactly(Status.STATUS_ACTIVE);
  }

  @Test
  void aBodyThatAnInterceptorMovesOutOfTheTransactionDoesNotRun() throws Exception {
    Throwable refusal = catchThrowable(() -> work.offloaded("a", database::work));

    assertThat(database.committedWork()).as("rows written in auto-commit mode").isZero();
    assertThat(refusal).hasStackTraceContaining("an interceptor moved the method");
  }

  @Test
  void theWaitForATransactionThatWasMovedToThisThreadEndsAsBusy() throws Exception {
    transactions.begin();
    work.fenced("a", database::work);
    Transaction moved = transactions.suspend();

    Callable<Throwable> elsewhere =
        () -> {
          transactions.resume(moved);
          try {
            return catchThrowable(() -> work.inNewTransaction("a", database::work));
          } finally {
            transactions.rollback();
          }
        };

    assertThat(result(onNewThread(elsewhere))).isInstanceOf(LockBusyException.class);
  }

  @Test
  void aCommittedTransactionIsNotTakenForASuspendedOne() throws Exception {
    CompletableFuture<Throwable> afterwards = new CompletableFuture<>();
    Runnable followUp =
        () -> afterwards.complete(catchThrowable(() -> work.inNewTransaction("a", () -> 1)));

    work.fenced("a", () -> interpose(() -> {}, followUp));

    assertThat(result(afterwards)).isNull();
  }

  @Test
  void thousandsOfFencedNamesInOneTransactionLeaveNothingBehind() throws Exception {
    transactions.begin();
    for (int i = 0; i < 3000; i++) {
      work.fenced("item:" + i, () -> 1);
    }
    transactions.commit();

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(3000);
    assertThat(locks.list("", 10)).isEmpty();
  }

  @Test
  void aTimeoutFreesTheLocksAndRowsOfADeadThread() throws Exception {
    Callable<Hold> abandon =
        () -> {
          transactions.setTransactionTimeout(2);
          transactions.begin();
          work.fenced("a", database::work);
          return take("b");
        };
    Hold hold = result(onNewThread(abandon));

    until(() -> !hold.isValid() && locks.list("", 10).isEmpty());
    work.fenced("a", database::work);
    assertThat(database.committedWork()).isEqualTo(1);
  }

  @Test
  void aFlushMayLockAndFence() throws Exception {
    CompletableFuture<Throwable> inFlush = new CompletableFuture<>();
    Runnable flush =
        () ->
            inFlush.complete(
                catchThrowable(
                    () -> {
                      take("b");
                      work.fenced("c", database::work);
                    }));

    work.fenced("a", () -> interpose(flush, () -> {}));

    assertThat(result(inFlush)).isNull();
    assertThat(database.token("holdfast:c")).isPositive();
    assertThat(locks.list("", 10)).isEmpty();
  }

  @Test
  void anAsynchronousNewTransactionLeavesTheCallersLocksAlone() throws Exception {
    CompletableFuture<String> end = new CompletableFuture<>();
    transactions.begin();
    Hold hold = take("a");
    CompletionStage<String> inner = work.later(end);

    assertThat(hold.isValid()).isTrue();
    transactions.commit();
    end.complete("done");
    assertThat(result(inner.toCompletableFuture())).isEqualTo("done");
  }

  @Test
  void forkJoinTasksFenceOneAfterAnother() throws Exception {
    ForkJoinPool pool = new ForkJoinPool(3);
    try {
      List<Future<Boolean>> calls = new ArrayList<>();
      for (int i = 0; i < 60; i++) {
        calls.add(
            pool.submit(() -> work.fenced("a", () -> take("b").isValid() && database.work())));
      }
      for (Future<Boolean> call : calls) {
        assertThat(result(call)).isTrue();
      }
    } finally {
      pool.shutdownNow();
    }

    assertThat(database.committedWork()).isEqualTo(60);
  }

  @Test
  void aFenceAfterATimeoutIsRefused() throws Exception {
    transactions.begin();
    take("a");
    Transaction transaction = transactions.getTransaction();
    result(
        onNewThread(
            () -> {
              transaction.rollback();
              return true;
            }));

    assertThatIllegalStateException().isThrownBy(() -> work.fenced("a", database::work));
    transactions.rollback();
    assertThat(locks.list("", 10)).isEmpty();
  }

  @Test
  void aSecondGrantWaitsForTheFirstTransactionWhichRollsBack() throws Exception {
    transactions.begin();
    Hold first = take("a");
    work.fenced("a", database::work);
    Steps.lose(app, first);
    Future<Long> second = onNewThread(() -> work.fenced("a", () -> locks.currentHold().token()));
    until(() -> app.isLocked("a"));

    assertThat(second).isNotDone();
    assertThat(catchThrowable(transactions::commit)).isNotNull();
    assertThat(result(second)).isGreaterThan(first.token()).isEqualTo(database.token("holdfast:a"));
    assertThat(database.committedWork()).isZero();
  }

  @Test
  void shutdownWaitsForATransactionWithLocksOfTwoManagers() throws Exception {
    app.close();
    app = new App(Work.class).transactional().withManager("jobs").with(database).start();
    LockManager jobs = app.locks("jobs");
    var both = jobs.getMultiLock(app.locks().getLock("a"), jobs.getLock("b"));
    TransactionManager manager = app.get(TransactionManager.class);
    CompletableFuture<Hold> taken = new CompletableFuture<>();
    CompletableFuture<Boolean> goOn = new CompletableFuture<>();
    Future<Boolean> holder =
        onNewThread(
            () -> {
              manager.begin();
              taken.complete(both.lockForTransaction(ZERO));
              result(goOn);
              manager.commit();
              return true;
            });
    Hold hold = result(taken);
    Future<Boolean> waiter = onNewThread(() -> jobs.getLock("b").acquire(FOR_LONG).isValid());
    until(() -> jobs.getLock("b").info().waiters() == 1);
    Future<Boolean> stopped =
        onNewThread(
            () -> {
              app.stopContainer();
              return true;
            });

    assertThat(catchThrowable(() -> result(waiter)))
        .hasCauseInstanceOf(LockUnavailableException.class);
    assertThat(hold.isValid()).isTrue();
    goOn.complete(true);
    assertThat(result(holder) && result(stopped)).isTrue();
    assertThat(app.isLocked("a")).isFalse();
  }

  private Hold take(String name) throws InterruptedException {
    return locks.getLock(name).lockForTransaction(ZERO);
  }

  /** Registers as JPA does, which joins the transaction after the fence. */
  private boolean interpose(Runnable before, Runnable after) {
    app.get(TransactionSynchronizationRegistry.class)
        .registerInterposedSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                before.run();
              }

              @Override
              public void afterCompletion(int status) {
                after.run();
              }
            });
    return true;
  }
}
