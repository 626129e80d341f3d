package io.holdfast.internal.cdi;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import io.holdfast.internal.fence.FenceTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.UUID;
import javax.sql.DataSource;

/** An H2 database in memory, with a pool that takes part in Narayana's transactions. */
final class FenceDatabase implements AutoCloseable {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
  private final int poolSize;
  private final boolean jta;
  private AgroalDataSource pool;

  FenceDatabase() {
    this(4, true);
  }

  FenceDatabase(int poolSize, boolean jta) {
    this.poolSize = poolSize;
    this.jta = jta;
  }

  synchronized DataSource pool() {
    if (pool == null) {
      var config = new AgroalDataSourceConfigurationSupplier();
      var connections = config.connectionPoolConfiguration();
      connections.maxSize(poolSize).acquisitionTimeout(Duration.ofSeconds(20));
      connections.connectionFactoryConfiguration().jdbcUrl(url);
      if (jta) {
        connections.transactionIntegration(
            new NarayanaTransactionIntegration(
                com.arjuna.ats.jta.TransactionManager.transactionManager(),
                new TransactionSynchronizationRegistryImple()));
      }
      try {
        pool = AgroalDataSource.from(config);
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }
    return pool;
  }

  FenceDatabase withTables() throws SQLException {
    execute("CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)");
    execute("CREATE TABLE work (id INT)");
    return this;
  }

  /** Outside the pool, and so outside any JTA transaction. */
  Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = connect()) {
      execute(connection, sql);
    }
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Adds a row in the thread's JTA transaction. */
  boolean work() throws SQLException {
    try (Connection connection = pool().getConnection()) {
      execute(connection, "INSERT INTO work VALUES (1)");
      return true;
    }
  }

  long committedWork() throws SQLException {
    return number("SELECT count(*) FROM work");
  }

  /** The committed token of the lock with this prefix and name, or zero. */
  long token(String key) throws SQLException {
    return number("SELECT max(token) FROM holdfast_fence WHERE id = '" + FenceTable.id(key) + "'");
  }

  static String record(String key, long token) {
    return "MERGE INTO holdfast_fence VALUES ('" + FenceTable.id(key) + "', " + token + ")";
  }

  long number(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  @Override
  public synchronized void close() throws SQLException {
    if (pool != null) {
      pool.close();
    }
    execute("SHUTDOWN");
  }
}
