package io.holdfast.it.faults.servers;

import io.holdfast.it.faults.worker.Worker;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * A kind of fault.
 *
 * @param keepsWrites whether Redis keeps every grant and renewal that counted, so that the promises
 *     of exclusion and of rising tokens hold
 */
public record Fault(String name, boolean keepsWrites, Action action) {
  /** Does the harm. The time until locks are usable again counts from its return. */
  public interface Action {
    Repair inject(Random random) throws InterruptedException;
  }

  /** Returns once every process is back in its place, ready for the next fault. */
  public interface Repair {
    Repair NONE = () -> {};

    void run() throws InterruptedException;
  }

  public static Fault keepingWrites(String name, Action action) {
    return new Fault(name, true, action);
  }

  public static Fault losingWrites(String name, Action action) {
    return new Fault(name, false, action);
  }

  /** A length for a fault that some holds survive and others do not. */
  public static Duration length(Random random) {
    return Duration.ofNanos((long) (random.nextDouble(0.2, 1.8) * Worker.LEASE.toNanos()));
  }

  /** Lets a fault last for such a {@link #length}. */
  public static void last(Random random) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(length(random).toNanos());
  }

  public static void sleepLeases(double leases) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep((long) (leases * Worker.LEASE.toNanos()));
  }
}
