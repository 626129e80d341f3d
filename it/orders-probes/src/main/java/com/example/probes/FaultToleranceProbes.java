package com.example.probes;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Bulkhead;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.faulttolerance.Timeout;

/** Calls locked methods whose bodies outlast the runtime's own Fault Tolerance. */
@ApplicationScoped
@Path("probes/tolerant")
public class FaultToleranceProbes {
  /** Long enough for a body to start on a busy machine before its first attempt is given up. */
  public static final int TIMEOUT = 1200;

  @Inject Tolerant tolerant;

  @POST
  @Path("{form}/{name}")
  public CompletionStage<String> call(
      @PathParam("form") String form, @PathParam("name") String name) {
    return Stubborn.answer(
        switch (form) {
          case "timeout" -> tolerant.timeout(name);
          case "everything" -> tolerant.everything(name);
          case "retry" -> tolerant.retry(name);
          case "locked-fallback" -> tolerant.lockedFallback(name);
          default -> throw new IllegalArgumentException(form);
        });
  }

  /** The locked bean. */
  @ApplicationScoped
  public static class Tolerant {
    @Inject LockManager locks;

    @Locked("#{name}")
    @Asynchronous
    @Timeout(TIMEOUT)
    public CompletionStage<String> timeout(String name) {
      return Stubborn.block(name, locks.currentHold());
    }

    @Locked("#{name}")
    @Asynchronous
    @Timeout(TIMEOUT)
    @Retry(maxRetries = 1, jitter = 0)
    @Bulkhead(2)
    @Fallback(fallbackMethod = "instead")
    public CompletionStage<String> everything(String name) {
      return Stubborn.block(name, locks.currentHold());
    }

    public CompletionStage<String> instead(String name) {
      return CompletableFuture.completedFuture("fallback");
    }

    @Locked("#{name}")
    @Asynchronous
    @Timeout(TIMEOUT)
    @Retry(maxRetries = 30, jitter = 0)
    public CompletionStage<String> retry(String name) {
      return Stubborn.block(name, locks.currentHold());
    }

    @Locked("#{name}")
    @Asynchronous
    @Timeout(TIMEOUT)
    @Fallback(fallbackMethod = "lockedInstead")
    public CompletionStage<String> lockedFallback(String name) {
      return Stubborn.block(name, locks.currentHold());
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public CompletionStage<String> lockedInstead(String name) {
      return Stubborn.start(name, locks.currentHold());
    }
  }
}
