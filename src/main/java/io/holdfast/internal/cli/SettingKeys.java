package io.holdfast.internal.cli;

import java.util.List;
import java.util.Locale;

/** The full keys of settings, from the other ways to write them. */
final class SettingKeys {
  static final String START = "holdfast.";
  static final String MANAGERS = START + "managers.";

  /** The name of a variable does not show where a key has a hyphen in place of a dot. */
  private static final List<String> WITH_HYPHENS =
      List.of(
          "tls.trust-store",
          "tls.trust-store-password",
          "tls.key-store",
          "tls.key-store-password",
          "tls.host-name",
          "max-hold",
          "outage.shed-after",
          "semaphore.mixed-counts",
          "replica-acks",
          "shutdown.release-all");

  private SettingKeys() {}

  /** What a manager's keys start with. The default manager's name is empty. */
  static String startFor(String manager) {
    return manager.isEmpty() ? START : MANAGERS + manager + ".";
  }

  /** For example, {@code holdfast.max-hold} for {@code HOLDFAST_MAX_HOLD} or {@code max-hold}. */
  static String of(String written) {
    String key = written.toLowerCase(Locale.ROOT).replace('_', '.');
    key = key.startsWith(START) ? key : START + key;
    for (String suffix : WITH_HYPHENS) {
      if (key.endsWith("." + suffix.replace('-', '.'))) {
        return key.substring(0, key.length() - suffix.length()) + suffix;
      }
    }
    return key;
  }

  /** Whether named managers inherit this key of the default manager's. */
  static boolean isInherited(String key) {
    return !key.matches(
        "holdfast\\.(url|topology|username|password|replica-acks|(sentinel|tls|redisson)\\..*)");
  }

  /** The environment variable for any property, as in MicroProfile Config. */
  static String variable(String key) {
    return key.replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
  }
}
