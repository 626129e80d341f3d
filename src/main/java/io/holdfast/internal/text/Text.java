package io.holdfast.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes users' text safe to put in a log line or a message. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** The text with its control characters escaped, so that it cannot forge a line. */
  public static String printable(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(m -> Matcher.quoteReplacement("\\u%04x".formatted((int) m.group().charAt(0))));
  }
}
