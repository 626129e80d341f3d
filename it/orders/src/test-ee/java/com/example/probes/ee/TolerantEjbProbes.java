package com.example.probes.ee;

import com.example.probes.Stubborn;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletionStage;

/** Calls {@link TolerantEjb}. */
@ApplicationScoped
@Path("probes/tolerant-ejb/{name}")
public class TolerantEjbProbes {
  @Inject TolerantEjb ejb;

  @POST
  public CompletionStage<String> call(@PathParam("name") String name) {
    return Stubborn.answer(ejb.timeout(name));
  }
}
