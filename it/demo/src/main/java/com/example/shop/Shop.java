package com.example.shop;

import com.example.Sql;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Sells from a stock that other JVMs sell from too. */
@ApplicationScoped
public class Shop {
  @Inject Sql sql;

  /** Returns false if the item is sold out. */
  @Locked("stock:#{sku}")
  public boolean buy(String sku, Runnable payment) {
    return sellOne(sku, payment);
  }

  /** The same sale with no lock, to show what goes wrong. */
  public boolean buyWithoutLock(String sku, Runnable payment) {
    return sellOne(sku, payment);
  }

  private boolean sellOne(String sku, Runnable payment) {
    long remaining = sql.number("SELECT remaining FROM stock WHERE sku = ?", sku);
    if (remaining == 0) {
      return false;
    }
    payment.run();
    sql.update("UPDATE stock SET remaining = ?, sold = sold + 1 WHERE sku = ?", remaining - 1, sku);
    return true;
  }
}
