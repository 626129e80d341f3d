package com.example.orders;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** The stock table, which refuses a lock holder once a later holder has read the row. */
@ApplicationScoped
public class Stock {
  private static final String READ =
      """
      INSERT INTO stock (sku, quantity, fence) VALUES (?, 0, ?)
      ON CONFLICT (sku) DO UPDATE SET fence = excluded.fence WHERE stock.fence <= excluded.fence
      RETURNING quantity
      """;
  private static final String WRITE = "UPDATE stock SET quantity = ? WHERE sku = ? AND fence = ?";

  @Inject Database database;

  /**
   * Reads the quantity and records the token. This commits at once, so that a holder that stalls
   * afterwards keeps no row lock from its successor. Call it before the caller's transaction has
   * written the row, or it waits for that transaction.
   */
  @Transactional(REQUIRES_NEW)
  public int read(String sku, long token) {
    return database
        .queryInt(READ, sku, token)
        .orElseThrow(() -> new StaleTokenException(sku, token));
  }

  /** Writes the quantity, unless someone has read the row with a later token. */
  public void write(String sku, int quantity, long token) {
    if (database.update(WRITE, quantity, sku, token) == 0) {
      throw new StaleTokenException(sku, token);
    }
  }
}
