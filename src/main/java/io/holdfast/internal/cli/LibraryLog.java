package io.holdfast.internal.cli;

import io.holdfast.internal.config.Settings;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What Holdfast and Jedis log. Only the warnings about settings are of use to an operator. */
final class LibraryLog {
  private LibraryLog() {}

  static void silence() {
    LogManager.getLogManager().reset();
    Logger.getLogger("").setLevel(Level.OFF);
  }

  /** Reads settings, and passes on the warnings that this causes. */
  static Settings withWarnings(Consumer<String> warnings, Supplier<Settings> reading) {
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            warnings.accept(record.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    Logger logger = Logger.getLogger(Settings.class.getPackageName());
    logger.setLevel(Level.WARNING);
    logger.addHandler(handler);
    try {
      return reading.get();
    } finally {
      logger.removeHandler(handler);
    }
  }
}
