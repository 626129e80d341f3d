package io.holdfast.internal.config;

import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Warns of keys that look like ours and have no effect, which are mostly typing mistakes. Those
 * under {@code holdfast.managers} are left to {@link ManagerNames}.
 *
 * <p>A key looks like ours if it starts with {@code holdfast.} or is within two letters of one of
 * ours. The warning names the key that was probably meant. {@link ServiceLinks} get no warning.
 */
final class UnknownKeys {
  private static final System.Logger LOG = System.getLogger(UnknownKeys.class.getName());

  /** A profile, if any, and the key. One with a slash overrides an annotation in some package. */
  private static final Pattern NAME = Pattern.compile("(%[^.]+\\.)?([^/]*)");

  private static final Pattern OURS = Pattern.compile("(?is)[^a-z%]*holdfast[._].*");

  private static final Pattern ONE_MANAGER = Pattern.compile("(?i)^holdfast[._]manager(?=[._])");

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
      if (!parts.matches() || NamedKey.parse(parts.group()) != null) {
        continue;
      }
      String written = parts.group(2);
      Key meant = Spelling.nearest(written);
      boolean works =
          meant != null
              && (written.equals(meant.toString())
                  || (Spelling.isSpellingOf(meant, written)
                      && (parts.group(1) != null || found.test(meant))));
      boolean looksOurs = meant != null || OURS.matcher(written).matches();
      if (looksOurs && !works && !ServiceLinks.isServiceLink(name, values)) {
        warnings.putIfAbsent(
            Spelling.letters(written),
            warning(name, meant != null ? meant.toString() : inPlural(written)));
      }
    }
    warnings.values().forEach(warning -> LOG.log(Level.WARNING, warning));
  }

  static String warning(String name, @Nullable String meant) {
    return "Ignoring the unknown setting '"
        + Text.printable(name)
        + (meant == null ? "'" : "'; did you mean " + meant + "?");
  }

  /** The key that was meant by one with {@code manager} in place of {@code managers}. */
  private static @Nullable String inPlural(String written) {
    NamedKey named = NamedKey.parse(ONE_MANAGER.matcher(written).replaceFirst("$0s"));
    return named == null ? null : named.meant();
  }
}
