package io.holdfast.internal.fence;

import java.sql.SQLException;

/** PostgreSQL, where the standard steps fail because a duplicate key aborts the transaction. */
final class PostgresDialect extends UpsertDialect {
  private static final String QUERY_CANCELED = "57014";
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String NO_ACTIVE_TRANSACTION = "25P01";
  private static final String UNDEFINED_TABLE = "42P01";

  @Override
  String onDuplicateKey() {
    return "ON CONFLICT (id) DO UPDATE SET token = EXCLUDED.token"
        + " WHERE holdfast_fence.token <= EXCLUDED.token";
  }

  @Override
  boolean provesAllRecorded(int count, int rows) {
    return count == rows;
  }

  /** Without the cast, the ids would be compared as text, for which the key's index is no use. */
  @Override
  String selectToken() {
    return "SELECT token FROM holdfast_fence WHERE id = CAST(? AS CHAR(64)) FOR UPDATE";
  }

  @Override
  public boolean isTimeout(SQLException e) {
    return QUERY_CANCELED.equals(e.getSQLState()) || LOCK_NOT_AVAILABLE.equals(e.getSQLState());
  }

  @Override
  public boolean isMissingTable(SQLException e) {
    return UNDEFINED_TABLE.equals(e.getSQLState());
  }

  /**
   * Newer drivers report auto-commit in an XA transaction. No query tells whether one is open, but
   * {@code LOCK TABLE} fails outside it. This is the weakest lock, on a table that all may read.
   */
  @Override
  public boolean isInXaTransaction(Statements statements) throws SQLException {
    try {
      statements.update("LOCK TABLE pg_catalog.pg_am IN ACCESS SHARE MODE");
      return true;
    } catch (SQLException e) {
      if (NO_ACTIVE_TRANSACTION.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }
}
