package io.holdfast.internal.fence;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one fencing step, which share a deadline. */
final class Statements {
  /**
   * Almost 25 days. Drivers turn a timeout into an int of milliseconds, which must not overflow.
   */
  private static final int MAX_SECONDS = Integer.MAX_VALUE / 1000;

  private final Connection connection;
  private final long deadline;
  private final boolean timed;

  Statements(Connection connection, Duration wait) {
    this(connection, System.nanoTime() + SECONDS.toNanos(wholeSeconds(wait.toNanos())), true);
  }

  private Statements(Connection connection, long deadline, boolean timed) {
    this.connection = connection;
    this.deadline = deadline;
    this.timed = timed;
  }

  /** For a dialect that bounds the wait in another way, with {@link #secondsLeft}. */
  Statements withoutQueryTimeout() {
    return new Statements(connection, deadline, false);
  }

  /** Is never zero, which to JDBC means no limit. */
  int secondsLeft() {
    return wholeSeconds(deadline - System.nanoTime());
  }

  /** Returns the update count. */
  int update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      setUp(statement, parameters);
      return statement.executeUpdate();
    }
  }

  /** Returns the number that a query selects, or null if there is no row. */
  @Nullable Long number(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      setUp(statement, parameters);
      try (ResultSet rows = statement.executeQuery()) {
        return rows.next() ? rows.getLong(1) : null;
      }
    }
  }

  private void setUp(PreparedStatement statement, Object[] parameters) throws SQLException {
    if (timed) {
      statement.setQueryTimeout(secondsLeft());
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }

  private static int wholeSeconds(long nanos) {
    return nanos <= 0 ? 1 : (int) Math.min(NANOSECONDS.toSeconds(nanos - 1) + 1, MAX_SECONDS);
  }
}
