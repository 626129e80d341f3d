package io.holdfast.internal.fence;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Objects;

/**
 * MariaDB and MySQL. The standard steps would update a missing row, which at REPEATABLE READ locks
 * the gap around it. The first holders even of different names would then block each other.
 */
final class MariaDbDialect extends UpsertDialect {
  private static final int NO_SUCH_TABLE = 1146;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int STATEMENT_TIMEOUT = 1969;

  @Override
  String onDuplicateKey() {
    return "ON DUPLICATE KEY UPDATE token = GREATEST(token, VALUES(token))";
  }

  /**
   * A changed row counts 2, and a new one 1. An unchanged row, whose token was equal or greater,
   * counts 1 or 0 by the driver's settings. So only a 2 for every row leaves no doubt.
   */
  @Override
  boolean provesAllRecorded(int count, int rows) {
    return count == 2 * rows;
  }

  /** A plain query would read from the transaction's snapshot, which may be older. */
  @Override
  String selectToken() {
    return "SELECT token FROM holdfast_fence WHERE id = ? FOR UPDATE";
  }

  @Override
  public boolean isTimeout(SQLException e) {
    return e instanceof SQLTimeoutException
        || e.getErrorCode() == LOCK_WAIT_TIMEOUT
        || e.getErrorCode() == STATEMENT_TIMEOUT;
  }

  @Override
  public boolean isMissingTable(SQLException e) {
    return e.getErrorCode() == NO_SUCH_TABLE;
  }

  /**
   * The drivers of both report auto-commit in an XA transaction. Only MariaDB has this variable,
   * and only it runs such a comment, so MySQL answers no.
   */
  @Override
  public boolean isInXaTransaction(Statements statements) throws SQLException {
    return Objects.equals(statements.number("SELECT /*M! @@in_transaction + */ 0"), 1L);
  }
}
