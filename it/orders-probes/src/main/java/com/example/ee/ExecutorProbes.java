package com.example.ee;

import static java.util.stream.Collectors.joining;

import com.example.probes.Stage;
import com.example.probes.Starvation;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManageableThread;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Blocks the server's managed executors, and reports on Holdfast's threads. */
@ApplicationScoped
@Path("probes/executors")
public class ExecutorProbes {
  @Resource ManagedExecutorService executor;
  @Resource ManagedScheduledExecutorService scheduler;
  @Inject Starvation starvation;

  @POST
  @Path("application/{name}")
  public String application(@PathParam("name") String name) {
    List<Executor> executors = List.of(executor, scheduler, ForkJoinPool.commonPool());
    return Stage.outcome(name, () -> starvation.starve(name, executors));
  }

  @POST
  @Path("watchdog/{name}")
  @SuppressWarnings("BanJNDI") // The name is the one that the test gave this server.
  public String watchdog(@PathParam("name") String name) throws NamingException {
    Executor watchdog = InitialContext.doLookup(System.getProperty("holdfast.watchdog.executor"));
    return Stage.outcome(name, () -> starvation.starve(name, List.of(watchdog)));
  }

  @POST
  @Path("threads")
  public String threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("holdfast"))
        .map(
            thread ->
                (thread instanceof ManageableThread ? "managed " : "plain ") + thread.getName())
        .collect(joining("\n"));
  }
}
