package io.holdfast.internal.fence;

import java.sql.SQLException;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The standard steps, with the wait bounded as H2 2.2 and later allow. H2's query timeout would
 * stay set for the whole session, and does not end a wait for a row.
 */
final class H2Dialect extends StandardDialect {

  @Override
  public @Nullable String record(Statements statements, SortedMap<String, Long> tokensById)
      throws SQLException {
    return super.record(statements.withoutQueryTimeout(), tokensById);
  }

  /** Only a query can say how long it waits, so a subquery locks the row. */
  @Override
  boolean update(Statements statements, String id, long token) throws SQLException {
    String sql =
        "UPDATE holdfast_fence SET token = ? WHERE token <= ? AND id ="
            + " (SELECT id FROM holdfast_fence WHERE id = ? FOR UPDATE WAIT "
            + statements.secondsLeft()
            + ")";
    return statements.update(sql, token, token, id) == 1;
  }

  /** An insert waits for another of the same id for as long as the session's lock timeout. */
  @Override
  boolean insert(Statements statements, String id, long token) throws SQLException {
    Long before = statements.number("SELECT LOCK_TIMEOUT()");
    statements.update("SET LOCK_TIMEOUT " + statements.secondsLeft() * 1000);
    try {
      return super.insert(statements, id, token);
    } finally {
      statements.update("SET LOCK_TIMEOUT " + before);
    }
  }

  /** H2 has three SQLStates for it, from 42S02 to 42S04. */
  @Override
  public boolean isMissingTable(SQLException e) {
    return e.getErrorCode() >= 42102 && e.getErrorCode() <= 42104;
  }
}
