package io.holdfast.internal.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings as typed values. A bad one is noted and read as its default, so that the user hears
 * of every problem at once. An empty value counts as not set, as in MicroProfile Config.
 */
final class Values {
  private static final int MAX_LENGTH = 16_384;
  private static final int MAX_FILE_MEGABYTES = 10;

  private final String manager;
  private final Set<Key> inherited = EnumSet.noneOf(Key.class);
  private final Map<Key, String> raw = new EnumMap<>(Key.class);
  private final Map<Key, String> problems = new EnumMap<>(Key.class);

  /**
   * The default manager's values.
   *
   * @param source the value of a full key. It may throw {@link IllegalArgumentException} to report
   *     a problem with that key.
   */
  Values(Function<String, @Nullable String> source) {
    this("", source);
  }

  /** A named manager's values, with those that it inherits. */
  Values(String manager, Function<String, @Nullable String> source, Values defaults) {
    this(manager, source);
    for (Key key : Key.values()) {
      if (key.isInherited() && !isSet(key) && !isBad(key)) {
        inherited.add(key);
        raw.compute(key, (same, unset) -> defaults.raw.get(key));
        problems.compute(key, (same, none) -> defaults.problems.get(key));
      }
    }
  }

  private Values(String manager, Function<String, @Nullable String> source) {
    this.manager = manager;
    for (Key key : Key.values()) {
      try {
        String value = source.apply(key.of(manager));
        if (value != null && value.length() > MAX_LENGTH) {
          problem(key, "is longer than " + MAX_LENGTH + " characters");
        } else if (value != null && !Typed.clean(value).isEmpty()) {
          raw.put(key, value);
        }
      } catch (IllegalArgumentException e) {
        problem(key, String.valueOf(e.getMessage()));
      }
    }
  }

  String manager() {
    return manager;
  }

  /** The full key that the user wrote, or would have to write. */
  String name(Key key) {
    return key.of(inherited.contains(key) ? "" : manager);
  }

  boolean isSet(Key key) {
    return raw.containsKey(key);
  }

  String text(Key key) {
    return Typed.clean(raw.getOrDefault(key, key.defaultText()));
  }

  @Nullable String optional(Key key) {
    return isSet(key) ? text(key) : null;
  }

  /** A password keeps its spaces and quotes, but not the line end of the file it came from. */
  @Nullable String secret(Key key) {
    String value = raw.get(key);
    return value == null ? null : value.replaceFirst("\\R{1,2}\\z", "");
  }

  /** One of the given lower-case words. */
  String keyword(Key key, List<String> words) {
    String word = text(key).toLowerCase(Locale.ROOT);
    if (words.contains(word)) {
      return word;
    }
    problem(key, Typed.quote(text(key)) + " is not one of " + String.join(", ", words));
    return key.defaultText();
  }

  boolean flag(Key key) {
    List<String> words = List.of("true", "false", "yes", "no", "on", "off", "1", "0");
    return List.of("true", "yes", "on", "1").contains(keyword(key, words));
  }

  int count(Key key, int max) {
    String text = text(key);
    if (text.matches("\\d{1,9}") && Integer.parseInt(text) <= max) {
      return Integer.parseInt(text);
    }
    problem(key, Typed.quote(text) + " is not a whole number from 0 to " + max);
    return Integer.parseInt(key.defaultText());
  }

  /** A duration within bounds; "forever" is one only where there is no upper bound. */
  Duration duration(Key key, Duration min, Duration max) {
    String text = text(key);
    try {
      Duration duration = Durations.parseWait(text);
      if (duration.compareTo(min) < 0) {
        problem(key, Typed.quote(text) + " is too short; the least is " + Durations.format(min));
      } else if (duration.compareTo(max) > 0) {
        problem(key, Typed.quote(text) + " is too long; the most is " + Durations.format(max));
      }
      return duration;
    } catch (IllegalArgumentException e) {
      problem(key, String.valueOf(e.getMessage()));
      return min;
    }
  }

  @Nullable Path file(Key key) {
    if (!isSet(key)) {
      return null;
    }
    try {
      Path path = Path.of(text(key));
      if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
        problem(key, Typed.quote(text(key)) + " is not the path of a readable file");
      } else if (path.toFile().length() > MAX_FILE_MEGABYTES * 1_000_000L) {
        problem(key, "names a file of more than " + MAX_FILE_MEGABYTES + " MB");
      } else {
        return path;
      }
    } catch (IllegalArgumentException e) {
      problem(key, Typed.quote(text(key)) + " is not a path");
    }
    return null;
  }

  /** Notes a key's first problem, since later ones tend to follow from it. */
  void problem(Key key, String text) {
    problems.putIfAbsent(key, text);
  }

  boolean isBad(Key key) {
    return problems.containsKey(key);
  }

  /** One line for each key that has a problem. */
  List<String> problems() {
    return problems.entrySet().stream()
        .map(problem -> name(problem.getKey()) + ": " + problem.getValue())
        .toList();
  }
}
