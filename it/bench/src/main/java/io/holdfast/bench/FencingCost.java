package io.holdfast.bench;

import static io.holdfast.bench.Report.figure;

import io.agroal.api.AgroalDataSource;
import io.holdfast.testing.DatabaseServer;
import io.holdfast.testing.JdbcSpy;
import io.holdfast.testing.MariaDbServer;
import io.holdfast.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/**
 * Measures what {@code @Fenced} adds to a small transaction, in time and in statements.
 *
 * <p>One thread runs transactions under {@code @Locked}, on Weld SE with Narayana and Agroal. The
 * database is on loopback and does not sync to disk. Each transaction reads and writes one row for
 * each lock, and the fence's rows exist already. Statements are counted at the JDBC connection.
 */
final class FencingCost {
  private static final int ACCOUNTS = 100;

  private interface Call {
    void run(Ledger ledger, int account) throws SQLException;
  }

  /** One of the ledger's methods, and what was measured of it. */
  private static final class Variant {
    final Call call;
    final List<Double> micros = new ArrayList<>();
    long statements;

    Variant(Call call) {
      this.call = call;
    }
  }

  private final Variant one = new Variant(Ledger::deposit);
  private final Variant oneFenced = new Variant(Ledger::depositFenced);
  private final Variant two = new Variant((ledger, id) -> ledger.depositTwice(id, next(id)));
  private final Variant twoFenced =
      new Variant((ledger, id) -> ledger.depositTwiceFenced(id, next(id)));
  private final List<Variant> variants = List.of(one, oneFenced, two, twoFenced);
  private final Options options;
  private final Address redis;

  private FencingCost(Options options, Address redis) {
    this.options = options;
    this.redis = redis;
  }

  static void run(Options options, Servers servers, Report report) throws SQLException {
    Address redis = servers.address(Workload.Network.DIRECT);
    try (DatabaseServer server = PostgresServer.start("bench")) {
      new FencingCost(options, redis).measure(server, report);
    }
    try (DatabaseServer server = MariaDbServer.start()) {
      new FencingCost(options, redis).measure(server, report);
    }
  }

  private void measure(DatabaseServer server, Report report) throws SQLException {
    String database = makeTables(server);
    System.out.println("  " + database);
    try (AgroalDataSource pool = LedgerApplication.pool(server)) {
      time(pool);
      countStatements(pool);
    }
    addRow(report, database, 1, one, oneFenced);
    addRow(report, database, 2, two, twoFenced);
    long added =
        Math.max(oneFenced.statements - one.statements, twoFenced.statements - two.statements);
    report.target("`@Fenced` adds one statement on " + database, "" + added, added == 1);
  }

  /** Returns the database's name and version. */
  private static String makeTables(DatabaseServer server) throws SQLException {
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)");
      statement.execute("CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT NOT NULL)");
      for (int id = 0; id < ACCOUNTS; id++) {
        statement.execute("INSERT INTO account VALUES (" + id + ", 0)");
      }
      DatabaseMetaData about = connection.getMetaData();
      return "%s %d.%d"
          .formatted(
              about.getDatabaseProductName(),
              about.getDatabaseMajorVersion(),
              about.getDatabaseMinorVersion());
    }
  }

  private void time(DataSource pool) throws SQLException {
    try (LedgerApplication application = new LedgerApplication(redis, pool)) {
      Ledger ledger = application.ledger();
      for (Variant variant : variants) {
        microsPerCall(ledger, variant, options.warmUp().dividedBy(variants.size()));
      }
      for (int round = 0; round < options.rounds(); round++) {
        for (int turn = 0; turn < variants.size(); turn++) {
          Variant variant = variants.get((round + turn) % variants.size());
          variant.micros.add(microsPerCall(ledger, variant, options.roundLength()));
        }
      }
    }
  }

  private static double microsPerCall(Ledger ledger, Variant variant, Duration length)
      throws SQLException {
    long began = System.nanoTime();
    int calls = 0;
    do {
      variant.call.run(ledger, calls++ % ACCOUNTS);
    } while (System.nanoTime() - began < length.toNanos());
    return (System.nanoTime() - began) / 1e3 / calls;
  }

  /** Runs after the timing, so that the spy costs nothing there and the fence's rows exist. */
  private void countStatements(DataSource pool) throws SQLException {
    JdbcSpy spy = new JdbcSpy();
    try (LedgerApplication application =
        new LedgerApplication(redis, spy.watch(DataSource.class, pool))) {
      Ledger ledger = application.ledger();
      for (Variant variant : variants) {
        long before = spy.statements();
        variant.call.run(ledger, 0);
        variant.statements = spy.statements() - before;
      }
    }
  }

  private static void addRow(
      Report report, String database, int locks, Variant plain, Variant fenced) {
    Spread without = Spread.of(plain.micros);
    Spread with = Spread.of(fenced.micros);
    report.add(
        Report.Table.FENCED,
        database,
        locks,
        without,
        figure(with.median() - without.median()),
        fenced.statements - plain.statements);
    report.add(
        Report.Table.FENCED_DETAIL,
        database,
        locks,
        without,
        with,
        plain.statements,
        fenced.statements);
  }

  private static int next(int account) {
    return (account + 1) % ACCOUNTS;
  }
}
