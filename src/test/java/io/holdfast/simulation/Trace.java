package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What happened in one run. Every line goes into the hash, but its text is built only if it is to
 * be read, because that costs more than the run itself.
 */
final class Trace {
  private final List<String> lines = new ArrayList<>();
  private final Map<String, String> aliases = new LinkedHashMap<>();
  private boolean readable;
  private long hash;

  Trace(boolean readable) {
    this.readable = readable;
  }

  /** Each {@code {}} in the text stands for a value: a string, number, boolean, enum or list. */
  void add(long time, String who, String text, Object... values) {
    long line = (time * 31 + who.hashCode()) * 31 + text.hashCode();
    for (Object value : values) {
      line = Dice.mix(line) + hashOf(value);
    }
    hash = Dice.mix(hash + line);
    note(time, who, text, values);
  }

  /** Adds a line that stays out of the hash, since it may hold a wall-clock time or thread name. */
  void note(long time, String who, String text, Object... values) {
    if (readable) {
      lines.add(
          String.format(Locale.ROOT, "%12.3f ms  %-8s %s", time / 1e6, who, fill(text, values)));
    }
  }

  /** Keeps no more text, so that a violation is the last line. */
  void stop() {
    readable = false;
  }

  /** Shows a manager's random client id as its node's name. */
  void alias(String client, String node) {
    aliases.put(client, node);
  }

  String fill(String text, Object... values) {
    StringBuilder filled = new StringBuilder();
    int from = 0;
    for (Object value : values) {
      int at = text.indexOf("{}", from);
      filled.append(text, from, at).append(value instanceof Enum<?> e ? words(e) : value);
      from = at + 2;
    }
    String result = filled.append(text, from, text.length()).toString();
    for (Map.Entry<String, String> alias : aliases.entrySet()) {
      result = result.replace(alias.getKey(), alias.getValue());
    }
    return result;
  }

  static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  long hash() {
    return hash;
  }

  List<String> lines() {
    return lines;
  }

  /** Only hashes that the language specifies. */
  private static long hashOf(Object value) {
    if (value instanceof String || value instanceof Boolean) {
      return value.hashCode();
    } else if (value instanceof Number number) {
      return number.longValue();
    } else if (value instanceof Enum<?> constant) {
      return constant.name().hashCode();
    }
    long all = 0;
    for (Object element : (Iterable<?>) value) {
      all = all * 31 + hashOf(element);
    }
    return all;
  }
}
