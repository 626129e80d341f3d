package io.holdfast.bench;

import io.holdfast.bench.Round.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.HdrHistogram.Histogram;

/** One contender's measured rounds of one workload. */
final class Score {
  private final List<Double> rates = new ArrayList<>();
  private final List<Double> redisMicros = new ArrayList<>();
  private final Histogram waits = Round.histogram();
  private final long[] pairsByThread;

  Score(int threads) {
    pairsByThread = new long[threads];
  }

  void add(Sample sample, double redisCpuSeconds) {
    rates.add(sample.perSecond());
    redisMicros.add(redisCpuSeconds * 1e6 / sample.allPairs());
    waits.add(sample.waits());
    Arrays.setAll(pairsByThread, i -> pairsByThread[i] + sample.pairs().get(i));
  }

  Spread pairsPerSecond() {
    return Spread.of(rates);
  }

  double redisMicrosPerPair() {
    return Spread.of(redisMicros).median();
  }

  double waitMillis(double percentile) {
    return waits.getValueAtPercentile(percentile) / 1e6;
  }

  /** The pairs of the thread that finished fewest, as a fraction of the mean. */
  double leastShare() {
    LongSummaryStatistics pairs = Arrays.stream(pairsByThread).summaryStatistics();
    return pairs.getMin() / pairs.getAverage();
  }
}
