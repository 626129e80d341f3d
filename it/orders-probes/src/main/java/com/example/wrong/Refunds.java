package com.example.wrong;

import com.example.orders.Order;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;

/** Two mistakes that must stop a build or a deployment. */
@ApplicationScoped
public class Refunds {
  @Locked("stock:#{order.article}")
  public void refund(Order order) {}

  @Locked(value = "refunds", waitTime = "soon")
  public void settle() {}
}
