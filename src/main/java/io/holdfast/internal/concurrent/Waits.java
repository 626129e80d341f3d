package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Short, bounded waits for clean-up, which an interrupt must not cut short. */
public final class Waits {
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(10);

  private Waits() {}

  /** Polls until the condition holds or the time is up. Keeps the interrupt flag. */
  public static void until(BooleanSupplier condition, long nanos) {
    until(condition, nanos, System::nanoTime, LockSupport::parkNanos);
  }

  static void until(BooleanSupplier condition, long nanos, LongSupplier clock, LongConsumer park) {
    long start = clock.getAsLong();
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      long waited = clock.getAsLong() - start;
      if (waited >= nanos) {
        break;
      }
      interrupted |= Thread.interrupted();
      park.accept(Math.min(Math.min(waited / 4 + 1_000, LONGEST_PAUSE), nanos - waited));
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
