package io.holdfast.internal.engine;

import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.text.Text;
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
    if (isTooLong(name, "A lock name")) {
      throw new IllegalArgumentException(
          Reports.lock(name.substring(0, 40) + "...")
              + " has a name of more than 1,024 UTF-8 bytes. Use an id or a hash in its place");
    }
    return name;
  }

  /** As {@link #check}, for the start of a name, which may be blank. */
  static void checkPrefix(String prefix) {
    if (isTooLong(prefix, "The prefix")) {
      throw new IllegalArgumentException(
          "The prefix '"
              + Text.printable(prefix.substring(0, 40))
              + "...' has more than 1,024 UTF-8 bytes, which no lock name has");
    }
  }

  /** As {@link #check}, for a reservation's owner, which may be blank. */
  static String checkOwner(@Nullable String owner) {
    if (owner == null || isTooLong(owner, "A reservation's owner")) {
      throw new IllegalArgumentException(
          "A reservation's owner must not be null, nor have more than 1,024 UTF-8 bytes");
    }
    return owner;
  }

  /** Throws if the text is not well-formed, with a message that starts with the subject. */
  private static boolean isTooLong(String text, String subject) {
    int bytes = 0;
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        // Encoding would turn it into '?', and so into another lock's name.
        throw new IllegalArgumentException(
            subject + " must be well-formed text, but has half a surrogate pair at index " + i);
      }
      bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      if (bytes > MOST_BYTES) {
        return true;
      }
      i += Character.charCount(point);
    }
    return false;
  }
}
