package io.holdfast.internal.config;

import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings of all of an application's managers.
 *
 * <p>A named manager exists if one of its keys has a value in the active profile. Without {@code
 * holdfast.url} there is no default manager, but its keys are still checked and inherited, and one
 * that cannot be inherited gets a warning.
 */
public final class ManagerSettings {
  private static final System.Logger LOG = System.getLogger(ManagerSettings.class.getName());

  private final Map<String, Settings> byName;

  private ManagerSettings(Map<String, Settings> byName) {
    this.byName = Collections.unmodifiableMap(new TreeMap<>(byName));
  }

  /**
   * Reads every manager that the properties configure.
   *
   * @param defaults the default manager's values in the same source
   * @throws IllegalArgumentException with a line for each problem
   */
  static ManagerSettings readAll(
      Iterable<String> properties, Function<String, @Nullable String> source, Values defaults) {
    ManagerNames named = ManagerNames.find(properties, source);
    Map<String, Settings> byName = new TreeMap<>();
    boolean onlyDefault = named.names().isEmpty() && named.problems().isEmpty();
    if (onlyDefault || defaults.isSet(Key.URL) || defaults.isBad(Key.URL)) {
      byName.put("", SettingsReader.read(defaults));
    } else {
      SettingsReader.checkWithoutUrl(defaults);
      warnOfUnused(defaults);
    }

    // A set, because each manager that inherits a bad value reports it in the same words.
    Set<String> problems = new LinkedHashSet<>(defaults.problems());
    problems.addAll(named.problems());
    for (String name : named.names()) {
      Values values = new Values(name, source, defaults);
      byName.put(name, SettingsReader.read(values));
      problems.addAll(values.problems());
    }
    throwIfAny(problems);
    return new ManagerSettings(byName);
  }

  /** See {@link Settings#from(Map, String)}. */
  static Settings readOne(Map<String, String> properties, String manager) {
    UnknownKeys.warn(properties.keySet(), properties::get, key -> false);
    Values values = new Values(properties::get);
    Set<String> problems = new LinkedHashSet<>();
    if (!manager.isEmpty()) {
      if (!Key.isManagerName(manager)) {
        throw new IllegalArgumentException("No such manager: " + ManagerNames.whyRefused(manager));
      }
      String start = Key.of(manager, "");
      List<String> own =
          properties.keySet().stream()
              .filter(key -> String.valueOf(key).startsWith(start))
              .toList();
      problems.addAll(ManagerNames.find(own, properties::get).problems());
      values = new Values(manager, properties::get, values);
    }
    Settings settings = SettingsReader.read(values);
    problems.addAll(values.problems());
    throwIfAny(problems);
    return settings;
  }

  /** Whoever sets {@code holdfast.password} with no default manager expects it to be inherited. */
  private static void warnOfUnused(Values defaults) {
    for (Key key : Key.values()) {
      if (!key.isInherited() && defaults.isSet(key)) {
        LOG.log(
            Level.WARNING,
            "Ignoring %s, because %s is not set and named managers do not inherit it; set %s"
                .formatted(key, Key.URL, key.of("<name>")));
      }
    }
  }

  private static void throwIfAny(Set<String> problems) {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(String.join("\n", problems));
    }
  }

  /**
   * Sorted by name. The default manager's is empty; it is absent only if there is a named manager
   * and {@code holdfast.url} is not set.
   */
  public Map<String, Settings> byName() {
    return byName;
  }

  /** What to tell someone who selects a manager that is not configured. */
  public static String whyMissing(String manager) {
    if (manager.isEmpty()) {
      return "it selects the default manager, which has no URL; set " + Key.URL;
    }
    return "there is no manager '%s'; %s"
        .formatted(
            Text.printable(manager),
            Key.isManagerName(manager)
                ? "set " + Key.URL.of(manager)
                : ManagerNames.whyRefused(manager));
  }

  public boolean anyNamed() {
    return byName.keySet().stream().anyMatch(name -> !name.isEmpty());
  }
}
