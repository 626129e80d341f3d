package io.holdfast.internal.cli;

import java.io.Console;

/** What the program may assume of the person who runs it. */
final class Terminal {
  private Terminal() {}

  /** Whether both standard input and standard output are a terminal. */
  @SuppressWarnings("SystemConsoleNull") // Both cases are handled.
  static boolean isPresent() {
    Console console = System.console();
    if (console == null) {
      return false;
    }
    try {
      // From Java 22 on, there may be a console without a terminal.
      return (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJava22) {
      return true;
    }
  }

  /** Whether escape sequences work. */
  static boolean canRedraw() {
    return !"dumb".equals(System.getenv("TERM")) && isPresent();
  }

  static boolean hasColour() {
    return System.getenv().getOrDefault("NO_COLOR", "").isEmpty() && canRedraw();
  }
}
