package com.example.orders;

import io.holdfast.Hold;
import io.holdfast.Leader;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Gives each new order a shipment. One node does that, so that the nodes do not race for them. */
@ApplicationScoped
public class Dispatcher {
  /** It is safe to repeat, as it must be: a leader that was paused may finish its statement. */
  private static final String SHIP =
      """
      INSERT INTO shipments (order_id)
      SELECT id FROM orders WHERE NOT EXISTS (SELECT FROM shipments WHERE order_id = orders.id)
      ON CONFLICT DO NOTHING
      """;

  @Inject Database database;

  @Leader("dispatcher")
  public void dispatch(Hold hold) throws InterruptedException {
    while (hold.isValid()) {
      database.update(SHIP);
      Thread.sleep(1000);
    }
  }
}
