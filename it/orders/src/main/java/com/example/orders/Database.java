package com.example.orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.OptionalInt;
import javax.sql.DataSource;

/** Runs one statement in the current transaction. */
@ApplicationScoped
public class Database {
  @Inject DataSource dataSource;

  /** Returns the first column of the first row. */
  public OptionalInt queryInt(String sql, Object... values) {
    return run(
        sql,
        values,
        statement -> {
          try (ResultSet rows = statement.executeQuery()) {
            return rows.next() ? OptionalInt.of(rows.getInt(1)) : OptionalInt.empty();
          }
        });
  }

  /** Returns the number of rows changed. */
  public int update(String sql, Object... values) {
    return run(sql, values, PreparedStatement::executeUpdate);
  }

  private <T> T run(String sql, Object[] values, Execution<T> execution) {
    try (Connection connection = dataSource.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return execution.apply(statement);
    } catch (SQLException e) {
      throw new IllegalStateException("Could not run " + sql, e);
    }
  }

  private interface Execution<T> {
    T apply(PreparedStatement statement) throws SQLException;
  }
}
