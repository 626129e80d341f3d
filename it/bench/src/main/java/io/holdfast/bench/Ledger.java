package io.holdfast.bench;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The same small transactions, with and without {@code @Fenced}. */
public class Ledger {
  @Inject DataSource accounts;

  @Locked("account:#{id}")
  @Transactional
  public void deposit(int id) throws SQLException {
    addOne(id);
  }

  @Locked("account:#{id}")
  @Fenced
  @Transactional
  public void depositFenced(int id) throws SQLException {
    addOne(id);
  }

  @Locked({"account:#{first}", "account:#{second}"})
  @Transactional
  public void depositTwice(int first, int second) throws SQLException {
    addOne(first, second);
  }

  @Locked({"account:#{first}", "account:#{second}"})
  @Fenced
  @Transactional
  public void depositTwiceFenced(int first, int second) throws SQLException {
    addOne(first, second);
  }

  /** Reads each account and then writes it, as JPA does with an entity. */
  private void addOne(int... ids) throws SQLException {
    try (Connection connection = accounts.getConnection();
        PreparedStatement read =
            connection.prepareStatement("SELECT balance FROM account WHERE id = ?");
        PreparedStatement write =
            connection.prepareStatement("UPDATE account SET balance = ? WHERE id = ?")) {
      for (int id : ids) {
        read.setInt(1, id);
        try (ResultSet row = read.executeQuery()) {
          row.next();
          write.setLong(1, row.getLong(1) + 1);
        }
        write.setInt(2, id);
        write.executeUpdate();
      }
    }
  }
}
