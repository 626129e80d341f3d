package io.holdfast.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * All that the commands print, in UTF-8. Every method escapes its text, so that no name from Redis
 * can forge a line or steer the terminal.
 */
final class Output {
  private static final Pattern CREDENTIALS = Pattern.compile("(?is)((?:redis|valkey)s?:/+)(.+@)");

  /** How a line looks on a terminal. */
  enum Style {
    BOLD(1),
    FAINT(2),
    RED(31),
    GREEN(32),
    YELLOW(33);

    private final int code;

    Style(int code) {
      this.code = code;
    }
  }

  private final PrintWriter out = new PrintWriter(System.out, false, UTF_8);
  private final PrintWriter err = new PrintWriter(System.err, true, UTF_8);
  private final boolean colour = Terminal.hasColour();
  private final List<String> secrets = new ArrayList<>();
  private boolean json;

  /** Keeps the login of any URL among these out of errors, which may quote a misplaced argument. */
  void hideLogins(String[] arguments) {
    for (String argument : arguments) {
      CREDENTIALS.matcher(argument).results().forEach(url -> secrets.add(url.group(2)));
    }
  }

  void useJson() {
    json = true;
  }

  /** If so, a command calls {@link #json} once. */
  boolean isJson() {
    return json;
  }

  void json(JsonElement value) {
    // Gson leaves some control characters as they are. Our escapes are valid in a JSON string.
    out.println(escape(value.toString()));
  }

  /** A line for people. With {@code --json} it goes to standard error. */
  void line(String text) {
    forPeople().println(escape(text));
  }

  void line(Style style, String text) {
    line("", style, text, "");
  }

  /** A line of which only the middle has a style. */
  void line(String before, Style style, String styled, String after) {
    String middle = escape(styled);
    if (colour && !json) {
      middle = "\033[" + style.code + "m" + middle + "\033[0m";
    }
    forPeople().println(escape(before) + middle + escape(after));
  }

  /** Leaves the cursor after the question. */
  void prompt(String question) {
    forPeople().append(escape(question)).flush();
  }

  void clearScreen() {
    out.print("\033[H\033[2J");
  }

  void warning(String text) {
    error("warning: " + text);
  }

  void error(String text) {
    out.flush();
    String safe = text;
    for (String secret : secrets) {
      safe = safe.replace(secret, "***@");
    }
    err.println("holdfast: " + escape(safe));
  }

  void flush() {
    out.flush();
  }

  /** Flushes, and tells whether the reader has gone, as {@code head} does. */
  boolean isClosed() {
    return out.checkError();
  }

  private PrintWriter forPeople() {
    return json ? err : out;
  }

  /** For an argument that is quoted back, and may be a URL in the wrong place. */
  static String withoutCredentials(String text) {
    return CREDENTIALS.matcher(text).replaceAll("$1***@");
  }

  /** Escapes control characters, line separators and invisible ones, such as direction marks. */
  static String escape(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      switch (Character.getType(point)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR -> {
          for (char unit : Character.toChars(point)) {
            safe.append("\\u").append(HexFormat.of().toHexDigits(unit));
          }
        }
        default -> safe.appendCodePoint(point);
      }
    }
    return safe.toString();
  }
}
