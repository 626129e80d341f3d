package io.holdfast.internal.cdi.plan;

import io.holdfast.internal.cdi.template.ConfigText;
import io.holdfast.internal.config.ManagerSettings;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.state.LockOptions;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.jspecify.annotations.Nullable;

/** What MicroProfile Config has to say about the annotations: placeholders, overrides, defaults. */
public final class Configuration {
  private static final String LOCKED = "/Locked/";
  private static final String LEADER = "/Leader/";
  private static final String ALL_LEADERS = "Leader/enabled";
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{[^:}]+}");

  private final @Nullable Config config;
  private final @Nullable ManagerSettings settings;
  private final ConfigText text;
  private final Set<String> askedFor = ConcurrentHashMap.newKeySet();
  private final Warnings warnings;

  /**
   * @param config null in a build, where only the annotations themselves can be judged
   * @param settings null in a build, or if they are themselves wrong
   */
  public Configuration(@Nullable Config config, @Nullable ManagerSettings settings) {
    this.config = config;
    this.settings = settings;
    this.warnings = new Warnings(config != null);
    this.text =
        config == null
            ? ConfigText.UNKNOWN
            : new ConfigText(key -> isSet(key) ? Optional.of(value(key)) : Optional.empty());
  }

  public ConfigText text() {
    return text;
  }

  Warnings warnings() {
    return warnings;
  }

  boolean known() {
    return config != null;
  }

  /**
   * Returns the name of the manager that an annotation selects, and reports if there is none.
   *
   * @param annotation the one with which a named manager is selected in this place
   */
  public String manager(String written, String annotation, Consumer<String> problem) {
    String name;
    try {
      name = text.expand(written).strip();
    } catch (IllegalArgumentException e) {
      problem.accept(String.valueOf(e.getMessage()));
      return written;
    }
    if (settings != null && !settings.byName().containsKey(name)) {
      List<String> named = settings.byName().keySet().stream().filter(n -> !n.isEmpty()).toList();
      String choice = named.isEmpty() ? "" : ", or name one of " + named + " in " + annotation;
      problem.accept(ManagerSettings.whyMissing(name) + choice);
    }
    return name;
  }

  Optional<Settings> settings(String manager) {
    return Optional.ofNullable(settings).map(all -> all.byName().get(manager));
  }

  /** Why the manager's settings allow no such lock, and the remedy. */
  Optional<String> refusal(String manager, LockOptions options) {
    return settings(manager)
        .map(known -> DefaultLockManager.refusal(known, options))
        .map(reason -> reason + "; use a plain lock");
  }

  /** The key that overrides a member, if any is set: the method's first, then the class's. */
  Optional<String> overrideKey(Site site, String member) {
    return firstSet(keys(site.beanClass(), site.method(), LOCKED + member));
  }

  /** As for a lock. After those, {@code Leader/enabled} speaks for all methods. */
  Optional<String> overrideKey(LeaderSite site, String member) {
    List<String> keys = keys(site.beanClass(), site.method(), LEADER + member);
    if (member.equals("enabled")) {
      keys.add(ALL_LEADERS);
    }
    return firstSet(keys);
  }

  private static List<String> keys(Class<?> beanClass, Method of, String suffix) {
    String bean = beanClass.getName();
    String declaring = of.getDeclaringClass().getName();
    String method = "/" + of.getName();
    List<String> keys = new ArrayList<>();
    for (String target : List.of(bean + method, declaring + method, bean, declaring)) {
      keys.add(target + suffix);
    }
    return keys;
  }

  private Optional<String> firstSet(List<String> keys) {
    askedFor.addAll(keys);
    return keys.stream().filter(this::isSet).findFirst();
  }

  /** Config calls a value with a dangling reference unset, which would silently drop it. */
  private boolean isSet(String key) {
    ConfigValue found = config == null ? null : config.getConfigValue(key);
    if (found == null || found.getRawValue() == null) {
      return false;
    }
    if (found.getValue() == null && REFERENCE.matcher(found.getRawValue()).find()) {
      throw new IllegalArgumentException(
          key + " has a ${...} reference that cannot be expanded; set that property");
    }
    return !value(key).isEmpty();
  }

  String value(String key) {
    return config == null ? "" : config.getOptionalValue(key, String.class).orElse("").strip();
  }

  /** The value as it was written, before Config expanded its references. */
  String rawValue(String key) {
    String raw = config == null ? null : config.getConfigValue(key).getRawValue();
    return raw == null ? "" : raw.strip();
  }

  /** A comma-separated value, without its blank entries. */
  List<String> values(String key) {
    return config == null
        ? List.of()
        : config.getOptionalValues(key, String.class).orElse(List.of()).stream()
            .map(String::strip)
            .filter(entry -> !entry.isEmpty())
            .toList();
  }

  /** Keys that look like overrides, but name no member of any method seen so far. */
  List<String> unusedOverrides() {
    List<String> unused = new ArrayList<>();
    if (config != null) {
      for (String key : config.getPropertyNames()) {
        boolean override =
            ("/" + key).contains(LOCKED)
                || (("/" + key).contains(LEADER) && !key.equals(ALL_LEADERS));
        // A key that starts with % belongs to another profile.
        if (override && !key.startsWith("%") && !askedFor.contains(key)) {
          unused.add(key);
        }
      }
    }
    return unused;
  }
}
