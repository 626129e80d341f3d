package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The parts of the standard SQL that HSQLDB does not reach: a query timeout that works, and the
 * SQLState 23000 for a duplicate key. MariaDB has both, and here goes by an unknown name.
 */
@CsvSource("MARIADB, READ_COMMITTED")
class StandardSqlTest extends OnEachDatabase {

  StandardSqlTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  @Test
  void theQueryTimeoutEndsTheWaitAsBusy() throws Exception {
    fenced(hold("a"));
    Hold hold = hold(manager("wait=0"), "a");
    Connection connection = unknownDatabase();
    database.setLockTimeout(connection, 600);

    assertThatThrownBy(() -> hold.fence(connection)).isInstanceOf(LockBusyException.class);
  }

  @Test
  void aDuplicateKeyLeadsToTheTokensBeingCompared() throws Exception {
    Hold earlier = hold("a");
    Connection first = fenced(hold("a"));
    Future<Connection> fencing = waitingToFence(earlier, unknownDatabase());

    first.commit();

    assertLost("a", () -> outcome(fencing));
    assertThat(recorded("a")).isGreaterThan(earlier.token());
  }

  private Connection unknownDatabase() throws SQLException {
    Connection real = transaction();
    return answering(
        Connection.class,
        real,
        "getMetaData",
        answering(DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductName", "Other"));
  }

  /** Returns the target with another answer for one method. */
  private static <T> T answering(Class<T> type, T target, String name, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            StandardSqlTest.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals(name) ? answer : method.invoke(target, arguments)));
  }
}
