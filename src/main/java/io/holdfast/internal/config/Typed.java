package io.holdfast.internal.config;

import io.holdfast.internal.text.Text;
import java.util.regex.Pattern;

/** Text as people type and paste it. */
final class Typed {
  private static final Pattern HARMLESS = Pattern.compile("[^@:=]{0,40}");

  private Typed() {}

  /** Drops surrounding spaces and line ends, and the quotes that an env file leaves in a value. */
  static String clean(String text) {
    String bare = strip(text);
    int last = bare.length() - 1;
    boolean quoted =
        last > 0 && "\"'".indexOf(bare.charAt(0)) >= 0 && bare.indexOf(bare.charAt(0), 1) == last;
    return quoted ? strip(bare.substring(1, last)) : bare;
  }

  /** A bad value for a message, unless it could be a URL that was given to the wrong key. */
  static String quote(String text) {
    return HARMLESS.matcher(text).matches() ? "'" + Text.printable(text) + "'" : "the value";
  }

  private static String strip(String text) {
    // String.strip() keeps the no-break spaces that come with text copied from a web page.
    return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
  }
}
