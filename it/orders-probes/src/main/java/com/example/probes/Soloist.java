package com.example.probes;

import io.holdfast.Leader;
import io.holdfast.Leadership;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import java.util.concurrent.CountDownLatch;

/** A leader whose lock no other node wants, so that it runs as soon as it may. */
@UseLockManager("jobs")
public abstract class Soloist {
  private static final String NAME = "solo:${holdfast.node}";

  @Inject LockManager locks;
  @Inject Visit visit;

  @Leader(NAME)
  @Locked("inner:${holdfast.node}")
  void play() throws InterruptedException {
    String before = visit.visitor();
    visit.begin("the leader");
    Stage.note(
        "solo-" + Stage.node(),
        "%s, then %s, under %s".formatted(before, visit.visitor(), locks.currentHold().names()));
    new CountDownLatch(1).await();
  }

  /** Nothing injects this bean, and its own class has none of Holdfast's annotations. */
  @Dependent
  public static class Heir extends Soloist {
    @PreDestroy
    void end() {
      Stage.note("solo-destroyed-" + Stage.node(), "ok");
    }
  }

  /** Notes whether the node leads while the application's own observers run. */
  @ApplicationScoped
  public static class Observers {
    @Inject
    @LockName(NAME)
    @LockManagerName("jobs")
    Leadership solo;

    void start(@Observes @Priority(1_000_000) Startup event) throws InterruptedException {
      // Once for each process, since every later deployment would pay for the pause too.
      if (System.setProperty("probes.started", "true") == null) {
        Thread.sleep(1500);
        Stage.note("leads-at-startup-" + Stage.node(), solo.isLeader());
      }
    }

    void stop(@Observes @Priority(1) Shutdown event) {
      Stage.note("leads-at-shutdown-" + Stage.node(), solo.isLeader());
    }
  }
}
