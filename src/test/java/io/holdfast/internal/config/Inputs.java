package io.holdfast.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Settings written briefly, as {@code "lease=5s"}; the URL is there unless a test replaces it. */
final class Inputs {
  /** Stands for a password. No message may repeat it. */
  static final String SECRET = "hunter2";

  private Inputs() {}

  static Map<String, String> map(String... lines) {
    Map<String, String> map = new HashMap<>(Map.of("holdfast.url", "redis://cache"));
    for (String line : lines) {
      int equals = line.indexOf('=');
      map.put("holdfast." + line.substring(0, equals).strip(), line.substring(equals + 1));
    }
    return map;
  }

  static Settings settings(String... lines) {
    return Settings.from(map(lines));
  }

  static String refusal(String... lines) {
    return refusal(() -> settings(lines));
  }

  static String refusal(Runnable read) {
    IllegalArgumentException e = assertThrows(IllegalArgumentException.class, read::run);
    assertThat(e).hasNoCause().hasMessageNotContaining(SECRET);
    return e.getMessage();
  }

  /** What this thread logs while it reads settings. */
  static List<String> warnings(Runnable read) {
    List<String> warnings = new ArrayList<>();
    Thread reader = Thread.currentThread();
    Logger logger = Logger.getLogger(Inputs.class.getPackageName());
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord log) {
            if (Thread.currentThread().equals(reader)) {
              warnings.add(log.getMessage());
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    logger.addHandler(handler);
    try {
      read.run();
    } finally {
      logger.removeHandler(handler);
    }
    assertThat(warnings).noneMatch(warning -> warning.contains(SECRET));
    return warnings;
  }
}
