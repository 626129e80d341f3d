package io.holdfast.internal.fence;

import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** One statement inserts or locks all the rows, in the order given, and never lowers a token. */
abstract class UpsertDialect implements Dialect {

  /** Returns what follows the values of the insert. */
  abstract String onDuplicateKey();

  /** Tells whether the update count proves that no row had a greater token. */
  abstract boolean provesAllRecorded(int count, int rows);

  /** Returns a query for the token of one id, as it is now. */
  abstract String selectToken();

  @Override
  public final @Nullable String record(Statements statements, SortedMap<String, Long> tokensById)
      throws SQLException {
    int rows = tokensById.size();
    Object[] parameters = new Object[2 * rows];
    int next = 0;
    for (Map.Entry<String, Long> row : tokensById.entrySet()) {
      parameters[next++] = row.getKey();
      parameters[next++] = row.getValue();
    }
    String upsert =
        "INSERT INTO holdfast_fence (id, token) VALUES "
            + String.join(", ", Collections.nCopies(rows, "(?, ?)"))
            + " "
            + onDuplicateKey();
    int count = statements.update(upsert, parameters);
    return provesAllRecorded(count, rows) ? null : findGreater(statements, tokensById);
  }

  /** Asks for each row alone, since a query for several might scan the table and lock others. */
  private @Nullable String findGreater(Statements statements, SortedMap<String, Long> tokensById)
      throws SQLException {
    for (Map.Entry<String, Long> row : tokensById.entrySet()) {
      Long recorded = statements.number(selectToken(), row.getKey());
      if (recorded == null || recorded < row.getValue()) {
        throw new SQLException(
            "holdfast_fence did not keep the token written for id "
                + row.getKey()
                + ". Check the table's columns, triggers and row security");
      }
      if (recorded > row.getValue()) {
        return row.getKey();
      }
    }
    return null;
  }
}
