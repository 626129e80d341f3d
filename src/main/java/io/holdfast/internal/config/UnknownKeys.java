package io.holdfast.internal.config;

import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Warns of keys that look like ours and have no effect, which are mostly typing mistakes. */
final class UnknownKeys {
  private static final System.Logger LOG = System.getLogger(UnknownKeys.class.getName());

  /** A profile, if any, and the key. One with a slash overrides an annotation in some package. */
  private static final Pattern NAME = Pattern.compile("(%[^.]+\\.)?([^/]*)");

  private static final Pattern OURS = Pattern.compile("(?is)[^a-z%]*holdfast[._].*");

  /**
   * What Kubernetes sets for a service whose name starts with ours, such as holdfast-redis.
   * SmallRye Config also lists {@code _6379_} as {@code [6379]}.
   */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          "(?i)[._](service[._](host$|port([._\\[]|$))"
              + "|port[._\\[]\\d+[._\\]]{1,2}(tcp|udp|sctp)([._](proto|port|addr))?$)");

  private static final Pattern SERVICE_ADDRESS = Pattern.compile("(tcp|udp|sctp)://.*");
  private static final int MOST_SLIPS = 2;

  private static final Map<Key, String> KEY_LETTERS = new EnumMap<>(Key.class);

  static {
    for (Key key : Key.values()) {
      KEY_LETTERS.put(key, letters(key.toString()));
    }
  }

  private UnknownKeys() {}

  /**
   * @param values the value of a name, as written
   * @param found whether the source has a value for a key. MicroProfile Config finds {@code
   *     holdfast.max-hold} in the environment, but lists it as {@code HOLDFAST_MAX_HOLD} or {@code
   *     holdfast.max.hold}; anywhere else, those spellings are mistakes.
   */
  static void warn(
      Iterable<String> names, Function<String, @Nullable String> values, Predicate<Key> found) {
    Map<String, String> warnings = new TreeMap<>();
    for (String name : names) {
      Matcher parts = NAME.matcher(String.valueOf(name));
      if (!parts.matches()) {
        continue;
      }
      String written = parts.group(2);
      Key meant = nearest(written);
      boolean works =
          meant != null
              && (written.equals(meant.toString())
                  || (isEnvironmentSpelling(written, meant)
                      && (parts.group(1) != null || found.test(meant))));
      boolean looksOurs = meant != null || OURS.matcher(written).matches();
      if (looksOurs && !works && !isServiceLink(name, values)) {
        warnings.putIfAbsent(
            letters(written),
            "Ignoring the unknown setting '"
                + Text.printable(name)
                + (meant == null ? "'" : "'; did you mean " + meant + "?"));
      }
    }
    warnings.values().forEach(warning -> LOG.log(Level.WARNING, warning));
  }

  /** A {@code holdfast.port} with a number for its value is the user's own mistake. */
  private static boolean isServiceLink(String name, Function<String, @Nullable String> values) {
    return SERVICE_LINK.matcher(name).find()
        || (letters(name).endsWith("port")
            && SERVICE_ADDRESS.matcher(String.valueOf(values.apply(name))).matches());
  }

  /** The key that differs least, if by no more than case, punctuation and two slips. */
  private static @Nullable Key nearest(String written) {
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

  private static boolean isEnvironmentSpelling(String written, Key key) {
    return written.replaceAll("\\W", "_").equalsIgnoreCase(key.toString().replaceAll("\\W", "_"));
  }

  /** Without a regular expression, since this runs for every key of the application. */
  private static String letters(String name) {
    StringBuilder letters = new StringBuilder();
    for (char c : name.toLowerCase(Locale.ROOT).toCharArray()) {
      if (Character.isLetterOrDigit(c)) {
        letters.append(c);
      }
    }
    return letters.toString();
  }
}
