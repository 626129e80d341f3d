package com.example.probes;

import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Calls a locked method that returns a {@code CompletionStage}. */
@ApplicationScoped
@Path("probes/stage/{name}")
public class AsyncProbes {
  @Inject Visit visit;
  @Inject Greeter greeter;

  @POST
  public CompletionStage<String> call(@PathParam("name") String name) {
    visit.begin(name);
    CompletionStage<String> result = greeter.greet(name);
    Stage.note(name + ".returned", "");
    return result;
  }

  /** Finishes on a thread of its own, once the test lets it. */
  public static CompletableFuture<String> finishLater(String name, String visitor, Hold hold) {
    return CompletableFuture.supplyAsync(
        () -> {
          Stage.breakpoint(name + ".result");
          hold.ensureValid();
          return "visitor " + visitor + " holds " + hold.names();
        },
        task -> new Thread(task).start());
  }

  /** The locked bean. */
  @ApplicationScoped
  public static class Greeter {
    @Inject Visit visit;
    @Inject LockManager locks;

    @Locked("#{name}")
    public CompletionStage<String> greet(String name) {
      return finishLater(name, visit.visitor(), locks.currentHold());
    }
  }
}
