package com.example.ee;

import com.example.probes.Stage;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** Uses a stateful EJB after others have pushed it out of the server's cache, which is small. */
@RequestScoped
@Path("probes/passivation")
public class PassivationProbes {
  @Inject Instance<CartEjb> carts;

  @POST
  public String checkOut() {
    CartEjb cart = carts.get();
    cart.fill();
    Stage.until(
        () -> {
          for (int i = 0; i < 10; i++) {
            carts.get().fill();
          }
          return cart.wasPassivated();
        });
    return cart.checkOut();
  }
}
