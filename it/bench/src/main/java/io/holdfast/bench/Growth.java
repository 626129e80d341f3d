package io.holdfast.bench;

import static io.holdfast.bench.Report.count;
import static io.holdfast.bench.Report.figure;

import io.holdfast.bench.Report.Table;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Reports what a row costs at a usual load and at ten times that load.
 *
 * @param <T> what one round measured
 */
final class Growth<T> {
  /** Ten times the load should cost about ten times as much. The rest allows for noise. */
  private static final int MOST = 15;

  private final Report report;
  private final String row;
  private final List<T> usual;
  private final List<T> tenfold;
  private boolean named;

  Growth(Report report, String row, List<T> usual, List<T> tenfold) {
    this.report = report;
    this.row = row;
    this.usual = usual;
    this.tenfold = tenfold;
  }

  /** Adds the medians of a cost, and the target that it grows no faster than the load. */
  Growth<T> cost(String measure, ToDoubleFunction<T> part) {
    Spread small = Spread.of(usual, part);
    Spread large = Spread.of(tenfold, part);
    double ratio = large.median() / small.median();
    addLine(measure, figure(small.median()), figure(large.median()), ratio);
    if (usual.size() > 1) {
      report.add(Table.GROWTH_DETAIL, row, measure, small, large);
    }
    report.target(
        "%s: ten times the load, at most %d × (%s)".formatted(row, MOST, measure),
        figure(ratio) + " ×",
        ratio > 0 && ratio <= MOST);
    return this;
  }

  /** Adds something that was counted in the first round, without rounding it. */
  Growth<T> exact(String measure, ToLongFunction<T> part) {
    long small = part.applyAsLong(usual.get(0));
    long large = part.applyAsLong(tenfold.get(0));
    addLine(measure, count(small), count(large), (double) large / small);
    return this;
  }

  private void addLine(String measure, String small, String large, double ratio) {
    report.add(Table.GROWTH, named ? "" : row, measure, small, large, figure(ratio));
    named = true;
  }
}
