package io.holdfast.internal.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/**
 * Takes the place of the JVM's clock, threads and randomness, so that a test can run a manager on
 * one thread and repeat the run. It executes what would otherwise run on a pool.
 */
public interface Scheduler extends Executor {
  Timers timers();

  RandomGenerator random();

  /** A blocking call waits for up to this long. Like a real park, this may return sooner. */
  void park(long nanos);

  /** Another thread has given this one, which may be parked, something to do. */
  default void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  /** Runs a task as if on a thread of its own, and returns what interrupts it. */
  default Runnable start(Runnable task) {
    execute(task);
    return () -> {};
  }
}
