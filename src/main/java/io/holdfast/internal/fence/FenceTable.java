package io.holdfast.internal.fence;

import io.holdfast.internal.text.Sha256;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The table {@code holdfast_fence}, which has the greatest token recorded for each lock.
 *
 * <p>The transaction is the application's. Nothing here commits, rolls back or sets a savepoint,
 * which JTA pools forbid, and no setting of the connection stays changed.
 */
public final class FenceTable {
  private static final String DDL =
      "CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)";

  /** The limit for a query that waits for no row. */
  private static final Duration ANSWER_TIME = Duration.ofSeconds(30);

  private FenceTable() {}

  /** Returns the id of a lock's row: the SHA-256 of its prefix and name, in lower-case hex. */
  public static String id(String key) {
    return Sha256.hex(key);
  }

  /**
   * Tells whether the connection's statements belong to a transaction.
   *
   * @param jta whether a JTA transaction is active on this thread
   */
  public static boolean isInTransaction(Connection connection, boolean jta) throws SQLException {
    if (!connection.getAutoCommit()) {
      return true;
    }
    return jta && dialectOf(connection).isInXaTransaction(new Statements(connection, ANSWER_TIME));
  }

  /**
   * Locks the rows in the map's order, and records the tokens. An equal token passes. Unless this
   * returns null, some tokens may have been written, and the transaction must roll back.
   *
   * @param wait how long to wait for rows that other transactions have locked. JDBC counts in
   *     seconds, so it is rounded up, to at least one.
   * @return null if all were recorded, or else the id of a row that has a greater token
   * @throws SQLTimeoutException if a row was not free within the wait
   * @throws SQLException if the database fails. For a missing table, the message quotes the DDL.
   */
  public static @Nullable String record(
      Connection connection, SortedMap<String, Long> tokensById, Duration wait)
      throws SQLException {
    Dialect dialect = dialectOf(connection);
    try {
      return dialect.record(new Statements(connection, wait), tokensById);
    } catch (SQLException e) {
      if (dialect.isTimeout(e)) {
        throw new SQLTimeoutException(
            "A row of holdfast_fence was not free in time", e.getSQLState(), e.getErrorCode(), e);
      }
      if (dialect.isMissingTable(e)) {
        throw new SQLException(
            "Fencing cannot use the table holdfast_fence. If it is missing, create it with: " + DDL,
            e.getSQLState(),
            e.getErrorCode(),
            e);
      }
      throw e;
    }
  }

  private static Dialect dialectOf(Connection connection) throws SQLException {
    return switch (String.valueOf(connection.getMetaData().getDatabaseProductName())) {
      case "PostgreSQL" -> new PostgresDialect();
      case "MariaDB", "MySQL" -> new MariaDbDialect();
      case "H2" -> new H2Dialect();
      default -> new StandardDialect();
    };
  }
}
