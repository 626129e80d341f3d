package io.holdfast.internal.cdi;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the warnings about annotations that are logged while it is open. */
final class NameWarnings extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.holdfast.internal.cdi.plan");
  private final List<String> messages = new CopyOnWriteArrayList<>();

  NameWarnings() {
    logger.addHandler(this);
  }

  List<String> about(Class<?> bean) {
    return containing(bean.getName() + ".");
  }

  List<String> about(Class<?> bean, String method) {
    return containing(bean.getName() + "." + method + "(");
  }

  List<String> containing(String text) {
    return messages.stream().filter(message -> message.contains(text)).toList();
  }

  @Override
  public void publish(LogRecord record) {
    if (record.getLevel().equals(Level.WARNING)) {
      messages.add(record.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
