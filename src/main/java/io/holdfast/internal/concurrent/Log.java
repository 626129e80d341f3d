package io.holdfast.internal.concurrent;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A logger that never holds up its caller. A log handler is users' code, and can block on a full
 * disk or pipe.
 */
public final class Log {
  private final System.Logger logger;
  private final Executor writer;

  /** The writer runs its tasks in order, on a thread that nothing else needs. */
  public Log(String name, Executor writer) {
    this.logger = System.getLogger(name);
    this.writer = writer;
  }

  public void log(Level level, String message) {
    log(level, message, null);
  }

  public void log(Level level, String message, @Nullable Throwable thrown) {
    if (logger.isLoggable(level)) {
      writer.execute(() -> logger.log(level, message, thrown));
    }
  }
}
