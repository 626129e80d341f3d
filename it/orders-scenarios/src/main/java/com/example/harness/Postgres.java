package com.example.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.Port;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL server on loopback, from the programs on the PATH, with the services' tables. */
public final class Postgres {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path directory = Files.createTempDirectory("orders-postgres");
  private final Port port = Port.reserve();
  private Process process;

  public Postgres() throws IOException {}

  public void start() throws Exception {
    if (ROOT) {
      Commands.run("chown", "postgres", directory.toString()).expectSuccess();
    }
    Commands.run(program("initdb", "-D", "data", "-U", "orders", "-A", "trust", "--no-sync"))
        .expectSuccess();
    Path log = directory.resolve("log");
    process =
        program("postgres", "-D", "data", "-F", "-h", Port.HOST, "-k", "", "-p" + port.number())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Fleet.await("PostgreSQL")
        .ignoreExceptions()
        .until(() -> !process.isAlive() || number("SELECT 1") == 1);
    assertThat(process.isAlive()).as("running after:%n%s", Files.readString(log)).isTrue();
    executeResource("/schema.sql");
    executeResource("/counters.sql");
  }

  private void executeResource(String name) throws IOException, SQLException {
    try (InputStream script = Postgres.class.getResourceAsStream(name)) {
      execute(new String(script.readAllBytes(), UTF_8));
    }
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port.number() + "/postgres";
  }

  public void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public long number(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  /** Keeps every statement that writes the table waiting, until the result is closed. */
  public Connection block(String table) throws SQLException {
    Connection connection = connect();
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
    if (process != null && process.isAlive()) {
      Commands.run(program("pg_ctl", "stop", "-D", "data", "-m", "immediate")).expectSuccess();
    }
    Commands.delete(directory);
    port.close();
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "orders", "");
  }

  private ProcessBuilder program(String... command) {
    List<String> line = new ArrayList<>();
    if (ROOT) {
      // PostgreSQL does not run as root.
      line.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups"));
    }
    line.addAll(List.of(command));
    return new ProcessBuilder(line).directory(directory.toFile());
  }
}
