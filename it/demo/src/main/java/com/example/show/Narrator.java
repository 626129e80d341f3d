package com.example.show;

import com.google.errorprone.annotations.FormatMethod;
import java.time.Duration;

/** Prints what happens, and ends the show if that is not what should happen. */
final class Narrator {
  private Narrator() {}

  static void announce(String title) {
    System.out.printf("%n%s%n", title);
  }

  @FormatMethod
  static void say(String format, Object... values) {
    System.out.println("   " + String.format(format, values));
  }

  static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("Expected '" + expected + "', but got '" + actual + "'");
    }
  }

  static String since(long nanoTime) {
    return seconds(Duration.ofNanos(System.nanoTime() - nanoTime));
  }

  static String seconds(Duration time) {
    return "%.1f s".formatted(time.toMillis() / 1e3);
  }
}
