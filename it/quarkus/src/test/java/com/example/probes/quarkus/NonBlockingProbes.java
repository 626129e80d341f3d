package com.example.probes.quarkus;

import static com.example.probes.FaultToleranceProbes.TIMEOUT;

import com.example.probes.Stubborn;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.smallrye.faulttolerance.api.AsynchronousNonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.faulttolerance.Timeout;

/** Calls, from an event loop, the forms of Fault Tolerance that only SmallRye has. */
@ApplicationScoped
@Path("probes/tolerant-reactive/{form}/{name}")
public class NonBlockingProbes {
  @Inject Reactive reactive;

  @POST
  public CompletionStage<String> call(
      @PathParam("form") String form, @PathParam("name") String name) {
    return Stubborn.answer(
        switch (form) {
          case "uni" -> reactive.uni(name).subscribeAsCompletionStage();
          case "offloaded-uni" -> reactive.offloadedUni(name).subscribeAsCompletionStage();
          case "uni-retry" -> reactive.uniRetry(name).subscribeAsCompletionStage();
          case "stage-retry" -> reactive.stageRetry(name);
          default -> throw new IllegalArgumentException(form);
        });
  }

  /** The locked bean. Its non-blocking methods fail unless they run on an event loop. */
  @ApplicationScoped
  public static class Reactive {
    @Inject LockManager locks;

    @Locked("#{name}")
    @Timeout(TIMEOUT)
    public Uni<String> uni(String name) {
      return Uni.createFrom().completionStage(onEventLoop(name));
    }

    @Locked("#{name}")
    @Asynchronous
    @Timeout(TIMEOUT)
    public Uni<String> offloadedUni(String name) {
      return Uni.createFrom().completionStage(Stubborn.block(name, locks.currentHold()));
    }

    @Locked("#{name}")
    @Timeout(TIMEOUT)
    @Retry(maxRetries = 30, jitter = 0, abortOn = IllegalStateException.class)
    public Uni<String> uniRetry(String name) {
      return Uni.createFrom().completionStage(() -> onEventLoop(name));
    }

    @Locked("#{name}")
    @AsynchronousNonBlocking
    @Timeout(TIMEOUT)
    @Retry(maxRetries = 30, jitter = 0, abortOn = IllegalStateException.class)
    public CompletionStage<String> stageRetry(String name) {
      return onEventLoop(name);
    }

    private CompletionStage<String> onEventLoop(String name) {
      if (!Context.isOnEventLoopThread()) {
        throw new IllegalStateException("Not on an event loop: " + Thread.currentThread());
      }
      return Stubborn.start(name, locks.currentHold());
    }
  }
}
