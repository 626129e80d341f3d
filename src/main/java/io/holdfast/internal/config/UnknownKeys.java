package io.holdfast.internal.config;

import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Warns of keys that look like ours and have no effect, which are mostly typing mistakes. */
final class UnknownKeys {
  private static final System.Logger LOG = System.getLogger(UnknownKeys.class.getName());

  /** A profile, if any, and the key. One with a slash overrides an annotation in some package. */
  private static final Pattern OURS =
      Pattern.compile("(?i)(%[^.]+\\.)?([^a-z%]*holdfast[._](?!managers[._])[^/]*)");

  private UnknownKeys() {}

  /**
   * @param found whether the source has a value for a key. MicroProfile Config finds {@code
   *     holdfast.max-hold} in the environment, but lists it as {@code HOLDFAST_MAX_HOLD} or {@code
   *     holdfast.max.hold}; anywhere else, those spellings are mistakes.
   */
  static void warn(Iterable<String> names, Predicate<Key> found) {
    Map<String, String> warnings = new TreeMap<>();
    for (String name : names) {
      Matcher ours = OURS.matcher(String.valueOf(name));
      if (!ours.matches()) {
        continue;
      }
      String written = ours.group(2);
      boolean inProfile = ours.group(1) != null;
      Optional<Key> meant =
          Arrays.stream(Key.values())
              .filter(key -> letters(key.toString()).equals(letters(written)))
              .findFirst();
      boolean works =
          meant.isPresent()
              && (written.equals(meant.get().toString())
                  || (isEnvironmentSpelling(written, meant.get())
                      && (inProfile || found.test(meant.get()))));
      if (!works) {
        warnings.putIfAbsent(
            letters(written),
            "Ignoring the unknown setting '"
                + Text.printable(name)
                + meant.map(key -> "'; did you mean " + key + "?").orElse("'"));
      }
    }
    warnings.values().forEach(warning -> LOG.log(Level.WARNING, warning));
  }

  private static boolean isEnvironmentSpelling(String written, Key key) {
    return written.replaceAll("\\W", "_").equalsIgnoreCase(key.toString().replaceAll("\\W", "_"));
  }

  private static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
  }
}
