package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** Transfers by nodes whose locks do not exclude each other at all, so that only the fence does. */
@MethodSource("everyPair")
class TransferTest extends OnEachDatabase {
  private static final int NODES = 4;
  private static final int TRANSFERS = 50;
  private static final int ACCOUNTS = 5;

  private final AtomicLongArray moved = new AtomicLongArray(ACCOUNTS);

  TransferTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  @Test
  void everyCommittedTransferIsInTheBalances() throws Exception {
    List<Future<?>> nodes = new ArrayList<>();
    for (int seed = 0; seed < NODES; seed++) {
      Random random = new Random(seed);
      LockManager locks = manager();
      Connection connection = transaction();
      nodes.add(inBackground(() -> transferAll(random, locks, connection)));
    }
    for (Future<?> node : nodes) {
      outcome(node);
    }

    assertThat(database.number("SELECT sum(balance) FROM account")).isEqualTo(100 * ACCOUNTS);
    Connection reader = transaction();
    for (int account = 0; account < ACCOUNTS; account++) {
      assertThat(Sql.balance(reader, account)).isEqualTo(100 + moved.get(account));
    }
  }

  private int transferAll(Random random, LockManager locks, Connection connection)
      throws Exception {
    for (int i = 0; i < TRANSFERS; i++) {
      int from = random.nextInt(ACCOUNTS);
      int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
      long amount = 1L + random.nextInt(50);
      while (!transfer(locks, connection, from, to, amount)) {
        connection.rollback();
      }
      moved.addAndGet(from, -amount);
      moved.addAndGet(to, amount);
    }
    return TRANSFERS;
  }

  /** Returns false if the transfer was refused, and may be tried again. */
  private boolean transfer(LockManager locks, Connection connection, int from, int to, long amount)
      throws Exception {
    try (LockHandle hold =
        locks.getMultiLock("account:" + from, "account:" + to).acquire(Duration.ofSeconds(30))) {
      hold.fence(connection);
      Sql.add(connection, from, -amount);
      Sql.add(connection, to, amount);
      connection.commit();
      return true;
    } catch (LockLostException stale) {
      return false;
    } catch (SQLException e) {
      if (Sql.isSerializationFailure(e)) {
        return false;
      }
      connection.rollback();
      throw e;
    }
  }
}
