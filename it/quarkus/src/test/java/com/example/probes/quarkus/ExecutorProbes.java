package com.example.probes.quarkus;

import com.example.probes.Stage;
import com.example.probes.Starvation;
import io.smallrye.common.annotation.Identifier;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Blocks Quarkus's worker pool, or the executor set aside for renewal. */
@ApplicationScoped
@Path("probes/executors")
public class ExecutorProbes {
  @Inject ScheduledExecutorService workers;
  @Inject Starvation starvation;

  @Inject
  @Identifier("watchdog")
  ScheduledExecutorService watchdog;

  @POST
  @Path("application/{name}")
  public String application(@PathParam("name") String name) {
    List<Executor> executors = List.of(workers, ForkJoinPool.commonPool());
    return Stage.outcome(name, () -> starvation.starve(name, executors));
  }

  @POST
  @Path("watchdog/{name}")
  public String watchdog(@PathParam("name") String name) {
    return Stage.outcome(name, () -> starvation.starve(name, List.of(watchdog)));
  }

  /** With no qualifier but its name, it would also become the application's default executor. */
  @Produces
  @Singleton
  @Named("watchdog")
  @Identifier("watchdog")
  static ScheduledExecutorService newWatchdog() {
    return new ScheduledThreadPoolExecutor(1, task -> new Thread(task, "watchdog-1"));
  }

  static void stop(@Disposes @Identifier("watchdog") ScheduledExecutorService watchdog) {
    watchdog.shutdownNow();
  }
}
