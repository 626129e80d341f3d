package io.holdfast.internal.cdi.call;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.engine.hold.Fence;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.HeldLock;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.text.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fences within the thread's JTA transaction, for {@code @Fenced} and {@code Hold.fence}. A failure
 * marks the transaction for rollback, whatever the caller does with the exception.
 */
final class Fences {
  /**
   * The rows that one thread has locked in one transaction.
   *
   * @param serves whether that thread is in the transaction, or will be again
   * @param tokens by database and row id. Only that thread uses the map
   */
  private record Rows(
      TransactionHolds transaction, BooleanSupplier serves, Map<List<String>, Long> tokens) {

    /**
     * Whether this transaction has the row, and cannot end until the calling thread returns to it.
     * An equal token shows that, since the thread has re-entered the transaction's hold. A
     * transaction that is already committing will free its rows without this thread.
     */
    boolean wouldBlock(String database, String id, HeldLock lock) {
      Long token = tokens.get(List.of(database, id));
      return token != null
          && !transaction.passed()
          && (token == lock.token() || serves.getAsBoolean());
    }
  }

  private final Transactions transactions;
  private final DataSources dataSources;

  /** The rows of each open transaction. Not a thread-local, because another thread may end one. */
  private final Map<Thread, List<Rows>> byThread = new ConcurrentHashMap<>();

  Fences(Transactions transactions, DataSources dataSources) {
    this.transactions = transactions;
    this.dataSources = dataSources;
  }

  /** For a {@code @Fenced} method, before its body. */
  void fence(Plan plan, Held hold) {
    if (!transactions.canCommit()) {
      throw new IllegalStateException(didNotRun(plan) + transactions.whyNoCommit());
    }
    String name = requireNonNull(plan.dataSource());
    try {
      Fence fence = new Fence(hold);
      // First by the data source, whose pool may have no second connection for this thread.
      claim("data source " + name, fence);
      try (Connection connection = dataSources.get(name).getConnection()) {
        record(fence, connection);
      }
    } catch (RuntimeException | Error e) {
      transactions.setRollbackOnly();
      throw e;
    } catch (Exception e) { // Naming SQLException would make every application need java.sql.
      transactions.setRollbackOnly();
      throw new IllegalStateException(
          didNotRun(plan)
              + "the database could not record its fencing token: "
              + Text.printable(String.valueOf(e.getMessage())),
          e);
    }
  }

  /** Other interceptors run between the fence and the body, and may retry it or move it. */
  void ensureStillIn(@Nullable Object fencedTransaction, Plan plan) {
    if (!transactions.active() || !Objects.equals(fencedTransaction, transactions.key())) {
      throw new IllegalStateException(
          didNotRun(plan)
              + "the transaction that was fenced has ended, or an interceptor moved the method out"
              + " of it");
    }
  }

  /** For {@code Hold.fence}, whose connection may just as well have a transaction of its own. */
  void fence(Held hold, Connection connection) throws SQLException {
    try {
      record(new Fence(hold), connection);
    } catch (Exception | Error e) {
      transactions.setRollbackOnly();
      throw e;
    }
  }

  private void record(Fence fence, Connection connection) throws SQLException {
    claim("URL " + connection.getMetaData().getURL(), fence);
    fence.record(connection, transactions.active());
  }

  /** Notes the rows as the present transaction's, unless this thread would wait for itself. */
  private void claim(String database, Fence fence) {
    TransactionHolds present = transactions.join();
    Rows own = null;
    for (Rows rows : byThread.getOrDefault(Thread.currentThread(), List.of())) {
      if (rows.transaction().equals(present)) {
        own = rows;
        continue;
      }
      for (Map.Entry<String, HeldLock> row : fence.rows().entrySet()) {
        if (rows.wouldBlock(database, row.getKey(), row.getValue())) {
          throw new IllegalStateException(
              Reports.lock(row.getValue().name())
                  + " cannot be fenced here: a suspended transaction of this thread has fenced it,"
                  + " so this one would wait for itself. Do the work in that transaction, without"
                  + " REQUIRES_NEW, or after it has ended");
        }
      }
    }
    if (present != null) {
      Map<List<String>, Long> tokens = (own != null ? own : open(present)).tokens();
      fence.rows().forEach((id, lock) -> tokens.put(List.of(database, id), lock.token()));
    }
  }

  private Rows open(TransactionHolds transaction) {
    Thread thread = Thread.currentThread();
    Rows rows = new Rows(transaction, transactions.serves(transaction), new HashMap<>());
    byThread.merge(
        thread, List.of(rows), (old, more) -> Stream.concat(old.stream(), more.stream()).toList());
    transaction.onEnd(
        () -> byThread.computeIfPresent(thread, (same, all) -> without(transaction, all)));
    return rows;
  }

  private static @Nullable List<Rows> without(TransactionHolds ended, List<Rows> all) {
    List<Rows> rest = all.stream().filter(rows -> !rows.transaction().equals(ended)).toList();
    return rest.isEmpty() ? null : rest;
  }

  private static String didNotRun(Plan plan) {
    return "@Fenced on " + plan.site().where() + " did not run: ";
  }
}
