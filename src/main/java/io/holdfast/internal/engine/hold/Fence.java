package io.holdfast.internal.engine.hold;

import static java.util.Objects.requireNonNull;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.fence.FenceTable;
import io.holdfast.internal.store.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Records a hold's tokens in a database, and turns the database's refusal into a lock's. */
public final class Fence {
  private final Hold hold;

  /** By row id, which is the order in which every node locks the rows. */
  private final SortedMap<String, HeldLock> rows = new TreeMap<>();

  /**
   * @throws IllegalStateException if the hold's locks cannot be fenced
   */
  public Fence(Held hold) {
    this.hold = hold;
    for (HeldLock lock : hold.locks()) {
      if (lock.limit() != Request.EXCLUSIVE) {
        throw new IllegalStateException(
            Reports.lock(lock.name())
                + " cannot be fenced, because it is shared: its readers or permit holders would"
                + " refuse each other. Take the write lock");
      }
      String id = FenceTable.id(lock.engine().services.settings().prefix() + lock.name());
      if (rows.put(id, lock) != null) {
        throw new IllegalStateException(
            Reports.lock(lock.name())
                + " cannot be fenced, because it has the same row as a lock of another manager in"
                + " this hold. Give the managers different prefixes");
      }
    }
  }

  /** The locks, by the id of their row. */
  public Map<String, HeldLock> rows() {
    return rows;
  }

  /**
   * Does what {@link Hold#fence} describes.
   *
   * @param jta whether this thread is in a JTA transaction
   */
  public void record(Connection connection, boolean jta) throws SQLException {
    if (!FenceTable.isInTransaction(connection, jta)) {
      throw new IllegalStateException(
          subject()
              + " cannot be fenced on a connection in auto-commit mode, which would unlock the row"
              + " at once. "
              + (jta
                  ? "Use a data source that takes part in JTA transactions"
                  : "Call setAutoCommit(false), or begin a JTA transaction first"));
    }
    hold.ensureValid();
    SortedMap<String, Long> tokens = new TreeMap<>();
    rows.forEach((id, lock) -> tokens.put(id, lock.token()));
    String overtaken;
    try {
      overtaken = FenceTable.record(connection, tokens, waitTime());
    } catch (SQLTimeoutException e) {
      hold.ensureValid();
      throw busy(e);
    }
    if (overtaken != null) {
      HeldLock stale = requireNonNull(rows.get(overtaken));
      stale.acquisition().overtaken();
      throw new LockLostException(stale.name(), Reason.REMOVED);
    }
    // The wait for a row may have outlasted the lease.
    hold.ensureValid();
  }

  private Duration waitTime() {
    return Collections.min(
        rows.values().stream().map(lock -> lock.engine().services.settings().waitTime()).toList());
  }

  /** One statement may write all the rows, so the database does not say which was locked. */
  private LockBusyException busy(SQLTimeoutException cause) {
    LockBusyException busy =
        new LockBusyException(
            hold.names().get(0),
            "%s is busy: after waiting up to %s, another transaction still has %s row in holdfast_fence"
                .formatted(subject(), Durations.format(waitTime()), rows.size() > 1 ? "a" : "its"));
    busy.initCause(cause);
    return busy;
  }

  private String subject() {
    String first = Reports.lock(hold.names().get(0));
    return rows.size() > 1 ? first + " (with " + (rows.size() - 1) + " more)" : first;
  }
}
