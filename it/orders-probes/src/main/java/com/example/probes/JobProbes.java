package com.example.probes;

import io.holdfast.DistributedLock;
import io.holdfast.ForLocks;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Duration;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** Takes the lock "report" of the manager "jobs", in another way on each path. */
@ApplicationScoped
@Path("probes/jobs")
public class JobProbes {
  @Inject
  @LockManagerName("jobs")
  LockManager jobs;

  @Inject
  @LockName("report")
  @LockManagerName("jobs")
  DistributedLock report;

  /** Only the Redis for jobs knows this user, and it lets nobody in without a password. */
  @Produces
  @ForLocks
  @LockManagerName("jobs")
  static JedisClientConfig login() {
    String user = "jobs-" + System.getProperty("holdfast.node");
    return DefaultJedisClientConfig.builder().user(user).password(user).build();
  }

  @POST
  @Path("annotation")
  @Locked("report")
  @UseLockManager("jobs")
  public String annotation() {
    Stage.breakpoint("report.body");
    return "ok";
  }

  @POST
  @Path("manager")
  public String manager() {
    return holding(jobs.getLock("report"));
  }

  @POST
  @Path("lock")
  public String lock() {
    return holding(report);
  }

  private static String holding(DistributedLock lock) {
    return Stage.outcome(
        "report",
        () -> {
          try (LockHandle hold = lock.acquire(Duration.ofMinutes(1))) {
            Stage.breakpoint("report.body");
            hold.ensureValid();
          }
        });
  }
}
