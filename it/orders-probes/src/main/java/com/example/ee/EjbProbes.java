package com.example.ee;

import com.example.probes.Counter;
import com.example.probes.Guarded;
import com.example.probes.Stage;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;

/** Increments a counter in an EJB's transaction. */
@ApplicationScoped
@Path("probes/ejb")
public class EjbProbes {
  @Inject GuardedEjb ejb;
  @Inject Guarded guarded;
  @Inject Counter counter;

  @POST
  @Path("required/{name}")
  public String required(@PathParam("name") String name, @QueryParam("ending") String ending) {
    return Stage.outcome(name, () -> ejb.required(name, () -> counter.increment(name, ending)));
  }

  @POST
  @Path("requires-new/{name}")
  public String requiresNew(@PathParam("name") String name, @QueryParam("ending") String ending) {
    Runnable increment = () -> counter.increment(name, ending);
    return Stage.outcome(name, () -> guarded.transaction(() -> ejb.requiresNew(name, increment)));
  }

  @POST
  @Path("impatient/{name}")
  public String impatient(@PathParam("name") String name) {
    return Stage.outcome(name, () -> ejb.impatient(name));
  }
}
