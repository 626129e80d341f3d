package io.holdfast.internal.config;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the key that a name stands for, or was meant to. */
final class Spelling {
  private static final int MOST_SLIPS = 2;
  private static final Pattern PUNCTUATION = Pattern.compile("\\W");
  private static final Map<Key, String> KEY_LETTERS = new EnumMap<>(Key.class);

  static {
    for (Key key : Key.values()) {
      KEY_LETTERS.put(key, letters(key.toString()));
    }
  }

  private Spelling() {}

  /** The key that differs least, if by no more than case, punctuation and two slips. */
  static @Nullable Key nearest(String written) {
    String typed = letters(written);
    for (int slips = 0; slips <= MOST_SLIPS; slips++) {
      for (Map.Entry<Key, String> key : KEY_LETTERS.entrySet()) {
        if (isWithin(slips, typed, 0, key.getValue(), 0)) {
          return key.getKey();
        }
      }
    }
    return null;
  }

  /** Whether the rests are equal after adding, dropping or changing this many letters. */
  private static boolean isWithin(int slips, String a, int i, String b, int j) {
    while (i < a.length() && j < b.length() && a.charAt(i) == b.charAt(j)) {
      i++;
      j++;
    }
    if (i >= a.length() || j >= b.length()) {
      return a.length() - i + b.length() - j <= slips;
    }
    return slips > 0
        && (isWithin(slips - 1, a, i + 1, b, j + 1)
            || isWithin(slips - 1, a, i + 1, b, j)
            || isWithin(slips - 1, a, i, b, j + 1));
  }

  /** Whether the name is the default manager's key, as it is or as an environment variable. */
  static boolean isSpellingOf(Key key, String written) {
    return written.length() == key.toString().length()
        && asVariable(written).equalsIgnoreCase(asVariable(key.toString()));
  }

  private static String asVariable(String name) {
    return PUNCTUATION.matcher(name).replaceAll("_");
  }

  /** Without a regular expression, since this runs for every key of the application. */
  static String letters(String name) {
    StringBuilder letters = new StringBuilder();
    for (char c : name.toLowerCase(Locale.ROOT).toCharArray()) {
      if (Character.isLetterOrDigit(c)) {
        letters.append(c);
      }
    }
    return letters.toString();
  }
}
