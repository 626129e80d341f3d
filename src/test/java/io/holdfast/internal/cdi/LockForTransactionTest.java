package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockForTransactionTest {
  private static final Duration LONG = Duration.ofSeconds(20);

  private static App app;
  private static LockManager locks;
  private static Work work;
  private static TransactionManager transactions;

  @ApplicationScoped
  static class Work {
    @Locked(value = "#{name}", waitTime = "0")
    @Transactional
    public <T> T locked(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Transactional(REQUIRES_NEW)
    public <T> T inNewTransaction(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Work.class).transactional().withManager("jobs").start();
    locks = app.locks();
    work = app.get(Work.class);
    transactions = app.get(TransactionManager.class);
  }

  @AfterEach
  void nothingStaysLocked() throws Exception {
    assertThat(transactions.suspend()).isNull();
    assertThat(locks.list("", 10)).isEmpty();
    assertThat(app.locks("jobs").list("", 10)).isEmpty();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keepsTheLockUntilTheTransactionHasEnded(boolean commit) throws Exception {
    DistributedLock lock = locks.getLock("a");
    AtomicBoolean lockedAtTheEnd = new AtomicBoolean();
    transactions.begin();
    Hold hold = lock.lockForTransaction(ZERO);
    beforeCommit(() -> lockedAtTheEnd.set(app.isLocked("a")));

    assertThat(hold).isNotInstanceOf(AutoCloseable.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(lock.currentHold().token()).isEqualTo(hold.token());
    boolean takenElsewhere = result(onNewThread(() -> lock.tryLock()));
    assertThat(takenElsewhere).isFalse();
    if (commit) {
      transactions.commit();
    } else {
      transactions.rollback();
    }

    assertThat(lockedAtTheEnd.get()).isEqualTo(commit);
    assertThat(hold.isValid()).isFalse();
  }

  @Test
  void theTransactionReentersInCodeAndByAnnotationOnAnyThread() throws Exception {
    transactions.begin();
    long token = take("a").token();
    Callable<Long> annotated = () -> work.locked("a", () -> locks.currentHold().token());

    assertThat(take("a").token()).isEqualTo(token);
    assertThat(annotated.call()).isEqualTo(token);
    assertThat(work.inNewTransaction(() -> take("a").token())).isEqualTo(token);
    assertThat(app.isLocked("a")).as("after the inner transaction").isTrue();

    Transaction moved = transactions.suspend();
    Callable<Long> elsewhere =
        () -> {
          transactions.resume(moved);
          long seen = locks.getMultiLock("a", "b").lockForTransaction(ZERO).token("a");
          transactions.commit();
          return seen;
        };
    assertThat(result(onNewThread(elsewhere))).isEqualTo(token);
  }

  @Test
  void extendingAReenteredMemberExtendsTheHoldThatItRestsOn() throws Exception {
    transactions.begin();
    Hold both =
        locks.getMultiLock("a", "b").withLease(Duration.ofMinutes(1)).lockForTransaction(ZERO);
    Hold member = take("a");

    member.extend(Duration.ofHours(1));

    assertThat(member.remaining()).isGreaterThan(Duration.ofMinutes(59));
    assertThat(both.remaining()).isGreaterThan(Duration.ofMinutes(59));
    transactions.commit();
  }

  @Test
  void aThreadsOwnHoldOutlastsItsUnlockUntilTheCommit() throws Exception {
    DistributedLock lock = locks.getLock("a");
    transactions.begin();
    long token = lock.lockAndGetToken();
    Hold hold = lock.lockForTransaction(ZERO);
    lock.unlock();

    assertThat(hold.token()).isEqualTo(token);
    assertThat(app.isLocked("a")).isTrue();
    transactions.commit();
  }

  @Test
  void aLossStopsTheCommitEvenDuringTheFlush() throws Exception {
    transactions.begin();
    Hold hold = take("a");
    beforeCommit(() -> lose(app, hold));

    assertThatThrownBy(transactions::commit)
        .isInstanceOf(RollbackException.class)
        .hasCauseInstanceOf(LockLostException.class);
  }

  @Test
  void aLostLockIsNotTakenAfreshByTheSameTransaction() throws Exception {
    transactions.begin();
    lose(app, take("a"));

    assertThatThrownBy(() -> take("a")).isInstanceOf(LockLostException.class);
    assertThatThrownBy(transactions::commit).isInstanceOf(RollbackException.class);
  }

  @Test
  void anEnclosingLockedMethodReportsTheLossItself() {
    Callable<Object> body =
        () -> {
          lose(app, take("b"));
          return null;
        };

    assertThatThrownBy(() -> work.locked("a", body))
        .isInstanceOfSatisfying(
            LockLostException.class, lost -> assertThat(lost.lockName()).isEqualTo("b"));
  }

  @Test
  void aFixedLeaseThatRunsOutStopsTheCommit() throws Exception {
    transactions.begin();
    locks.getLock("a").withLease(Duration.ofMillis(500)).lockForTransaction(LONG);
    until(() -> !app.isLocked("a"));

    assertThatThrownBy(transactions::commit).hasCauseInstanceOf(LockLostException.class);
  }

  @Test
  void aBusyLockLeavesTheTransactionUsableAndNothingElseHeld() throws Exception {
    try (LockHandle held = app.other().getLock("b").acquire(ZERO)) {
      transactions.begin();
      assertThatThrownBy(() -> locks.getMultiLock("a", "b").lockForTransaction(ZERO))
          .isInstanceOf(LockBusyException.class);
      assertThat(app.isLocked("a")).isFalse();
      transactions.commit();
      assertThat(held.isValid()).isTrue();
    }
  }

  @Test
  void oneNameInTwoManagersIsTwoLocks() throws Exception {
    DistributedLock ofJobs = app.locks("jobs").getLock("a");
    transactions.begin();
    take("a");
    assertThat(ofJobs.isLocked()).isFalse();

    Hold both = locks.getMultiLock(locks.getLock("a"), ofJobs).lockForTransaction(ZERO);

    assertThat(ofJobs.isLocked()).isTrue();
    assertThatIllegalArgumentException().isThrownBy(() -> both.token("a"));
    transactions.commit();
  }

  @Test
  void aTransactionThatEndsDuringTheWaitIsGivenNothing() throws Exception {
    CompletableFuture<Transaction> begun = new CompletableFuture<>();
    CompletableFuture<Hold> call;
    try (LockHandle held = app.other().getLock("a").acquire(ZERO)) {
      call =
          onNewThread(
              () -> {
                transactions.begin();
                begun.complete(transactions.getTransaction());
                return locks.getLock("a").lockForTransaction(LONG);
              });
      until(() -> app.waiters("a") == 1);
      result(begun).rollback();
      held.ensureValid();
    }

    assertThatThrownBy(() -> result(call)).hasCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void needsATransactionThatCanCommit() throws Exception {
    assertThatIllegalStateException()
        .isThrownBy(() -> take("a"))
        .withMessageContainingAll("'a'", "no JTA transaction");

    transactions.begin();
    transactions.setRollbackOnly();
    assertThatIllegalStateException()
        .isThrownBy(() -> take("a"))
        .withMessageContaining("marked for rollback");
    transactions.rollback();
  }

  @Test
  void needsEveryManagerToBeTheContainers() throws Exception {
    DistributedLock foreign = app.other().getLock("b");
    transactions.begin();
    for (DistributedLock lock :
        new DistributedLock[] {foreign, locks.getMultiLock(locks.getLock("a"), foreign)}) {
      assertThatIllegalStateException()
          .isThrownBy(() -> lock.lockForTransaction(ZERO))
          .withMessageContaining("LockManager.create");
    }
    transactions.commit();
  }

  @Test
  void anInterruptedThreadIsRefusedEvenOnReentry() throws Exception {
    transactions.begin();
    take("a");
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> take("a")).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    transactions.commit();
  }

  private static Hold take(String name) throws InterruptedException {
    return locks.getLock(name).lockForTransaction(ZERO);
  }

  private static void beforeCommit(Runnable flush) throws Exception {
    transactions
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                flush.run();
              }

              @Override
              public void afterCompletion(int status) {}
            });
  }
}
