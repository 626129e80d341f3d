package io.holdfast.internal.cdi;

import io.holdfast.LockManager;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;

/**
 * An application with JTA, Fault Tolerance and a database, for tests that may leave a transaction
 * open.
 */
abstract class WithFenceDatabase {
  final FenceDatabase database = new FenceDatabase();
  App app;
  LockManager locks;
  TransactionManager transactions;

  void deploy(Class<?>... beans) throws SQLException {
    app =
        new App(beans)
            .transactional()
            .faultTolerant()
            .with("holdfast.wait", "2s")
            .with("holdfast.shutdown.grace", "0")
            .with(database.withTables())
            .start();
    locks = app.locks();
    transactions = app.get(TransactionManager.class);
  }

  @AfterEach
  void stop() throws Exception {
    try (database) {
      com.arjuna.ats.jta.TransactionManager.transactionManager().suspend();
      app.close();
    }
  }
}
