package io.holdfast.internal.fence;

import java.sql.SQLException;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** How one kind of database records tokens, and how it reports the failures that we explain. */
interface Dialect {

  /** Does what {@link FenceTable#record} describes, but throws the database's own exceptions. */
  @Nullable String record(Statements statements, SortedMap<String, Long> tokensById)
      throws SQLException;

  /** Tells whether a statement ran out of time, by our limit or by one of the database's. */
  boolean isTimeout(SQLException e);

  boolean isMissingTable(SQLException e);

  /**
   * Tells whether a connection that reports auto-commit is in an XA transaction all the same. JDBC
   * says that it cannot be, but some drivers differ.
   */
  default boolean isInXaTransaction(Statements statements) throws SQLException {
    return false;
  }
}
