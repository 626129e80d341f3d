package com.example.shop;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Sells from a stock that other JVMs sell from too. */
@ApplicationScoped
public class Shop {
  @Inject LockManager locks;
  @Inject Stock stock;

  /** Returns false if the item is sold out. */
  @Locked("stock:#{sku}")
  public boolean buy(String sku, Runnable payment) {
    return sellOne(sku, payment, locks.currentHold().token());
  }

  /** The same sale with no lock and no token, to show what goes wrong. */
  public boolean buyWithoutLock(String sku, Runnable payment) {
    return sellOne(sku, payment, 0);
  }

  private boolean sellOne(String sku, Runnable payment, long token) {
    long left = stock.read(sku, token);
    if (left == 0) {
      return false;
    }
    payment.run();
    stock.recordSale(sku, left - 1, token);
    return true;
  }
}
