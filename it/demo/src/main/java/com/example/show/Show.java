package com.example.show;

import static com.example.show.Narrator.announce;
import static com.example.show.Narrator.since;

import java.sql.SQLException;

/**
 * Runs three JVMs through four scenes, and prints what the database's own records say happened. It
 * ends with an exception, and so a non-zero status, if a protected scene goes wrong.
 */
public final class Show {
  private Show() {}

  public static void main(String[] args) throws SQLException, InterruptedException {
    long began = System.nanoTime();
    System.out.println("Starting Redis, a database and three JVMs: A, B and C");
    try (Stage stage = new Stage()) {
      FlashSale sale = new FlashSale(stage);
      sale.withoutTheLock();
      sale.withTheLock();
      sale.holderKilled();
      new Transfers(stage).withAndWithoutFencing();
      announce("Every protected run was right. The show took " + since(began) + ".");
    }
  }
}
