package io.holdfast.internal.config;

import java.util.function.Function;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.jspecify.annotations.Nullable;

/** Reads the settings from MicroProfile Config, which no other class of this package loads. */
public final class ConfigSettings {
  private static final Pattern REFERENCE_WITHOUT_DEFAULT = Pattern.compile("\\$\\{[^:}]+}");

  private ConfigSettings() {}

  /**
   * Reads the settings of every manager, and warns of unknown {@code holdfast.} keys.
   *
   * @throws IllegalArgumentException with a line for each problem found, which names its key
   */
  public static ManagerSettings readAll(Config config) {
    Function<String, @Nullable String> source = key -> value(config, key);
    Values defaults = new Values(source);
    UnknownKeys.warn(config.getPropertyNames(), name -> raw(config, name), defaults::isSet);
    return ManagerSettings.readAll(config.getPropertyNames(), source, defaults);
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
