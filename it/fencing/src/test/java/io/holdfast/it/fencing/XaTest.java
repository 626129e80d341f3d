package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.jta.TransactionManager;
import io.holdfast.Fenced;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.testing.JdbcSpy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code @Fenced} in JTA transactions, on each driver's XA data source. */
@MethodSource("pairsThatWait")
class XaTest extends OnEachDatabase {
  private Bank bank;
  private JdbcSpy spy;

  @ApplicationScoped
  static class Bank {
    private final DataSource accounts;
    private final LockManager locks;

    @Inject
    Bank(DataSource accounts, LockManager locks) {
      this.accounts = accounts;
      this.locks = locks;
    }

    /** Returns the token. */
    @Locked("a")
    @Fenced
    @Transactional
    public long deposit(Runnable afterwards) throws SQLException {
      try (Connection connection = accounts.getConnection()) {
        Sql.add(connection, 0, 10);
      }
      afterwards.run();
      return locks.currentHold().token();
    }

    @Locked("a")
    public <T> T locked(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("a")
    @Transactional
    public void fence(Connection connection) throws SQLException {
      locks.currentHold().fence(connection);
    }

    @Locked("a")
    @Transactional
    public long enlistFenceAndRead(XAConnection xa, Connection connection) throws Exception {
      TransactionManager.transactionManager().getTransaction().enlistResource(xa.getXAResource());
      locks.currentHold().fence(connection);
      return Sql.balance(connection, 0);
    }
  }

  XaTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  @BeforeEach
  void deploy() throws SQLException {
    Application application = closeLater(new Application(database, isolation, Bank.class));
    bank = application.get(Bank.class);
    spy = application.spy;
  }

  @Test
  void theTokenCommitsAndRollsBackWithTheMethod() throws Exception {
    long token = bank.deposit(() -> {});
    Runnable failing =
        () -> {
          throw new ArithmeticException();
        };
    assertThatThrownBy(() -> bank.deposit(failing)).isInstanceOf(ArithmeticException.class);

    assertThat(recorded("a")).isEqualTo(token);
    assertThat(balance()).isEqualTo(110);
  }

  @Test
  void theUsualCaseAddsOneStatement() throws Exception {
    bank.deposit(() -> {});
    long before = spy.statements();

    bank.deposit(() -> {});

    long ofTheBody = 2;
    assertThat(spy.statements() - before - ofTheBody).isEqualTo(1);
  }

  /** Unless a pool turns it off, the drivers of PostgreSQL and MariaDB report auto-commit there. */
  @Test
  void aDriversOwnXaConnectionIsFencedOnceItIsEnlisted() throws Exception {
    Connection first = fenced(hold("a"));
    XAConnection xa = database.connectXa();
    closeLater(xa::close);
    Connection connection = xa.getConnection();
    connection.setTransactionIsolation(isolation.level);
    Future<Long> balance = waiting(() -> bank.enlistFenceAndRead(xa, connection));

    database.execute("UPDATE account SET balance = 101");
    first.rollback();

    // PostgreSQL takes its snapshot as the first statement begins, before that waits.
    boolean older = database == Database.POSTGRESQL && isolation == Isolation.REPEATABLE_READ;
    assertThat(outcome(balance)).isEqualTo(older ? 100 : 101);
    assertThat(recorded("a")).isPositive();
  }

  @Test
  void aStaleHoldersMethodDoesNotRun() throws Exception {
    Callable<Long> overtaken =
        () -> {
          fenced(hold("a")).commit();
          return bank.deposit(
              () -> {
                throw new AssertionError("The body ran");
              });
        };

    assertLost("a", () -> bank.locked(overtaken));

    assertThat(balance()).isEqualTo(100);
  }

  @Test
  void theMethodWaitsForTheEarlierHolderAndLosesNoUpdate() throws Exception {
    Hold earlier = hold("a");
    Connection first = fenced(earlier);
    Future<Long> deposit = waiting(() -> bank.deposit(() -> {}));

    Sql.add(first, 0, 1);
    first.commit();

    if (isolation.failsOnNewerRow(database)) {
      assertSerializationFailure(
          () -> {
            try {
              outcome(deposit);
            } catch (IllegalStateException e) {
              throw e.getCause() instanceof SQLException cause ? cause : e;
            }
          });
      bank.deposit(() -> {});
    } else {
      outcome(deposit);
    }
    assertThat(balance()).isEqualTo(111);
    assertLost("a", () -> fenced(earlier));
  }

  @Test
  void aConnectionOutsideTheTransactionIsRefused() throws Exception {
    Connection outside = closeLater(database.connect());

    assertThatIllegalStateException()
        .isThrownBy(() -> bank.fence(outside))
        .withMessageContaining("auto-commit");

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isZero();
  }

  private long balance() throws SQLException {
    return database.number("SELECT balance FROM account WHERE id = 0");
  }
}
