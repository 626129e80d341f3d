package com.example.ear;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntSupplier;

/** Locked calls that answer "busy", or how often they have entered their lock. */
@ApplicationScoped
@Path("{name}")
public class EarProbes {
  @Inject Bean bean;
  @Inject EarEjb ejb;

  @POST
  @Path("bean")
  public String bean(@PathParam("name") String name) {
    return answer(() -> bean.entries(name));
  }

  @POST
  @Path("ejb")
  public String ejb(@PathParam("name") String name) {
    return answer(() -> ejb.entries(name));
  }

  @POST
  @Path("stage")
  public CompletionStage<String> stage(@PathParam("name") String name) {
    return bean.later(name);
  }

  private static String answer(IntSupplier call) {
    try {
      return "entries: " + call.getAsInt();
    } catch (LockBusyException e) {
      return "busy";
    }
  }

  /** Its synchronous call stays in the body for as long as the test holds the gate. */
  @ApplicationScoped
  public static class Bean {
    @Inject LockManager locks;

    @Inject
    @LockName("${ear.gate}")
    DistributedLock gate;

    @Locked(value = "#{name}", waitTime = "0")
    public int entries(String name) {
      gate.lock();
      try {
        return locks.getLock(name).getHoldCount();
      } finally {
        gate.unlock();
      }
    }

    @Locked("#{name}")
    public CompletionStage<String> later(String name) {
      return CompletableFuture.completedFuture("held: " + locks.currentHold().names());
    }
  }
}
