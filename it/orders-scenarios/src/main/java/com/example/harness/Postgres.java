package com.example.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.testing.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A PostgreSQL server on loopback, from the programs on the PATH, with the services' tables. */
public final class Postgres {
  private final PostgresServer server = PostgresServer.start("orders");

  /** Creates the tables. */
  public void start() throws Exception {
    executeResource("/schema.sql");
    executeResource("/counters.sql");
  }

  private void executeResource(String name) throws IOException, SQLException {
    try (InputStream script = Postgres.class.getResourceAsStream(name)) {
      execute(new String(script.readAllBytes(), UTF_8));
    }
  }

  public String url() {
    return server.url();
  }

  public void execute(String sql) throws SQLException {
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public long number(String query) throws SQLException {
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  /** Keeps every statement that writes the table waiting, until the result is closed. */
  public Connection block(String table) throws SQLException {
    Connection connection = server.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute("LOCK TABLE " + table + " IN EXCLUSIVE MODE");
    }
    return connection;
  }

  public long blockedStatements() throws SQLException {
    return number("SELECT count(*) FROM pg_locks WHERE NOT granted");
  }

  public void stop() throws IOException, InterruptedException {
    server.close();
  }
}
