package com.example.ee;

import com.example.probes.Guarded;
import com.example.probes.Stage;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Increments a counter through the server's JPA provider. */
@ApplicationScoped
@Path("probes/jpa/{name}")
public class JpaProbes {
  @Inject Guarded guarded;
  @PersistenceContext EntityManager entities;

  @POST
  public String increment(@PathParam("name") String name) {
    Runnable increment = () -> entities.find(CounterRow.class, name).increment();
    return Stage.outcome(name, () -> guarded.lockAndTransaction(name, increment));
  }
}
