package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.testing.Timing.LONG;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockDeadlockException;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Circles through {@code @Locked} calls and through what transactions keep. */
class DeadlockTest {
  private static App app;
  private static Work work;
  private static TransactionManager transactions;

  @ApplicationScoped
  static class Work {
    @Locked(value = "#{name}", waitTime = "1m")
    @Transactional
    public Object locked(String name, Callable<?> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{name}", waitTime = "20s", onBusy = Locked.OnBusy.SKIP)
    public void unlessBusy(String name, Runnable body) {
      body.run();
    }

    @Transactional
    public Object inTransaction(Callable<?> body) throws Exception {
      return body.call();
    }

    @Transactional(REQUIRES_NEW)
    public Object inNewTransaction(Callable<?> body) throws Exception {
      return body.call();
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Work.class).transactional().with("holdfast.deadlocks", "refuse").start();
    work = app.get(Work.class);
    transactions = app.get(TransactionManager.class);
  }

  @AfterEach
  void nothingStaysLocked() throws Exception {
    assertThat(transactions.suspend()).isNull();
    until(() -> app.locks().list("", 10).isEmpty());
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aTransactionThatKeepsALockAfterItsCallIsRefusedAndRolledBack() throws Exception {
    CompletableFuture<?> rival = rivalHoldingBThenWaitingForA();

    assertRefused(
        () ->
            work.inTransaction(
                () -> {
                  work.locked("a", () -> null);
                  return work.locked("b", () -> null);
                }));

    result(rival);
  }

  @Test
  void aSuspendedTransactionsLocksCountForItsThread() throws Exception {
    CompletableFuture<?> rival = rivalHoldingBThenWaitingForA();

    assertRefused(
        () ->
            work.inTransaction(
                () -> {
                  take("a");
                  return work.inNewTransaction(() -> take("b"));
                }));

    result(rival);
  }

  @Test
  void aTransactionTakesItsLocksToAnotherThread() throws Exception {
    CompletableFuture<?> rival = rivalHoldingBThenWaitingForA();
    Transaction moved = result(onNewThread(DeadlockTest::suspendedWithA));
    transactions.resume(moved);

    assertRefused(() -> take("b"));

    transactions.rollback();
    result(rival);
  }

  @Test
  void aThreadThatHasHandedItsTransactionOnIsInNoCircleThroughIt() throws Exception {
    CompletableFuture<?> rival = rivalHoldingBThenWaitingForA();
    Transaction handedOn = suspendedWithA();

    assertThatThrownBy(() -> app.locks().getLock("b").acquire(ofSeconds(4)))
        .isExactlyInstanceOf(LockBusyException.class);

    handedOn.rollback();
    result(rival);
  }

  @Test
  void aMethodThatSkipsWaitsOnWhileALongerWaitIsRefused() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    CompletableFuture<?> longer =
        onNewThread(
            () ->
                work.locked(
                    "b",
                    () -> {
                      until(() -> app.isLocked("a"));
                      return work.locked("a", () -> null);
                    }));
    until(() -> app.isLocked("b"));

    work.unlessBusy("a", () -> work.unlessBusy("b", () -> ran.set(true)));

    assertThat(ran).isTrue();
    assertThatThrownBy(() -> result(longer)).hasCauseInstanceOf(LockDeadlockException.class);
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatExceptionOfType(LockDeadlockException.class)
        .isThrownBy(call)
        .satisfies(e -> assertThat(e.cycle()).containsExactly("b", "a"));
  }

  /** On a node that only logs, so that its wait is never the one to be refused. */
  private static CompletableFuture<?> rivalHoldingBThenWaitingForA() {
    DistributedLock a = app.other().getLock("a");
    DistributedLock b = app.other().getLock("b");
    CompletableFuture<?> rival =
        onNewThread(
            () -> {
              b.lock();
              until(a::isLocked);
              a.lock();
              a.unlock();
              b.unlock();
              return null;
            });
    until(b::isLocked);
    return rival;
  }

  private static Transaction suspendedWithA() throws Exception {
    transactions.begin();
    take("a");
    return transactions.suspend();
  }

  private static Hold take(String name) throws InterruptedException {
    return app.locks().getLock(name).lockForTransaction(LONG);
  }
}
