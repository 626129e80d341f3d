package io.holdfast.internal.fence;

import java.sql.SQLException;

/** PostgreSQL, where the standard steps fail because a duplicate key aborts the transaction. */
final class PostgresDialect extends UpsertDialect {
  private static final String QUERY_CANCELED = "57014";
  private static final String LOCK_NOT_AVAILABLE = "55P03";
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
}
