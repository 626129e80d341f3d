package com.example.ee;

import com.example.probes.Stubborn;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Looks up, from an asynchronous body, a name that only the application's own threads see. */
@ApplicationScoped
@Path("probes/naming/{name}")
public class NamingProbes {
  @Inject Finder finder;

  @POST
  public CompletionStage<String> call(@PathParam("name") String name) throws NamingException {
    return Stubborn.answer(finder.moduleName(name));
  }

  /** The locked bean. */
  @ApplicationScoped
  public static class Finder {
    @Locked("#{name}")
    @SuppressWarnings("BanJNDI") // The name is fixed.
    public CompletionStage<String> moduleName(String name) throws NamingException {
      return CompletableFuture.completedFuture(InitialContext.doLookup("java:module/ModuleName"));
    }
  }
}
