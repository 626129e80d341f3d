package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.FenceDatabase.execute;
import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static jakarta.transaction.Transactional.TxType.NOT_SUPPORTED;
import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.Fenced;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.Locked;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fences and locks of a transaction that the database, the caller or the container has ended. */
class FenceAfterRollbackTest extends WithFenceDatabase {
  private static final long LATER_TOKEN = (1L << 53) - 1;
  private static final String BLOCKED =
      "SELECT count(*) FROM information_schema.sessions WHERE blocker_id IS NOT NULL";

  private Work work;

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
    @Retry(maxRetries = 1, jitter = 0, retryOn = SQLException.class)
    public <T> T retried(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional
    @OnAnotherThread
    @Retry(maxRetries = 1, jitter = 0, retryOn = SQLException.class)
    public <T> T retriedElsewhere(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("#{name}")
    @Fenced
    @Transactional
    public <T> T fenced(String name, Callable<T> body) throws Exception {
      return body.call();
    }

    @Transactional(NOT_SUPPORTED)
    public <T> T outside(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @InterceptorBinding
  @Retention(RUNTIME)
  @interface OnAnotherThread {}

  /** Runs each attempt on a new thread, and takes the transaction along. */
  @OnAnotherThread
  @Interceptor
  @Priority(Interceptor.Priority.PLATFORM_AFTER + 500)
  static class Mover {
    @Inject TransactionManager transactions;

    @AroundInvoke
    Object move(InvocationContext invocation) throws Exception {
      Transaction own = transactions.suspend();
      Callable<Object> attempt =
          () -> {
            transactions.resume(own);
            try {
              return invocation.proceed();
            } finally {
              transactions.suspend();
            }
          };
      try {
        return onNewThread(attempt).get();
      } catch (ExecutionException e) {
        throw (Exception) e.getCause();
      } finally {
        transactions.resume(own);
      }
    }
  }

  @BeforeEach
  void start() throws SQLException {
    deploy(Work.class, Mover.class);
    work = app.get(Work.class);
  }

  enum Retried {
    IN_PLACE,
    ON_ANOTHER_THREAD,
    IN_A_NESTED_CALL_WITH_ANOTHER_LOCK
  }

  /** The database rolls back its victim's whole transaction, and JTA hears nothing of it. */
  @ParameterizedTest
  @EnumSource
  void aRetryAfterADeadlockDoesNotCommitBehindALaterToken(Retried where) throws Exception {
    database.execute("CREATE TABLE account (id INT PRIMARY KEY, cents INT)");
    database.execute("INSERT INTO account VALUES (1, 0), (2, 0)");
    List<String> states = new ArrayList<>();
    try (Connection older = database.connect()) {
      older.setAutoCommit(false);
      execute(older, "SET LOCK_TIMEOUT 20000");
      execute(older, "UPDATE account SET cents = 1 WHERE id = 2");
      Callable<Boolean> body =
          () -> {
            if (!states.isEmpty()) {
              return database.work();
            }
            try (Connection own = database.pool().getConnection()) {
              execute(own, "UPDATE account SET cents = 2 WHERE id = 1");
              Future<Boolean> laterHolder =
                  onNewThread(
                      () -> {
                        execute(older, "UPDATE account SET cents = 1 WHERE id = 1");
                        execute(older, FenceDatabase.record("holdfast:a", LATER_TOKEN));
                        older.commit();
                        return true;
                      });
              until(() -> database.number(BLOCKED) == 1);
              try {
                execute(own, "UPDATE account SET cents = 2 WHERE id = 2");
              } catch (SQLException deadlock) {
                states.add(deadlock.getSQLState());
                result(laterHolder);
                throw deadlock;
              }
              return false;
            }
          };

      Callable<Boolean> retry =
          switch (where) {
            case IN_PLACE -> () -> work.retried("a", body);
            case ON_ANOTHER_THREAD -> () -> work.retriedElsewhere("a", body);
            case IN_A_NESTED_CALL_WITH_ANOTHER_LOCK ->
                () -> work.fenced("a", () -> work.retried("b", body));
          };

      Throwable refusal = catchThrowable(retry::call);

      assertThat(states).containsExactly("40001");
      assertThat(database.token("holdfast:a")).isEqualTo(LATER_TOKEN);
      assertThat(database.committedWork()).as("rows that the stale holder committed").isZero();
      assertThat(refusal).isInstanceOf(LockLostException.class);
    }
  }

  @Test
  void aTransactionThatWasGivenUpAndComesBackDoesNotCommitWithoutItsLock() throws Exception {
    transactions.begin();
    Transaction own = transactions.getTransaction();
    try (LockHandle held = app.other().getLock("b").acquire(ZERO)) {
      assertThatThrownBy(() -> locks.getLock("b").lockForTransaction(ZERO))
          .isInstanceOf(LockBusyException.class);
      held.ensureValid();
    }
    // The container cannot resume ours, because the method has left a transaction of its own open.
    assertThatThrownBy(() -> work.outside(this::begin)).isInstanceOf(IllegalStateException.class);
    transactions.rollback();
    transactions.resume(own);

    work.locked("a", database::work);

    assertThatThrownBy(transactions::commit).hasStackTraceContaining("its locks were released");
    assertThat(database.committedWork()).isZero();
  }

  private boolean begin() throws Exception {
    transactions.begin();
    return true;
  }
}
