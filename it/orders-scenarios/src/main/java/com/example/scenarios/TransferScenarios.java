package com.example.scenarios;

import static com.example.harness.TransferLoad.COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Bank;
import com.example.harness.Bank.Transfer;
import com.example.harness.Fleet;
import com.example.harness.Postgres;
import com.example.harness.Refusal;
import com.example.harness.Server;
import com.example.harness.TransferLoad;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Random transfers between plain JPA entities on two servers, while Redis is flushed again and
 * again and one server is paused past its lease.
 */
public interface TransferScenarios extends Scenarios {
  @Test
  default void withoutTheFenceTheTotalGoesWrong() throws Exception {
    Bank bank = new Bank(fleet().database);
    TransferLoad load = new TransferLoad(fleet(), bank, "probes/unfenced-transfers");

    runWithAPause(load);
    runUntil("a wrong total", load, () -> bank.drift() != 0);

    report("Without @Fenced", load, bank);
    assertThat(bank.wrongBalances()).isPositive();
    assertLedgerMatchesReplies(load, bank);
  }

  @Test
  default void withTheFenceEveryCentIsThereAndNoTransferIsLost() throws Exception {
    Bank bank = new Bank(fleet().database);
    TransferLoad load = new TransferLoad(fleet(), bank, "transfers");

    runWithAPause(load);
    // A right total would show nothing if no flush had taken a lock from its holder.
    int lost = load.answered(Refusal.LOST::is).size();
    runUntil("a lock lost to a flush", load, () -> load.answered(Refusal.LOST::is).size() > lost);

    report("With @Fenced", load, bank);
    assertThat(bank.drift()).as("drift in cents").isZero();
    assertThat(bank.wrongBalances()).as("balances that differ from the ledger").isZero();
    assertLedgerMatchesReplies(load, bank);
    assertThat(load.replies())
        .filteredOn(COMMITTED.negate())
        .as("refusals are Holdfast's, and not the database's deadlocks")
        .allMatch(reply -> Stream.of(Refusal.values()).anyMatch(refusal -> refusal.is(reply)));
  }

  @Test
  default void aTransferThatCannotBeMadeChangesNothing() throws Exception {
    Bank bank = new Bank(fleet().database);

    assertThat(status("from=1&to=2&cents=" + Long.MAX_VALUE)).isEqualTo(422);
    assertThat(status("from=1&to=2&cents=-1")).isEqualTo(400);
    assertThat(status("from=1&to=999&cents=1")).isEqualTo(404);

    assertThat(bank.entries()).isZero();
    assertThat(bank.wrongBalances()).isZero();
  }

  private void runWithAPause(TransferLoad load) throws Exception {
    load.during(
        () -> {
          load.awaitCommits(50);
          pauseAServerInMidTransfer();
          load.awaitCommits(50);
        });
  }

  /** The condition is asked only while no request is in flight, so its answer is final. */
  private static void runUntil(String goal, TransferLoad load, Callable<Boolean> reached)
      throws Exception {
    int rounds = 0;
    do {
      assertThat(rounds++).as("rounds without %s", goal).isLessThan(20);
      load.during(() -> load.awaitCommits(200));
    } while (!reached.call());
  }

  /** Blocks the ledger to catch a transfer that has read its balances, and pauses its server. */
  private void pauseAServerInMidTransfer() throws Exception {
    Postgres database = fleet().database;
    long transaction;
    try (Connection blocker = database.block("ledger")) {
      Fleet.await("a transfer at the ledger").until(() -> atTheLedger("a") + atTheLedger("b") > 0);
      String node = atTheLedger("a") > 0 ? "a" : "b";
      long session = atTheLedger(node);
      Server server = node.equals("a") ? fleet().a : fleet().b;
      server.signal("STOP");
      try {
        Thread.sleep(1000); // A busy process runs on for a while after the signal.
        blocker.rollback();
        transaction = Fleet.await("its write").until(() -> transactionOf(session), id -> id > 0);
        Thread.sleep(Fleet.LEASE.toMillis());
      } finally {
        server.signal("CONT");
      }
    }
    String aborted = "SELECT (txid_status(%d) = 'aborted')::int".formatted(transaction);
    Fleet.await("the paused transfer to roll back").until(() -> database.number(aborted) == 1);
  }

  /** Returns one of the node's database sessions that wait for the ledger, or zero. */
  private long atTheLedger(String node) throws SQLException {
    String waiting =
        """
        SELECT max(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE NOT granted AND relation = 'ledger'::regclass AND application_name = '%s'
        """;
    return fleet().database.number(waiting.formatted(node));
  }

  /** Returns zero until the session's transaction has written something. */
  private long transactionOf(long session) throws SQLException {
    String query = "SELECT backend_xid::text::bigint FROM pg_stat_activity WHERE pid = ";
    return fleet().database.number(query + session);
  }

  private static void assertLedgerMatchesReplies(TransferLoad load, Bank bank) throws SQLException {
    List<Transfer> committed = load.answered(COMMITTED);
    assertThat(bank.recorded(committed))
        .as("acknowledged, and recorded")
        .isEqualTo(committed.size());
    assertThat(bank.recorded(load.answered(COMMITTED.negate())))
        .as("refused, yet recorded")
        .isZero();
    assertThat(bank.entries()).as("entries in the ledger").isEqualTo(committed.size());
  }

  private void report(String run, TransferLoad load, Bank bank) throws SQLException {
    System.out.printf(
        "%s, %s: %d transfers committed, %d refused (%d as lost), %d flushes, drift %d cents%n",
        getClass().getSimpleName(),
        run,
        load.answered(COMMITTED).size(),
        load.answered(COMMITTED.negate()).size(),
        load.answered(Refusal.LOST::is).size(),
        load.flushes(),
        bank.drift());
  }

  private int status(String query) throws Exception {
    return fleet().a.post("transfers?" + query).get().status();
  }
}
