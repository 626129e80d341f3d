package io.holdfast.internal.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.holdfast.internal.config.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which Redis to use, and the order in which they apply. */
final class SettingsOptions {
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)\\s*([\\w.-]+)\\s*=(.*)");
  private static final Pattern LOGIN = Pattern.compile("://(?:([^:@]*):)?[^@]*[^:@]@");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "An application's properties file.")
  @Nullable String config;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      scope = INHERIT,
      description = "The profile of that file. Default: the one that is configured, or else prod.")
  @Nullable String profile;

  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = INHERIT,
      description = "Where Redis is, as in holdfast.url.")
  @Nullable String url;

  @Option(
      names = "--manager",
      paramLabel = "NAME",
      scope = INHERIT,
      description = "Use a named manager's settings. --url and --set then apply to it.")
  String manager = "";

  private final List<String> assignments = new ArrayList<>();

  // A method, because picocli starts a new list for those that follow the command's name.
  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      scope = INHERIT,
      description = "Any setting, such as prefix=shop: or topology=cluster. May be repeated.")
  void set(String assignment) {
    assignments.add(assignment);
  }

  /** Throws {@link IllegalArgumentException} with a line for each problem. */
  Settings read(Output out) {
    String name = managerName();
    String start = SettingKeys.startFor(name);
    Map<String, String> assigned = assigned(start);
    Map<String, String> values = variables();
    if (config != null) {
      ConfigFile file = ConfigFile.read(config, profile, out);
      Map<String, String> inFile =
          file.settings(
              name, key -> assigned.containsKey(key) || (url != null && key.equals(start + "url")));
      warnOfReplacedVariables(values, inFile, start, out);
      override(values, inFile, start);
    } else if (profile != null) {
      throw new IllegalArgumentException("--profile needs --config");
    }
    if (url != null) {
      override(values, Map.of(start + "url", url), start);
    }
    override(values, assigned, start);

    List<String> warnings = new ArrayList<>();
    try {
      Settings settings = LibraryLog.withWarnings(warnings::add, () -> Settings.from(values, name));
      refuseUnknown(assigned, warnings);
      if (settings.memory() != null) {
        throw new IllegalArgumentException(
            settings.key("url")
                + " is memory:, whose locks are inside the application's JVM, where this program"
                + " cannot look. Pass the address of a Redis with --url");
      }
      return settings;
    } catch (IllegalArgumentException problems) {
      throw values.getOrDefault(start + "url", "").isBlank() ? noUrl(name, values) : problems;
    } finally {
      warnings.forEach(out::warning);
    }
  }

  private String managerName() {
    String name = manager.strip().toLowerCase(Locale.ROOT);
    if (!name.matches("[a-z0-9]*")) {
      throw new IllegalArgumentException("--manager takes a name of letters and digits");
    }
    return name.equals("default") ? "" : name;
  }

  private static Map<String, String> variables() {
    Map<String, String> values = new HashMap<>();
    System.getenv()
        .forEach(
            (variable, value) -> {
              if (variable.toUpperCase(Locale.ROOT).startsWith("HOLDFAST_")) {
                values.put(SettingKeys.of(variable), value);
              }
            });
    return values;
  }

  private Map<String, String> assigned(String start) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String assignment : assignments) {
      Matcher parts = ASSIGNMENT.matcher(assignment);
      if (!parts.matches()) {
        throw new IllegalArgumentException("--set takes KEY=VALUE, as in --set prefix=shop:");
      }
      String key = SettingKeys.of(parts.group(1));
      values.put(
          key.startsWith(SettingKeys.MANAGERS)
              ? key
              : start + key.substring(SettingKeys.START.length()),
          Arguments.checkDecoded(parts.group(2)));
    }
    return values;
  }

  /** The login in a later URL wins too, though within one source {@code password} replaces it. */
  private static void override(
      Map<String, String> values, Map<String, String> later, String start) {
    Matcher login = LOGIN.matcher(later.getOrDefault(start + "url", ""));
    if (login.find()) {
      values.remove(start + "password");
      if (login.group(1) != null && !login.group(1).isEmpty()) {
        values.remove(start + "username");
      }
    }
    values.putAll(later);
  }

  /** In an application the variable wins, so it may be using other locks than we are about to. */
  private static void warnOfReplacedVariables(
      Map<String, String> variables, Map<String, String> inFile, String start, Output out) {
    for (String key : List.of(start + "url", start + "prefix")) {
      String variable = variables.get(key);
      if (variable != null && !variable.equals(inFile.getOrDefault(key, variable))) {
        out.warning(
            "Using %s from the file, though an application would prefer the variable %s"
                .formatted(key, SettingKeys.variable(key)));
      }
    }
  }

  /** An application only warns of an unknown key, but one that was just typed is a slip. */
  private static void refuseUnknown(Map<String, String> assigned, List<String> warnings) {
    for (String key : assigned.keySet()) {
      for (int i = 0; i < warnings.size(); i++) {
        int at = warnings.get(i).indexOf("'" + key + "'");
        if (at >= 0) {
          throw new IllegalArgumentException(
              "--set has the unknown key " + warnings.remove(i).substring(at));
        }
      }
    }
  }

  private static IllegalArgumentException noUrl(String manager, Map<String, String> values) {
    String key = SettingKeys.startFor(manager) + "url";
    List<String> others =
        values.keySet().stream()
            .filter(other -> other.matches("holdfast\\.managers\\.[a-z0-9]+\\.url"))
            .filter(other -> !other.equals(key))
            .map(other -> other.substring(SettingKeys.MANAGERS.length(), other.lastIndexOf('.')))
            .sorted()
            .toList();
    return new IllegalArgumentException(
        "%s is not set. Pass --url redis://host:6379 or --config FILE, or set %s%s"
            .formatted(
                key,
                SettingKeys.variable(key),
                others.isEmpty()
                    ? ""
                    : ". With --manager, there is: " + String.join(", ", others)));
  }
}
