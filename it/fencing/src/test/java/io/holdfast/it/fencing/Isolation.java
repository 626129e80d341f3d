package io.holdfast.it.fencing;

import java.sql.Connection;

/** The isolation levels at which the tests run. */
enum Isolation {
  READ_COMMITTED(Connection.TRANSACTION_READ_COMMITTED),
  REPEATABLE_READ(Connection.TRANSACTION_REPEATABLE_READ);

  final int level;

  Isolation(int level) {
    this.level = level;
  }

  /**
   * Whether a transaction fails on a row that another has changed since its own first statement.
   */
  boolean failsOnNewerRow(Database database) {
    return this == REPEATABLE_READ
        && database != Database.MARIADB
        && database != Database.MARIADB_BY_MYSQL_DRIVER;
  }
}
