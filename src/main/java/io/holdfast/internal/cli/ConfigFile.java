package io.holdfast.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An application's properties file, with its profiles applied as MicroProfile Config does. */
final class ConfigFile {
  private static final int MOST_MEGABYTES = 10;
  private static final String EXTENSION = ".properties";
  private static final Pattern IN_PROFILE = Pattern.compile("%([^.]+)\\.(.+)");
  private static final List<String> PROFILE_KEYS =
      List.of("quarkus.profile", "smallrye.config.profile", "mp.config.profile");

  /** These concern only the application's own JVM, and often refer to its variables. */
  private static final Set<String> NOT_NEEDED =
      Set.of("node", "watchdog.executor", "fence.datasource", "health.readiness");

  private final String path;
  private final Map<String, String> properties = new HashMap<>();

  /** The profiles that have settings of Holdfast's. */
  private final Set<String> profiles = new TreeSet<>();

  private ConfigFile(String path) {
    this.path = path;
  }

  /**
   * Also reads the profile's own file, such as {@code application-prod.properties}.
   *
   * @param profile null for the one that is configured. Of several, with commas, the last wins
   */
  static ConfigFile read(String path, @Nullable String profile, Output out) {
    if (path.matches("(?i).*\\.ya?ml")) {
      throw new IllegalArgumentException(
          "--config reads a properties file, not YAML. Pass the settings with --url and --set");
    }
    Map<String, String> written = load(path);
    String chosen = profile != null ? profile : configuredProfile(written);
    List<String> active =
        List.of((chosen != null ? chosen : "prod").strip().split("\\s*,\\s*", -1));

    ConfigFile file = new ConfigFile(path);
    file.add(written, active);
    for (String name : active) {
      String own = path.replaceFirst("\\.properties$", "") + "-" + name + EXTENSION;
      if (path.endsWith(EXTENSION) && Files.exists(Path.of(own))) {
        file.add(load(own), active);
        file.profiles.add(name);
      }
    }

    String inFile = "; its profiles are " + String.join(", ", file.profiles);
    if (file.properties.keySet().stream().noneMatch(key -> key.startsWith(SettingKeys.START))) {
      out.warning(path + " has no holdfast. key" + (file.profiles.isEmpty() ? "" : inFile));
    } else if (chosen == null && !Set.of("dev", "test").containsAll(file.profiles)) {
      out.warning(
          "Reading " + path + " with the profile prod" + inFile + ". Choose with --profile");
    } else if (profile != null && active.stream().noneMatch(file.profiles::contains)) {
      out.warning(path + " has no holdfast. key for the profile " + profile);
    }
    return file;
  }

  /**
   * The properties, with the references in one manager's settings expanded. Other keys are left in,
   * so that a misspelt one gets its warning.
   *
   * @param replaced the keys that an option sets, whose references therefore do not matter
   */
  Map<String, String> settings(String manager, Predicate<String> replaced) {
    String start = SettingKeys.startFor(manager);
    Map<String, String> settings = new HashMap<>(properties);
    settings.keySet().removeIf(replaced);
    NOT_NEEDED.forEach(suffix -> settings.remove(start + suffix));
    NOT_NEEDED.forEach(suffix -> settings.remove(SettingKeys.START + suffix));
    settings.replaceAll(
        (key, value) -> {
          if (key.startsWith(SettingKeys.MANAGERS)) {
            return !manager.isEmpty() && key.startsWith(start) ? expand(key, value) : value;
          }
          if (!key.startsWith(SettingKeys.START) || key.contains("/")) {
            return value;
          }
          String own = start + key.substring(SettingKeys.START.length());
          boolean used =
              manager.isEmpty()
                  || (SettingKeys.isInherited(key)
                      && properties.getOrDefault(own, "").isBlank()
                      && !replaced.test(own));
          return used ? expand(key, value) : value;
        });
    return settings;
  }

  private String expand(String key, String value) {
    try {
      if (value.indexOf('\ufffd') >= 0) {
        throw new IllegalArgumentException("is not UTF-8; save the file in that encoding");
      }
      return new References(properties).expand(value);
    } catch (IllegalArgumentException problem) {
      throw new IllegalArgumentException(key + " in " + path + " " + problem.getMessage(), problem);
    }
  }

  private void add(Map<String, String> written, List<String> active) {
    written.forEach(
        (key, value) -> {
          Matcher parts = IN_PROFILE.matcher(key);
          if (!parts.matches()) {
            properties.put(key, value);
          } else if (parts.group(2).startsWith(SettingKeys.START)) {
            profiles.addAll(List.of(parts.group(1).split(",", -1)));
          }
        });
    for (String profile : active) {
      written.forEach(
          (key, value) -> {
            Matcher parts = IN_PROFILE.matcher(key);
            // A key for this profile alone wins over one for several.
            if (parts.matches() && List.of(parts.group(1).split(",", -1)).contains(profile)) {
              String alone = "%" + profile + "." + parts.group(2);
              properties.put(parts.group(2), written.getOrDefault(alone, value));
            }
          });
    }
  }

  private static @Nullable String configuredProfile(Map<String, String> written) {
    for (String key : PROFILE_KEYS) {
      try {
        String profile = new References(written).expand("${" + key + ":}");
        if (!profile.isBlank()) {
          return profile;
        }
      } catch (IllegalArgumentException problem) {
        throw new IllegalArgumentException(key + " " + problem.getMessage(), problem);
      }
    }
    return null;
  }

  private static Map<String, String> load(String path) {
    int most = MOST_MEGABYTES * 1_000_000;
    Properties loaded = new Properties();
    try (InputStream in = new FileInputStream(path)) {
      byte[] bytes = in.readNBytes(most + 1);
      if (bytes.length > most) {
        throw new IOException(path + " has more than " + MOST_MEGABYTES + " MB");
      }
      String text = new String(bytes, UTF_8).replaceFirst("^\ufeff", "");
      if (text.indexOf('\0') >= 0) {
        throw new IOException(path + " is not UTF-8 text; save it in that encoding");
      }
      loaded.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException("Cannot read the --config file: " + e.getMessage(), e);
    }
    Map<String, String> written = new HashMap<>();
    loaded.forEach((key, value) -> written.put((String) key, (String) value));
    return written;
  }
}
