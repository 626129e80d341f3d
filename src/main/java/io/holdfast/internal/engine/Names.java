package io.holdfast.internal.engine;

import io.holdfast.internal.engine.runtime.Reports;
import org.jspecify.annotations.Nullable;

/** What a lock may be called: any well-formed, non-blank text of up to 1,024 UTF-8 bytes. */
public final class Names {
  private static final int MOST_BYTES = 1_024;

  private Names() {}

  /** Returns the name, or throws {@link IllegalArgumentException} saying what is wrong with it. */
  public static String check(@Nullable String name) {
    if (name == null || name.isBlank()) {
      throw new IllegalArgumentException("A lock name must not be null or blank");
    }
    return checkText(name);
  }

  /** As {@link #check}, for the start of a name, which may be blank. */
  static String checkText(String text) {
    int bytes = 0;
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        // Encoding would turn it into '?', and so into another lock's name.
        throw new IllegalArgumentException(
            "A lock name must be well-formed text, but has half a surrogate pair at index " + i);
      }
      bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      if (bytes > MOST_BYTES) {
        throw new IllegalArgumentException(
            Reports.lock(text.substring(0, 40) + "...")
                + " has a name of more than 1,024 UTF-8 bytes. Use an id or a hash in its place");
      }
      i += Character.charCount(point);
    }
    return text;
  }
}
