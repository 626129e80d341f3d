package com.example.harness;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.Collection;
import java.util.Random;

/** Some accounts and their ledger, as the database has them. */
public final class Bank {
  /** With fewer, most clients would be waiting, as a flush costs a waiter up to a second. */
  private static final int ACCOUNTS = 50;

  private static final long OPENING_BALANCE = 1_000_000_000;

  private final Postgres database;

  /** Opens the accounts anew, with an empty ledger. */
  public Bank(Postgres database) throws SQLException {
    this.database = database;
    database.execute(
        "TRUNCATE accounts, ledger; INSERT INTO accounts SELECT generate_series(1, %d), %d"
            .formatted(ACCOUNTS, OPENING_BALANCE));
  }

  /** Picks two different accounts. */
  Transfer randomTransfer(Random random, long cents) {
    int from = random.nextInt(ACCOUNTS);
    int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
    return new Transfer(from + 1, to + 1, cents);
  }

  /** Returns how many cents have appeared, or if it is negative, vanished. */
  public long drift() throws SQLException {
    return database.number("SELECT sum(balance) FROM accounts") - ACCOUNTS * OPENING_BALANCE;
  }

  /** Returns how many balances differ from what the ledger says. */
  public long wrongBalances() throws SQLException {
    return database.number(
        """
        SELECT count(*) FROM accounts a WHERE balance <> %d
          + (SELECT coalesce(sum(cents), 0) FROM ledger WHERE payee = a.id)
          - (SELECT coalesce(sum(cents), 0) FROM ledger WHERE payer = a.id)
        """
            .formatted(OPENING_BALANCE));
  }

  public long entries() throws SQLException {
    return database.number("SELECT count(*) FROM ledger");
  }

  /** Returns how many of these transfers are in the ledger. There must be at least one. */
  public long recorded(Collection<Transfer> transfers) throws SQLException {
    String rows =
        transfers.stream()
            .map(t -> "(%d, %d, %d)".formatted(t.from(), t.to(), t.cents()))
            .collect(joining(", "));
    return database.number(
        "SELECT count(DISTINCT cents) FROM ledger WHERE (payer, payee, cents) IN (VALUES %s)"
            .formatted(rows));
  }

  /** No two transfers of a run have the same amount, so the amount identifies one in the ledger. */
  public record Transfer(long from, long to, long cents) {}
}
