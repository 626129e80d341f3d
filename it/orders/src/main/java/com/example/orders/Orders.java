package com.example.orders;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Changes stock by read, decide and write, one caller at a time for each article. */
@ApplicationScoped
public class Orders {
  @Inject LockManager locks;
  @Inject Stock stock;
  @Inject Database database;

  /** Returns how many units are left. */
  @Locked("stock:#{order.sku}")
  @Transactional
  public int place(Order order) {
    long token = locks.currentHold().token();
    int left = stock.read(order.sku(), token) - order.quantity();
    if (left < 0) {
      throw new SoldOutException(order.sku());
    }
    database.update(
        "INSERT INTO orders (sku, quantity) VALUES (?, ?)", order.sku(), order.quantity());
    stock.write(order.sku(), left, token);
    return left;
  }

  /** Returns how many units there are now. */
  @Locked("stock:#{sku}")
  @Transactional
  public int restock(String sku, int quantity) {
    long token = locks.currentHold().token();
    int total = Math.addExact(stock.read(sku, token), quantity);
    stock.write(sku, total, token);
    return total;
  }
}
