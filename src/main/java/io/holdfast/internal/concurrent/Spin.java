package io.holdfast.internal.concurrent;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Puts off parking while waits are so short that waking an idle core would be much of their cost.
 * It takes one thread at most, for a millisecond at most, and only after a wait as short as that.
 */
public final class Spin {
  private static final long LONGEST_NANOS = 1_000_000;

  private final AtomicBoolean taken = new AtomicBoolean();
  private volatile boolean pays;

  /** May yield the processor until the wait is over. The caller still has to check and park. */
  public void until(BooleanSupplier over, long nanos) {
    if (!pays || !taken.compareAndSet(false, true)) {
      return;
    }
    long end = System.nanoTime() + Math.min(nanos, LONGEST_NANOS);
    while (!over.getAsBoolean() && System.nanoTime() - end < 0) {
      giveWay();
    }
    taken.set(false);
  }

  /** Tells how long a whole wait took, spun or not. */
  public void waited(long nanos) {
    pays = nanos < LONGEST_NANOS;
  }

  @SuppressWarnings("ThreadPriorityCheck") // The thread that ends the wait may need this core.
  private static void giveWay() {
    Thread.yield();
  }
}
