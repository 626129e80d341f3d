package io.holdfast.simulation;

import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** How often each {@link Kind} was granted, and each {@link Fault} and {@link Seen} occurred. */
final class Totals {
  private final Map<Enum<?>, long[]> counts = new LinkedHashMap<>();

  void count(Enum<?> what) {
    add(what, 1);
  }

  void add(Enum<?> what, long times) {
    counts.computeIfAbsent(what, unused -> new long[1])[0] += times;
  }

  long of(Enum<?> what) {
    return counts.getOrDefault(what, new long[1])[0];
  }

  void print(PrintStream out) {
    print(out, "Grants", Kind.values());
    print(out, "Faults", Fault.values());
    print(out, "Exercised", Seen.values());
  }

  private void print(PrintStream out, String heading, Enum<?>[] rows) {
    out.println(heading);
    for (Enum<?> row : rows) {
      out.printf(Locale.ROOT, "  %-32s %,14d%n", Trace.words(row), of(row));
    }
  }
}
