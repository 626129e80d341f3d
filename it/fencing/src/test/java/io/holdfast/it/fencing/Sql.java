package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The statements of the tests' own transactions. */
final class Sql {
  /** MariaDB's error under snapshot isolation, which has no SQLState of its own. */
  private static final int RECORD_HAS_CHANGED = 1020;

  private Sql() {}

  static boolean isSerializationFailure(SQLException e) {
    return "40001".equals(e.getSQLState()) || e.getErrorCode() == RECORD_HAS_CHANGED;
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static String text(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      assertThat(rows.next()).as("a row from %s", query).isTrue();
      return rows.getString(1);
    }
  }

  static long number(Connection connection, String query) throws SQLException {
    return Long.parseLong(text(connection, query));
  }

  static long balance(Connection connection, int account) throws SQLException {
    return number(connection, "SELECT balance FROM account WHERE id = " + account);
  }

  /** Reads and then writes, as an entity does. Only a lock makes that safe. */
  static void add(Connection connection, int account, long amount) throws SQLException {
    long balance = balance(connection, account) + amount;
    execute(connection, "UPDATE account SET balance = " + balance + " WHERE id = " + account);
  }
}
