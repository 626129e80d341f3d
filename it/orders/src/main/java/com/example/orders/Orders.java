package com.example.orders;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Changes stock by read, decide and write, one caller at a time for each article. */
@ApplicationScoped
public class Orders {
  @Inject Stock stock;
  @Inject Database database;

  /** Returns how many units are left. */
  @Locked("stock:#{order.sku}")
  @Fenced
  @Transactional
  public int place(Order order) {
    int left = stock.read(order.sku()) - order.quantity();
    if (left < 0) {
      throw new DeclinedException("Sold out");
    }
    database.update(
        "INSERT INTO orders (sku, quantity) VALUES (?, ?)", order.sku(), order.quantity());
    stock.write(order.sku(), left);
    return left;
  }

  /** Returns how many units there are now. */
  @Locked("stock:#{sku}")
  @Fenced
  @Transactional
  public int restock(String sku, int quantity) {
    int total = Math.addExact(stock.read(sku), quantity);
    stock.write(sku, total);
    return total;
  }
}
