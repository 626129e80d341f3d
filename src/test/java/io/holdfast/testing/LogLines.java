package io.holdfast.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the lines of Holdfast's log that name one store, each after its level, until closed. */
public final class LogLines extends Handler implements AutoCloseable {
  public final List<String> lines = new CopyOnWriteArrayList<>();
  private final Logger logger = Logger.getLogger("io.holdfast");
  private final String address;

  public LogLines(String address) {
    this.address = address;
    logger.addHandler(this);
  }

  public static LogLines ofPort(int port) {
    return new LogLines(":" + port);
  }

  @Override
  public void publish(LogRecord line) {
    if (line.getMessage().contains(address)) {
      lines.add(line.getLevel() + " " + line.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
