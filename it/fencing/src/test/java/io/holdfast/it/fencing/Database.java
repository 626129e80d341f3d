package io.holdfast.it.fencing;

import com.mysql.cj.jdbc.MysqlXADataSource;
import io.holdfast.testing.DatabaseServer;
import io.holdfast.testing.MariaDbServer;
import io.holdfast.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.hsqldb.jdbc.pool.JDBCXADataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/** A database with a driver. Each server starts at its first use, and ends with the JVM. */
enum Database {
  POSTGRESQL,
  MARIADB,
  /** With {@code innodb_snapshot_isolation}, which newer versions have on by default. */
  MARIADB_WITH_SNAPSHOTS,
  /** MySQL's driver, which here also counts only the rows that a statement changed. */
  MARIADB_BY_MYSQL_DRIVER,
  H2,
  /** It stands for the databases that get standard SQL. */
  HSQLDB;

  static final String DDL =
      "CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)";

  private static final class Postgres {
    static final DatabaseServer SERVER = PostgresServer.start("admin");

    // The tests log in as a user with no special rights, as an application does.
    static {
      try (Connection connection = SERVER.connect()) {
        Sql.execute(connection, "CREATE USER root; GRANT CREATE ON SCHEMA public TO root");
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static final class MariaDb {
    static final DatabaseServer SERVER = MariaDbServer.start("--innodb-snapshot-isolation=OFF");
  }

  String url() {
    return switch (this) {
      case POSTGRESQL -> Postgres.SERVER.url();
      case MARIADB -> MariaDb.SERVER.url();
      case MARIADB_WITH_SNAPSHOTS ->
          MariaDb.SERVER.url() + "?sessionVariables=innodb_snapshot_isolation=ON";
      case MARIADB_BY_MYSQL_DRIVER ->
          MariaDb.SERVER.url().replace("mariadb", "mysql") + "?useAffectedRows=true";
      case H2 -> "jdbc:h2:mem:fencing;DB_CLOSE_DELAY=-1";
      case HSQLDB -> "jdbc:hsqldb:mem:fencing;hsqldb.tx=mvcc";
    };
  }

  /** Opens a connection in auto-commit mode. */
  Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "root", "");
  }

  Class<? extends XADataSource> xaDataSource() {
    return switch (this) {
      case POSTGRESQL -> PGXADataSource.class;
      case MARIADB, MARIADB_WITH_SNAPSHOTS -> MariaDbDataSource.class;
      case MARIADB_BY_MYSQL_DRIVER -> MysqlXADataSource.class;
      case H2 -> JdbcDataSource.class;
      case HSQLDB -> JDBCXADataSource.class;
    };
  }

  /** Opens an XA connection of the driver's own, with no pool around it. */
  XAConnection connectXa() throws ReflectiveOperationException, SQLException {
    XADataSource source = xaDataSource().getConstructor().newInstance();
    xaDataSource().getMethod("setUrl", String.class).invoke(source, url());
    xaDataSource().getMethod("setUser", String.class).invoke(source, "root");
    xaDataSource().getMethod("setPassword", String.class).invoke(source, "");
    return source.getXAConnection();
  }

  /** Makes the fence table anew, and the accounts 0 to 4 with 100 each. */
  void reset() throws SQLException {
    execute("DROP TABLE IF EXISTS holdfast_fence");
    execute("DROP TABLE IF EXISTS account");
    execute(DDL);
    execute("CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT NOT NULL)");
    execute("INSERT INTO account VALUES (0, 100), (1, 100), (2, 100), (3, 100), (4, 100)");
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = connect()) {
      Sql.execute(connection, sql);
    }
  }

  long number(String query) throws SQLException {
    try (Connection connection = connect()) {
      return Sql.number(connection, query);
    }
  }

  /** How many transactions are waiting for a row. */
  long waiters() throws SQLException {
    return number(
        switch (this) {
          case POSTGRESQL -> "SELECT count(*) FROM pg_locks WHERE NOT granted";
          case MARIADB, MARIADB_WITH_SNAPSHOTS, MARIADB_BY_MYSQL_DRIVER ->
              "SELECT variable_value FROM information_schema.global_status"
                  + " WHERE variable_name = 'INNODB_ROW_LOCK_CURRENT_WAITS'";
          // An insert has no blocker there: it tries again and again.
          case H2 ->
              "SELECT count(*) FROM information_schema.sessions WHERE blocker_id IS NOT NULL"
                  + " OR executing_statement LIKE 'INSERT INTO holdfast_fence%'";
          case HSQLDB ->
              "SELECT count(*) FROM information_schema.system_sessions WHERE latch_count > 0";
        });
  }

  /** Sets the database's own limit on a wait for a row, for this connection. HSQLDB has none. */
  void setLockTimeout(Connection connection, int seconds) throws SQLException {
    switch (this) {
      case POSTGRESQL -> Sql.execute(connection, "SET lock_timeout = " + seconds * 1000);
      case MARIADB, MARIADB_WITH_SNAPSHOTS, MARIADB_BY_MYSQL_DRIVER ->
          Sql.execute(connection, "SET innodb_lock_wait_timeout = " + seconds);
      case H2 -> Sql.execute(connection, "SET LOCK_TIMEOUT " + seconds * 1000);
      case HSQLDB -> {}
    }
  }

  /** The connection's limits on waits and statements, as the database has them. */
  String timeouts(Connection connection) throws SQLException {
    return Sql.text(
        connection,
        switch (this) {
          case POSTGRESQL ->
              "SELECT current_setting('lock_timeout') || current_setting('statement_timeout')";
          case MARIADB, MARIADB_WITH_SNAPSHOTS, MARIADB_BY_MYSQL_DRIVER ->
              "SELECT concat(@@innodb_lock_wait_timeout, ' ', @@max_statement_time)";
          case H2 ->
              "SELECT LOCK_TIMEOUT() || ' ' || setting_value FROM information_schema.settings"
                  + " WHERE setting_name = 'QUERY_TIMEOUT'";
          case HSQLDB -> "VALUES 'none'";
        });
  }

  boolean isMariaDb() {
    return name().startsWith("MARIADB");
  }

  /** Whether one statement records all the tokens of a multi-lock. */
  boolean hasUpsert() {
    return this == POSTGRESQL || isMariaDb();
  }
}
