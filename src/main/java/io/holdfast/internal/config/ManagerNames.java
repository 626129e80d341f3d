package io.holdfast.internal.config;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the named managers among an application's properties, and what is wrong with the keys under
 * {@code holdfast.managers}.
 *
 * <p>A listed property counts only if the source has a value for it without its profile. That
 * leaves out blank values and inactive profiles, however an implementation lists them.
 */
final class ManagerNames {
  private static final System.Logger LOG = System.getLogger(ManagerNames.class.getName());
  private static final String RULE = "a manager's name has only lower-case letters and digits";

  private final Function<String, @Nullable String> source;
  private final SortedSet<String> names = new TreeSet<>();

  // Both by letters alone, because an environment variable may be listed in two spellings.
  private final Map<String, String> problems = new TreeMap<>();
  private final Map<String, String> warnings = new TreeMap<>();

  private ManagerNames(Function<String, @Nullable String> source) {
    this.source = source;
  }

  /**
   * Also warns of the managers' unknown keys.
   *
   * @param source as for {@link Values}
   */
  static ManagerNames find(Iterable<String> properties, Function<String, @Nullable String> source) {
    ManagerNames found = new ManagerNames(source);
    List<NamedKey> keys = new ArrayList<>();
    for (String property : properties) {
      NamedKey key = NamedKey.parse(String.valueOf(property));
      if (key != null && !ServiceLinks.isServiceLink(key.written, found::value)) {
        keys.add(key);
      }
    }
    // Known keys go first: what an unknown one means depends on which managers there are.
    keys.sort(
        Comparator.comparing((NamedKey key) -> key.key() == null).thenComparing(key -> key.listed));
    keys.forEach(found::add);
    found.warnings.values().forEach(warning -> LOG.log(Level.WARNING, warning));
    return found;
  }

  SortedSet<String> names() {
    return names;
  }

  /** One line for each name that cannot be used, and each key with a part missing. */
  List<String> problems() {
    return List.copyOf(problems.values());
  }

  /** Why this cannot be the name of a manager, and what to write. */
  static String whyRefused(String name) {
    String simple = Spelling.letters(name);
    if (simple.equals(Key.DEFAULT_MANAGER)) {
      return "the name 'default' is reserved for the default manager, whose keys are "
          + Key.URL
          + " and so on; use those, or choose another name";
    }
    return Typed.quote(name)
        + " cannot be used, because "
        + RULE
        + (Key.isManagerName(simple) ? "; write " + Typed.quote(simple) : "");
  }

  private void add(NamedKey property) {
    if (!isSet(property.written)) {
      // A slip in another profile is worth knowing of, unless the whole manager is only there.
      if (property.key() == null
          && property.nameOfSeveralWords() == null
          && names.contains(property.manager)) {
        warn(property, property.meant(), "");
      }
    } else if (property.key() != null) {
      addManager(property);
    } else {
      addUnknown(property);
    }
  }

  private void addUnknown(NamedKey property) {
    Key misplaced = property.keyInPlaceOfName();
    String longName = property.nameOfSeveralWords();
    if (misplaced != null || property.manager.isEmpty()) {
      refuseNameless(property, requireNonNullElse(misplaced, Key.URL));
    } else if (property.suffix.isEmpty()) {
      String name = Key.isManagerName(property.manager) ? property.manager : "<name>";
      String why = "has no key after the manager's name; for its URL, write " + Key.URL.of(name);
      refuse(property.written, property, why);
    } else if (longName != null && names.contains(property.manager)) {
      // HOLDFAST_MANAGERS_JOBS_EU_URL is a wrong key of "jobs", or else a wrong name.
      warn(property, null, "; if " + Typed.quote(longName) + " is meant as a name, " + RULE);
    } else if (longName != null) {
      refuse(longName, property, whyRefused(longName));
    } else if (property.nearestKey() != null || !Key.isManagerName(property.manager)) {
      addManager(property);
    } else {
      warn(property, null, "");
    }
  }

  private void addManager(NamedKey property) {
    String name = property.manager;
    Key key = property.key();
    if (name.isEmpty()) {
      refuseNameless(property, requireNonNullElse(key, Key.URL));
    } else if (!Key.isManagerName(name)) {
      refuse(name, property, whyRefused(name));
    } else {
      names.add(name);
      // The spelling of an environment variable works only in the environment.
      if (key == null || !isSet(key.of(name))) {
        warn(property, property.meant(), "");
      }
    }
  }

  private void refuseNameless(NamedKey property, Key key) {
    refuse(property.written, property, "has no manager's name; write " + key.of("<name>"));
  }

  private void refuse(String subject, NamedKey property, String why) {
    problems.putIfAbsent(Spelling.letters(subject), Text.printable(property.listed) + ": " + why);
  }

  private void warn(NamedKey property, @Nullable String meant, String hint) {
    warnings.putIfAbsent(
        Spelling.letters(property.written), UnknownKeys.warning(property.listed, meant) + hint);
  }

  private boolean isSet(String key) {
    String value = value(key);
    return value != null && !Typed.clean(value).isEmpty();
  }

  private @Nullable String value(String key) {
    try {
      return source.apply(key);
    } catch (IllegalArgumentException reportedByValues) {
      return "unreadable";
    }
  }
}
