package com.example.ee;

import com.example.probes.Stage;
import com.example.probes.Witness;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Calls the {@code @Fenced} methods that need EJBs or JNDI. */
@ApplicationScoped
@Path("probes/platform-fenced")
public class PlatformFenceProbes {
  @Inject FencedEjb ejb;
  @Inject Archive archive;
  @Inject Witness witness;

  @POST
  @Path("ejb/{name}")
  public String ejb(@PathParam("name") String name) {
    return Stage.outcome(name, () -> ejb.inDefault(name, witness.of(name)));
  }

  @POST
  @Path("nested-ejb/{name}")
  public String nestedEjb(@PathParam("name") String name) {
    Runnable inner = () -> ejb.inNewTransaction(name, witness.of(name));
    return Stage.outcome(name, () -> ejb.inDefault(name, inner));
  }

  @POST
  @Path("jndi/{name}")
  public String jndi(@PathParam("name") String name) {
    return Stage.outcome(name, () -> archive.byServersName(name, witness.of(name)));
  }

  @POST
  @Path("java-app/{name}")
  public String javaApp(@PathParam("name") String name) {
    return Stage.outcome(name, () -> archive.byApplicationsName(name, witness.of(name)));
  }

  @POST
  @Path("java-module/{name}")
  public String javaModule(@PathParam("name") String name) {
    return Stage.outcome(name, () -> archive.byModulesName(name, witness.of(name)));
  }
}
