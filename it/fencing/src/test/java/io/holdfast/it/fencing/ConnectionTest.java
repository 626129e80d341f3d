package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.testing.JdbcSpy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** What fencing asks of the application's connection, and what it does with it. */
@MethodSource("everyPair")
class ConnectionTest extends OnEachDatabase {

  ConnectionTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  @Test
  void autoCommitIsRefused() throws Exception {
    Hold hold = hold("a");
    Connection connection = closeLater(database.connect());

    assertThatIllegalStateException()
        .isThrownBy(() -> hold.fence(connection))
        .withMessageContaining("auto-commit");

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isZero();
  }

  @Test
  void aSharedHoldIsRefused() throws Exception {
    LockManager locks = manager();
    JdbcSpy spy = new JdbcSpy();
    Connection connection = spy.watch(Connection.class, transaction());

    for (DistributedLock lock :
        List.of(locks.getReadWriteLock("read").readLock(), locks.getSemaphore("permit", 2))) {
      Hold shared = closeLater(lock.acquire(Duration.ZERO));
      assertThatIllegalStateException().isThrownBy(() -> shared.fence(connection));
    }

    assertThat(spy.statements()).isZero();
  }

  @Test
  void theErrorForAMissingTableQuotesTheDdl() throws Exception {
    database.execute("DROP TABLE holdfast_fence");
    Hold hold = hold("a");
    SQLException own =
        catchThrowableOfType(
            SQLException.class, () -> database.execute("DELETE FROM holdfast_fence"));

    SQLException ours = catchThrowableOfType(SQLException.class, () -> fenced(hold));

    assertThat((Throwable) ours)
        .hasMessageContaining(Database.DDL)
        .hasCauseInstanceOf(SQLException.class);
    assertThat(ours.getSQLState()).isEqualTo(own.getSQLState());
  }

  @Test
  void theUsualCaseIsOneStatement() throws Exception {
    fenced(hold("a", "b", "c")).commit();

    assertThat(statementsToFence(hold("a"))).isEqualTo(1);
    assertThat(statementsToFence(hold("a", "b", "c"))).isEqualTo(database.hasUpsert() ? 1 : 3);
  }

  @Test
  void theConnectionAndItsTransactionAreLeftAsTheyWere() throws Exception {
    fenced(hold("existing")).commit();
    Connection connection = transaction();
    database.setLockTimeout(connection, 7);
    String timeouts = database.timeouts(connection);
    Sql.add(connection, 0, 1);
    JdbcSpy spy = new JdbcSpy();

    hold("existing", "new").fence(spy.watch(Connection.class, connection));

    List<String> calls = spy.calls();
    assertThat(calls)
        .isSubsetOf(
            "getAutoCommit",
            "getMetaData",
            "prepareStatement",
            "setQueryTimeout",
            "setObject",
            "executeUpdate",
            "executeQuery",
            "close");
    assertThat(Collections.frequency(calls, "close"))
        .isEqualTo(Collections.frequency(calls, "prepareStatement"));
    assertThat(database.timeouts(connection)).isEqualTo(timeouts);
    assertThat(Sql.balance(connection, 0)).as("not rolled back").isEqualTo(101);
    connection.rollback();
    assertThat(Sql.balance(connection, 0)).as("not committed").isEqualTo(100);
    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(1);
  }

  private long statementsToFence(Hold hold) throws SQLException {
    JdbcSpy spy = new JdbcSpy();
    Connection connection = transaction();
    hold.fence(spy.watch(Connection.class, connection));
    connection.commit();
    return spy.statements();
  }
}
