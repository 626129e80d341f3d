package io.holdfast.internal.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A property under {@code holdfast.managers}, taken apart. Any part may be wrong or missing. */
final class NamedKey {
  /**
   * A profile, if any, as {@code %test.} or {@code _TEST_}, and then the key. One with a slash
   * overrides an annotation in some package.
   */
  private static final Pattern PROPERTY =
      Pattern.compile("(?i)(?:%[^.]+\\.|_\\w+?_)?(holdfast[._]managers((?:[._\\[][^/]*)?))");

  /** SmallRye Config lists the {@code _2_} of an environment variable as {@code [2]}. */
  private static final Pattern INDEX = Pattern.compile("\\[(\\d+)]\\.?");

  /** The name as the source lists it. */
  final String listed;

  /** The same without its profile. */
  final String written;

  /** What stands in the place of the manager's name. That of a variable is in lower case. */
  final String manager;

  /** What follows the manager's name. */
  final String suffix;

  /** The manager's name and the suffix together. */
  private final String tail;

  private final char separator;

  private NamedKey(String listed, String written, String afterManagers) {
    this.listed = listed;
    this.written = written;
    String text = INDEX.matcher(afterManagers).replaceAll(".$1.");
    boolean variable = text.startsWith("_");
    separator = variable ? '_' : '.';
    tail = (variable ? text.toLowerCase(Locale.ROOT) : text).substring(text.isEmpty() ? 0 : 1);
    int end = tail.indexOf(separator);
    manager = end < 0 ? tail : tail.substring(0, end);
    suffix = end < 0 ? "" : tail.substring(end + 1);
  }

  /** Null for any other property. That is quick, since it is asked of all that there are. */
  static @Nullable NamedKey parse(String listed) {
    if (!listed.contains("anagers") && !listed.contains("ANAGERS")) {
      return null;
    }
    Matcher parts = PROPERTY.matcher(listed);
    return parts.matches() ? new NamedKey(listed, parts.group(1), parts.group(2)) : null;
  }

  /** The key that the suffix is, in one of its spellings. */
  @Nullable Key key() {
    return spelled(suffix);
  }

  /** The key that the suffix is, or is a few slips away from. */
  @Nullable Key nearestKey() {
    return suffix.isEmpty() ? null : Spelling.nearest(Key.of("", suffix));
  }

  /** The full key that was probably meant. */
  @Nullable String meant() {
    Key key = nearestKey();
    return key == null || !Key.isManagerName(manager) ? null : key.of(manager);
  }

  /** The key that stands where the name should, as in {@code holdfast.managers.url}. */
  @Nullable Key keyInPlaceOfName() {
    return spelled(tail);
  }

  /**
   * The name, if several words come before a key, as in {@code HOLDFAST_MANAGERS_MY_JOBS_URL}. Only
   * of use where there is no {@link #key}.
   */
  @Nullable String nameOfSeveralWords() {
    for (int end = tail.indexOf(separator); end >= 0; end = tail.indexOf(separator, end + 1)) {
      if (spelled(tail.substring(end + 1)) != null) {
        return tail.substring(0, end);
      }
    }
    return null;
  }

  private static @Nullable Key spelled(String suffix) {
    String written = Key.of("", suffix);
    for (Key key : Key.values()) {
      if (Spelling.isSpellingOf(key, written)) {
        return key;
      }
    }
    return null;
  }
}
