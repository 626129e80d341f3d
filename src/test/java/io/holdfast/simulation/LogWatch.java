package io.holdfast.simulation;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Keeps the library's log off the console while it is open. The engine logs an illegal transition
 * or a failed timer as an error, and a failed callback with its exception: those are violations. So
 * is a reservation's key, at any level.
 */
final class LogWatch extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.holdfast");
  private final Level levelBefore = logger.getLevel();
  private final boolean usedParent = logger.getUseParentHandlers();
  private final Thread thread = Thread.currentThread();
  private World world;

  LogWatch() {
    logger.setLevel(Level.ALL);
    logger.setUseParentHandlers(false);
    logger.addHandler(this);
  }

  void reportTo(World next) {
    world = next;
  }

  @Override
  public void publish(LogRecord line) {
    if (world == null || !(thread.equals(Thread.currentThread()) || Fiber.current() != null)) {
      return;
    }
    Throwable thrown = line.getThrown();
    world.reservations.shown(line.getMessage() + " " + thrown);
    if (line.getLevel().intValue() < Level.WARNING.intValue()) {
      return;
    }
    boolean unexpected = thrown != null && !(thrown instanceof Candidate.TaskFailure);
    if (line.getLevel().intValue() >= Level.SEVERE.intValue() || unexpected) {
      world.fail("no error is logged", line.getMessage(), thrown);
    } else {
      world.trace.note(world.now(), "log", "{}", line.getMessage());
      if (line.getMessage().startsWith("Deadlock")) {
        world.deadlocks.warned(world.events.running(), line.getMessage());
      }
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setLevel(levelBefore);
    logger.setUseParentHandlers(usedParent);
  }
}
