package com.example.probes;

import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** Holds a lock while every thread of some executors is blocked. */
@ApplicationScoped
public class Starvation {
  private static final int MORE_THAN_ANY_POOL = 250;

  @Locked("#{name}")
  public void starve(String name, List<Executor> executors) {
    Semaphore over = new Semaphore(0);
    AtomicBoolean threadToSpare = new AtomicBoolean();
    try {
      for (Executor executor : executors) {
        try {
          for (int i = 0; i < MORE_THAN_ANY_POOL; i++) {
            executor.execute(over::acquireUninterruptibly);
          }
          executor.execute(() -> threadToSpare.set(true));
        } catch (RejectedExecutionException e) {
          // An executor without a queue says in this way that all its threads are blocked.
        }
      }
      Stage.breakpoint(name + ".body");
      if (threadToSpare.get()) {
        throw new IllegalStateException("An executor still ran tasks");
      }
    } finally {
      over.release(Integer.MAX_VALUE);
    }
  }
}
