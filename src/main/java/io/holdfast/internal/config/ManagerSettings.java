package io.holdfast.internal.config;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The settings of all of an application's managers. */
public final class ManagerSettings {
  private final Map<String, Settings> byName;

  ManagerSettings(Map<String, Settings> byName) {
    this.byName = Collections.unmodifiableMap(new TreeMap<>(byName));
  }

  /**
   * Sorted by name. The default manager's is empty; it is absent only if there is a named manager
   * and {@code holdfast.url} is not set.
   */
  public Map<String, Settings> byName() {
    return byName;
  }

  public boolean anyNamed() {
    return byName.keySet().stream().anyMatch(name -> !name.isEmpty());
  }
}
