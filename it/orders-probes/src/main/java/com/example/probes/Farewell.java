package com.example.probes;

import io.holdfast.DistributedLock;
import io.holdfast.LockName;
import io.holdfast.Locked;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An application bean that locks as it starts and as it is destroyed. */
@ApplicationScoped
public class Farewell {
  @Inject
  @LockName("farewell")
  DistributedLock lock;

  @Inject Later later;

  void start(@Observes Startup event) {
    Stage.outcome("startup", this::lockAndUnlock);
  }

  @PreDestroy
  void stop() {
    Stage.outcome("pre-destroy", this::lockAndUnlock);
  }

  private void lockAndUnlock() {
    lock.lock();
    try {
      lock.currentHold().ensureValid();
    } finally {
      lock.unlock();
    }
    later.run().toCompletableFuture().join();
  }

  /** Its body resumes on another thread, where the server may refuse a stopped application. */
  @Dependent
  public static class Later {
    @Locked("farewell-later")
    public CompletionStage<Void> run() {
      return CompletableFuture.completedFuture(null);
    }
  }
}
