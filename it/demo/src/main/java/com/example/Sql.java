package com.example;

import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Plain JDBC, in the caller's transaction if there is one. It knows nothing of locks or tokens. */
@Dependent
public class Sql {
  private final DataSource database;

  @Inject
  public Sql(DataSource database) {
    this.database = database;
  }

  /** Runs a query whose result is one number. */
  public long number(String query, Object... values) {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(query);
        ResultSet row = bind(statement, values).executeQuery()) {
      row.next();
      return row.getLong(1);
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  public void update(String command, Object... values) {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(command)) {
      bind(statement, values).executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(command, e);
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
