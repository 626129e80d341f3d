package com.example.orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;

/** Takes orders and deliveries. Both answer with the quantity then in stock. */
@ApplicationScoped
@Path("stock/{sku: [\\w-]{1,64}}")
@Produces(MediaType.TEXT_PLAIN)
public class OrdersResource {
  @Inject Orders orders;

  @POST
  @Path("orders")
  public int place(@PathParam("sku") String sku, @QueryParam("quantity") int quantity) {
    return orders.place(new Order(sku, positive(quantity)));
  }

  @POST
  @Path("deliveries")
  public int restock(@PathParam("sku") String sku, @QueryParam("quantity") int quantity) {
    return orders.restock(sku, positive(quantity));
  }

  private static int positive(int quantity) {
    if (quantity < 1) {
      throw new BadRequestException("quantity must be at least 1");
    }
    return quantity;
  }
}
