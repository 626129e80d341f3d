package com.example.probes;

import io.holdfast.LockLostException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Calls {@code @Fenced} methods, rightly and wrongly. */
@ApplicationScoped
@Path("probes/fenced")
public class FenceProbes {
  @Inject Fences fences;
  @Inject Guarded guarded;
  @Inject Counter counter;
  @Inject Witness witness;

  @POST
  @Path("default/{name}")
  public String inDefault(@PathParam("name") String name) {
    return Stage.outcome(name, () -> fences.inDefault(name, witness.of(name)));
  }

  @POST
  @Path("bean-name/{name}")
  public String inNamedBean(@PathParam("name") String name) {
    return Stage.outcome(name, () -> fences.inNamedBean(name, witness.of(name)));
  }

  /** The caller writes first, and tries to commit even if the fence refuses it. */
  @POST
  @Path("heedless-caller/{name}")
  public String heedlessCaller(@PathParam("name") String name) {
    Runnable calls =
        () -> {
          counter.increment(name, "commit");
          try {
            fences.inCallersTransaction(name, witness.of(name));
          } catch (LockLostException e) {
            Stage.note(name + ".caught", e.reason());
          }
        };
    return Stage.outcome(name, () -> guarded.transaction(calls));
  }

  @POST
  @Path("nested/{name}")
  public String nested(@PathParam("name") String name) {
    Runnable inner = () -> fences.inNewTransaction(name, witness.of(name));
    return Stage.outcome(name, () -> fences.inDefault(name, inner));
  }

  @POST
  @Path("no-transaction/{name}")
  public String noTransaction(@PathParam("name") String name) {
    return Stage.outcome(name, () -> fences.inCallersTransaction(name, witness.of(name)));
  }
}
