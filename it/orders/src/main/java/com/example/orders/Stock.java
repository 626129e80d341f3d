package com.example.orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** The stock table, in plain SQL that knows nothing of locks or tokens. */
@ApplicationScoped
public class Stock {
  private static final String WRITE =
      """
      INSERT INTO stock (sku, quantity) VALUES (?, ?)
      ON CONFLICT (sku) DO UPDATE SET quantity = excluded.quantity
      """;

  @Inject Database database;

  /** Returns zero for an article that was never delivered. */
  public int read(String sku) {
    return database.queryInt("SELECT quantity FROM stock WHERE sku = ?", sku).orElse(0);
  }

  public void write(String sku, int quantity) {
    database.update(WRITE, sku, quantity);
  }
}
