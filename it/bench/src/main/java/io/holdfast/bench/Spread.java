package io.holdfast.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The middle and the ends of repeated measurements. */
record Spread(double median, double min, double max) {
  static Spread of(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    int n = sorted.size();
    double median = (sorted.get((n - 1) / 2) + sorted.get(n / 2)) / 2;
    return new Spread(median, sorted.get(0), sorted.get(n - 1));
  }

  static <T> Spread of(List<T> rounds, ToDoubleFunction<T> part) {
    return of(rounds.stream().mapToDouble(part).boxed().toList());
  }

  @Override
  public String toString() {
    return "%s (%s–%s)".formatted(Report.figure(median), Report.figure(min), Report.figure(max));
  }
}
