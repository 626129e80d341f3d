package io.holdfast.it.released;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Metrics;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Uses each kind of lock once, with the settings in its arguments. Prints a line for each warning,
 * a line for each tag of each metric, and then {@code end}.
 */
public final class NamesProgram {
  private NamesProgram() {}

  public static void main(String[] arguments) {
    Logger.getLogger("")
        .getHandlers()[0]
        .setFilter(
            log -> {
              if (log.getLevel().equals(Level.WARNING)) {
                System.out.println("warning " + log.getMessage());
              }
              return true;
            });
    try (LockManager locks = LockManager.create(NodeProgram.settings(arguments))) {
      for (DistributedLock lock :
          List.of(
              locks.getLock("a"),
              locks.getFairLock("a"),
              locks.getReadWriteLock("a").readLock(),
              locks.getReadWriteLock("a").writeLock(),
              locks.getSemaphore("a", 2),
              locks.getMultiLock("a", "b"))) {
        lock.lock();
        lock.unlock();
      }
      for (Meter meter : Metrics.globalRegistry.getMeters()) {
        Meter.Id id = meter.getId();
        String metric = "metric " + id.getName() + " " + id.getType();
        id.getTags()
            .forEach(tag -> System.out.println(metric + " " + tag.getKey() + "=" + tag.getValue()));
      }
    }
    System.out.println("end");
  }
}
