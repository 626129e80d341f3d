package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.lose;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Fenced;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code @Fenced} and {@code Hold.fence} in JTA transactions. The suite "fencing" has the SQL. */
class FencedTest {
  private static final long FUTURE_TOKEN = (1L << 53) - 1;

  /** With one connection, a thread that waited for a second would wait for itself. */
  private final FenceDatabase database = new FenceDatabase(1, true);

  private final FenceDatabase audit = new FenceDatabase();
  private final FenceDatabase withoutJta = new FenceDatabase(1, false);
  private App app;
  private LockManager locks;
  private Work work;
  private TransactionManager transactions;

  @ApplicationScoped
  static class Work {
    @Locked("#{name}")
    @Fenced
    @Transactional(dontRollbackOn = RuntimeException.class)
    public <T> T fenced(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{names[*]}")
    @Fenced
    @Transactional
    public <T> T all(Callable<T> body, String... names) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    public <T> T inCallersTransaction(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional(REQUIRES_NEW)
    public <T> T inNewTransaction(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced("audit")
    @Transactional(REQUIRES_NEW)
    public <T> T audited(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @UseLockManager("hasty")
    @Fenced
    @Transactional
    public <T> T hastily(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced("withoutJta")
    @Transactional
    public <T> T withoutJta(String name, Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @BeforeEach
  void start() throws SQLException {
    app =
        new App(Work.class)
            .transactional()
            .with("holdfast.wait", "60s")
            .withManager("hasty")
            .with("holdfast.managers.hasty.wait", "0")
            .with(database.withTables())
            .with(NamedLiteral.of("audit"), audit.withTables())
            .with(NamedLiteral.of("withoutJta"), withoutJta.withTables())
            .start();
    locks = app.locks();
    work = app.get(Work.class);
    transactions = app.get(TransactionManager.class);
  }

  @AfterEach
  void nothingStaysLocked() throws Exception {
    try (database;
        audit;
        withoutJta;
        App stopping = app) {
      assertThat(transactions.suspend()).isNull();
      until(() -> stopping.locks().list("", 10).isEmpty());
    }
  }

  @Test
  void commitsEachTokenWithTheWork() throws Exception {
    Hold hold =
        work.all(
            () -> {
              database.work();
              assertThat(database.token("holdfast:a")).as("before the commit").isZero();
              return locks.currentHold();
            },
            "a",
            "b");

    assertThat(database.committedWork()).isEqualTo(1);
    assertThat(database.token("holdfast:a")).isEqualTo(hold.token("a"));
    assertThat(database.token("holdfast:b")).isEqualTo(hold.token("b"));
  }

  @Test
  void aStaleHolderRunsNothingAndRollsBackWhateverItsCallerDoes() throws Exception {
    database.execute(FenceDatabase.record("holdfast:a", FUTURE_TOKEN));
    transactions.begin();
    database.work();

    assertThatThrownBy(() -> work.fenced("a", FencedTest::mustNotRun))
        .isInstanceOfSatisfying(
            LockLostException.class,
            lost -> {
              assertThat(lost.reason()).isEqualTo(Reason.REMOVED);
              assertThat(lost.lockName()).isEqualTo("a");
            });

    assertThatThrownBy(transactions::commit).isInstanceOf(RollbackException.class);
    assertThat(database.committedWork()).isZero();
    assertThat(database.token("holdfast:a")).isEqualTo(FUTURE_TOKEN);
  }

  @Test
  void oneStaleMemberIsNamedAndRecordsNoOther() throws Exception {
    database.execute(FenceDatabase.record("holdfast:b", FUTURE_TOKEN));

    assertThatThrownBy(() -> work.all(FencedTest::mustNotRun, "a", "b", "c"))
        .isInstanceOfSatisfying(
            LockLostException.class, lost -> assertThat(lost.lockName()).isEqualTo("b"));

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(1);
  }

  @Test
  void aRefusedHoldIsLostAndBlocksNobodyEvenIfItsOwnerSkipsTheUnlock() throws Exception {
    database.execute(FenceDatabase.record("holdfast:a", FUTURE_TOKEN));
    DistributedLock lock = locks.getLock("a");
    lock.lock();
    CompletableFuture<Boolean> told = new CompletableFuture<>();
    lock.currentHold().onLost(() -> told.complete(true));

    assertThatThrownBy(() -> work.fenced("a", FencedTest::mustNotRun))
        .isInstanceOf(LockLostException.class);

    assertThat(result(told)).isTrue();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    until(() -> !app.isLocked("a"));
  }

  @Test
  void oneHoldPassesInNestedCallsAndInOneTransactionAfterAnother() throws Exception {
    DistributedLock lock = locks.getLock("a");
    long token = lock.lockAndGetToken();
    try {
      work.fenced("a", () -> work.all(database::work, "a", "b"));
      work.inNewTransaction("a", database::work);
    } finally {
      lock.unlock();
    }

    assertThat(database.committedWork()).isEqualTo(2);
    assertThat(database.token("holdfast:a")).isEqualTo(token);
  }

  @Test
  void fencesOnlyTheCallsOwnNamesOfAHoldThatItReenters() throws Exception {
    transactions.begin();
    Hold both = locks.getMultiLock("a", "b").lockForTransaction(ZERO);
    work.inCallersTransaction("b", database::work);
    transactions.commit();

    assertThat(database.token("holdfast:a")).isZero();
    assertThat(database.token("holdfast:b")).isEqualTo(both.token("b"));
  }

  @Test
  void aRowThatStaysLockedIsBusy() throws Exception {
    try (Connection other = lockRow("holdfast:a")) {
      assertThatThrownBy(() -> work.hastily("a", FencedTest::mustNotRun))
          .isInstanceOf(LockBusyException.class)
          .hasMessageContainingAll("'a'", "holdfast_fence");
      other.rollback();
    }
  }

  @Test
  void aHoldThatIsLostWhileItWaitsForItsRowRunsNothing() throws Exception {
    String waiting =
        "SELECT count(*) FROM information_schema.sessions"
            + " WHERE executing_statement LIKE '%holdfast_fence%' AND session_id <> session_id()";
    try (Connection other = lockRow("holdfast:a")) {
      CompletableFuture<Object> call = onNewThread(() -> work.fenced("a", FencedTest::mustNotRun));
      until(() -> database.number(waiting) == 1);
      locks.getLock("a").forceUnlock();
      other.rollback();

      assertThatThrownBy(() -> result(call)).hasCauseInstanceOf(LockLostException.class);
      assertThat(database.token("holdfast:a")).isZero();
    }
  }

  @Test
  void aCallWithNoTransactionOrADoomedOneIsRefused() throws Exception {
    assertThatIllegalStateException()
        .isThrownBy(() -> work.inCallersTransaction("a", FencedTest::mustNotRun))
        .withMessageContainingAll("Work.inCallersTransaction(", "@Transactional");

    transactions.begin();
    transactions.setRollbackOnly();
    assertThatIllegalStateException()
        .isThrownBy(() -> work.inCallersTransaction("a", FencedTest::mustNotRun))
        .withMessageContaining("marked for rollback");
    transactions.rollback();
  }

  @Test
  void aDataSourceOutsideTheTransactionIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> work.withoutJta("a", FencedTest::mustNotRun))
        .withMessageContainingAll("auto-commit", "JTA");
  }

  @Test
  void aMissingTableIsNoLossAndQuotesTheDdl() throws Exception {
    database.execute("DROP TABLE holdfast_fence");

    assertThatIllegalStateException()
        .isThrownBy(() -> work.fenced("a", FencedTest::mustNotRun))
        .withMessageContaining(
            "CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)")
        .withCauseInstanceOf(SQLException.class);
  }

  @Test
  void aNewTransactionDoesNotWaitForTheOneThatItSuspended() throws Exception {
    work.fenced(
        "a",
        () -> {
          assertThatIllegalStateException()
              .isThrownBy(() -> work.inNewTransaction("a", FencedTest::mustNotRun))
              .withMessageContainingAll("'a'", "suspended transaction", "REQUIRES_NEW");
          return database.work();
        });

    assertThat(database.committedWork()).as("the outer transaction's").isEqualTo(1);
  }

  @Test
  void norForOneThatWasSuspendedInCode() throws Exception {
    try (LockHandle hold = locks.getLock("a").acquire(ZERO)) {
      transactions.begin();
      fence(hold, audit);
      Transaction outer = transactions.suspend();
      transactions.begin();
      assertThatIllegalStateException()
          .isThrownBy(() -> fence(hold, audit))
          .withMessageContaining("suspended transaction");
      transactions.rollback();
      transactions.resume(outer);
      transactions.commit();

      transactions.begin();
      fence(hold, audit);
      transactions.commit();
      assertThat(audit.token("holdfast:a")).isEqualTo(hold.token());
    }
  }

  @Test
  void norWithANewHoldAfterTheFirstWasLost() {
    Callable<Object> again =
        () -> {
          lose(app, locks.currentHold());
          try (LockHandle afresh = locks.getLock("a").acquire(Duration.ofSeconds(20))) {
            return work.audited("b", () -> fence(afresh, audit));
          }
        };

    assertThatIllegalStateException()
        .isThrownBy(() -> work.audited("a", again))
        .withMessageContaining("suspended transaction");
  }

  @Test
  void aNewTransactionMayFenceAnotherNameOrDatabase() throws Exception {
    work.fenced("a", () -> work.audited("a", () -> work.audited("b", audit::work)));

    assertThat(audit.committedWork()).isEqualTo(1);
    assertThat(audit.token("holdfast:a")).isPositive().isEqualTo(database.token("holdfast:a"));
  }

  @Test
  void aRefusalInCodeStopsTheCommitToo() throws Exception {
    database.execute(FenceDatabase.record("holdfast:a", FUTURE_TOKEN));
    LockHandle hold = locks.getLock("a").acquire(ZERO);
    transactions.begin();
    database.work();

    assertThatThrownBy(() -> fence(hold, database)).isInstanceOf(LockLostException.class);

    assertThatThrownBy(transactions::commit).isInstanceOf(RollbackException.class);
    assertThat(database.committedWork()).isZero();
  }

  @Test
  void aReadLockCannotBeFencedEvenWhereTheTransactionMayWrite() throws Exception {
    transactions.begin();
    locks.getLock("a").lockForTransaction(ZERO);
    Hold reader = locks.getReadWriteLock("a").readLock().lockForTransaction(ZERO);

    assertThatIllegalStateException()
        .isThrownBy(() -> fence(reader, database))
        .withMessageContaining("shared");
    transactions.rollback();
  }

  private static boolean fence(Hold hold, FenceDatabase in) throws SQLException {
    try (Connection connection = in.pool().getConnection()) {
      hold.fence(connection);
      return true;
    }
  }

  private Connection lockRow(String key) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    FenceDatabase.execute(connection, FenceDatabase.record(key, 1));
    return connection;
  }

  private static Object mustNotRun() {
    throw new AssertionError("The body ran");
  }
}
