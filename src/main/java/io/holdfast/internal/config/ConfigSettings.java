package io.holdfast.internal.config;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.jspecify.annotations.Nullable;

/** Reads the settings from MicroProfile Config, which no other class of this package loads. */
public final class ConfigSettings {
  private static final Pattern REFERENCE_WITHOUT_DEFAULT = Pattern.compile("\\$\\{[^:}]+}");

  private ConfigSettings() {}

  /**
   * Reads the settings, and warns of unknown {@code holdfast.} keys.
   *
   * @throws IllegalArgumentException with every problem found, each naming its key
   */
  public static Settings read(Config config) {
    Values values = new Values(key -> value(config, key));
    UnknownKeys.warn(config.getPropertyNames(), name -> raw(config, name), values::isSet);
    return SettingsReader.read(values);
  }

  /**
   * Reads the settings of every manager, and warns of unknown {@code holdfast.} keys.
   *
   * @throws IllegalArgumentException with a line for each problem found, which names its key
   */
  public static ManagerSettings readAll(Config config) {
    Values defaults = new Values(key -> value(config, key));
    Map<String, Settings> byName = new TreeMap<>();
    for (String key : config.getPropertyNames()) {
      if (key.matches("holdfast\\.managers\\.[a-z0-9]+\\.url")) {
        String name = key.substring(Key.MANAGERS.length(), key.lastIndexOf('.'));
        byName.put(name, SettingsReader.read(new Values(name, k -> value(config, k), defaults)));
      }
    }
    if (byName.isEmpty() || defaults.isSet(Key.URL)) {
      byName.put("", read(config));
    }
    return new ManagerSettings(byName);
  }

  private static @Nullable String value(Config config, String key) {
    ConfigValue value;
    try {
      value = config.getConfigValue(key);
    } catch (RuntimeException e) {
      // Its message may quote the value, and the value may be a password.
      throw unexpanded();
    }
    String raw = value.getRawValue();
    if (value.getValue() == null && raw != null && REFERENCE_WITHOUT_DEFAULT.matcher(raw).find()) {
      // Config reports this as "not set", and the default would silently take its place.
      throw unexpanded();
    }
    return value.getValue();
  }

  private static @Nullable String raw(Config config, String name) {
    try {
      return config.getConfigValue(name).getRawValue();
    } catch (RuntimeException unreadable) {
      return null;
    }
  }

  private static IllegalArgumentException unexpanded() {
    return new IllegalArgumentException(
        "has a ${...} reference that cannot be expanded; set that property, or write \\$ for a $");
  }
}
