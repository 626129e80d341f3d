package io.holdfast.internal.fence;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Standard SQL, one row at a time. It needs a database whose transactions go on after a duplicate
 * key.
 */
class StandardDialect implements Dialect {
  /** For drivers that throw no {@link SQLTimeoutException}: timeout expired, and cancelled. */
  private static final Set<String> TIMEOUTS = Set.of("HYT00", "HY008", "57014");

  @Override
  public @Nullable String record(Statements statements, SortedMap<String, Long> tokensById)
      throws SQLException {
    for (Map.Entry<String, Long> row : tokensById.entrySet()) {
      if (!recordOne(statements, row.getKey(), row.getValue())) {
        return row.getKey();
      }
    }
    return null;
  }

  private boolean recordOne(Statements statements, String id, long token) throws SQLException {
    // The second update is for a row that another transaction inserted after the first.
    if (update(statements, id, token)
        || insert(statements, id, token)
        || update(statements, id, token)) {
      return true;
    }
    Long recorded = statements.number("SELECT token FROM holdfast_fence WHERE id = ?", id);
    if (recorded != null && recorded > token) {
      return false;
    }
    // The row is newer than this transaction's snapshot, or was just deleted. Neither shows that
    // the lock was lost.
    throw new SQLTransactionRollbackException(
        "Another transaction changed a row of holdfast_fence; roll back and try again", "40001");
  }

  /** Returns false if there is no such row, or it has a greater token. */
  boolean update(Statements statements, String id, long token) throws SQLException {
    String sql = "UPDATE holdfast_fence SET token = ? WHERE id = ? AND token <= ?";
    return statements.update(sql, token, id, token) == 1;
  }

  /** Returns false if the row exists. */
  boolean insert(Statements statements, String id, long token) throws SQLException {
    try {
      statements.update("INSERT INTO holdfast_fence (id, token) VALUES (?, ?)", id, token);
      return true;
    } catch (SQLException e) {
      if (isDuplicateKey(e)) {
        return false;
      }
      throw e;
    }
  }

  private static boolean isDuplicateKey(SQLException e) {
    // Some databases have one SQLState, 23000, for the violation of any constraint.
    return "23505".equals(e.getSQLState()) || "23000".equals(e.getSQLState());
  }

  @Override
  public boolean isTimeout(SQLException e) {
    return e instanceof SQLTimeoutException || TIMEOUTS.contains(String.valueOf(e.getSQLState()));
  }

  /** The standard has one class of SQLStates for unknown names, syntax and access rights. */
  @Override
  public boolean isMissingTable(SQLException e) {
    return String.valueOf(e.getSQLState()).startsWith("42");
  }
}
