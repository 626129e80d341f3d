package com.example.probes.quarkus;

import com.example.probes.AsyncProbes;
import com.example.probes.Guarded;
import com.example.probes.Stage;
import com.example.probes.Visit;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletionStage;

/** Calls locked methods from an event loop. */
@ApplicationScoped
@Path("probes/event-loop")
public class EventLoopProbes {
  @Inject Visit visit;
  @Inject Greeter greeter;
  @Inject Guarded guarded;

  @POST
  @Path("uni/{name}")
  public Uni<String> uni(@PathParam("name") String name) {
    visit.begin(name);
    Uni<String> result = greeter.uni(name, Vertx.currentContext());
    Stage.note(name + ".returned", "");
    return result;
  }

  @POST
  @Path("stage/{name}")
  public CompletionStage<String> stage(@PathParam("name") String name) {
    visit.begin(name);
    CompletionStage<String> result = greeter.stage(name, Vertx.currentContext());
    Stage.note(name + ".returned", "");
    return result;
  }

  @POST
  @Path("blocking/{name}")
  @NonBlocking
  public String blocking(@PathParam("name") String name) {
    return Stage.outcome(name, () -> guarded.lock(name, () -> {}));
  }

  /** The locked bean. Its methods fail unless they run where their caller did. */
  @ApplicationScoped
  public static class Greeter {
    @Inject Visit visit;
    @Inject LockManager locks;

    @Locked("#{name}")
    public Uni<String> uni(String name, Context callers) {
      return Uni.createFrom().completionStage(greet(name, callers));
    }

    @Locked("#{name}")
    public CompletionStage<String> stage(String name, Context callers) {
      return greet(name, callers);
    }

    private CompletionStage<String> greet(String name, Context callers) {
      if (!callers.equals(Vertx.currentContext()) || !Context.isOnEventLoopThread()) {
        throw new IllegalStateException("Not in the caller's context: " + Thread.currentThread());
      }
      return AsyncProbes.finishLater(name, visit.visitor(), locks.currentHold());
    }
  }
}
