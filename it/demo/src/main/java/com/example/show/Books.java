package com.example.show;

import com.example.Sql;

/** What the database says about one branch. */
final class Books {
  private static final long OPENING_BALANCE = 1_000_000;
  static final long OPENING_TOTAL = Branch.ACCOUNTS * OPENING_BALANCE;

  private static final String WRONG_ACCOUNTS =
      """
      SELECT COUNT(*) FROM account a WHERE id BETWEEN ? AND ? AND cents <> ?
        + (SELECT COALESCE(SUM(cents), 0) FROM transfer WHERE payee = a.id)
        - (SELECT COALESCE(SUM(cents), 0) FROM transfer WHERE payer = a.id)
      """;

  private final Sql sql;
  private final int first;
  private final int last;

  Books(Sql sql, Branch branch) {
    this.sql = sql;
    first = branch.first();
    last = branch.last();
  }

  void openAccounts() {
    for (int id = first; id <= last; id++) {
      sql.update("INSERT INTO account VALUES (?, ?)", id, OPENING_BALANCE);
    }
  }

  long transfers() {
    return sql.number("SELECT COUNT(*) FROM transfer WHERE payer BETWEEN ? AND ?", first, last);
  }

  long total() {
    return sql.number("SELECT SUM(cents) FROM account WHERE id BETWEEN ? AND ?", first, last);
  }

  /** How many balances are not what their committed transfers add up to. */
  long wrongAccounts() {
    return sql.number(WRONG_ACCOUNTS, first, last, OPENING_BALANCE);
  }
}
