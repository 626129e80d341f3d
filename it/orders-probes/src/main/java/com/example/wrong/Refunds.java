package com.example.wrong;

import com.example.orders.Order;
import io.holdfast.Fenced;
import io.holdfast.Leader;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;

/** Five mistakes that must stop a build or a deployment. */
@ApplicationScoped
public class Refunds {
  @Locked("stock:#{order.article}")
  public void refund(Order order) {}

  @Locked(value = "refunds", waitTime = "soon")
  public void settle() {}

  @Fenced
  public void approve() {}

  @Locked(value = "refunds", mode = Locked.Mode.READ)
  @Fenced
  public void audit() {}

  @Leader("refunder")
  public void payOut(Order order) {}
}
