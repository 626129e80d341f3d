package com.example.probes;

import io.holdfast.DistributedLock;
import io.holdfast.LockName;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;

/** An application bean that locks as it starts and as it is destroyed. */
@ApplicationScoped
public class Farewell {
  @Inject
  @LockName("farewell")
  DistributedLock lock;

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
  }
}
