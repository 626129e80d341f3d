package io.holdfast.bench;

import static io.holdfast.bench.Report.figure;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.internal.cdi.HoldfastExtension;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.inject.Inject;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Compares, with JMH, a {@code @Locked} method and one that takes the same lock by hand. Both run
 * on Weld SE and the {@code memory:} store, so that no round trip hides the difference.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 10, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Dholdfast.url=memory:", "-Dorg.jboss.logging.provider=slf4j"})
public class AnnotationCost {
  /** The argument that names the lock. */
  public record Order(String sku, int quantity) {}

  /** The same work under the same lock, written in two ways. */
  @ApplicationScoped
  public static class Orders {
    @Inject LockManager locks;

    @Locked("stock:#{order.sku}")
    public long annotated(Order order) {
      return locks.currentHold().token() + order.quantity();
    }

    public long byHand(Order order) {
      DistributedLock lock = locks.getLock("stock:" + order.sku());
      long token = lock.lockAndGetToken();
      try {
        return token + order.quantity();
      } finally {
        lock.unlock();
      }
    }
  }

  private SeContainer container;
  private Orders orders;
  private Order order;

  @Setup
  public void start() {
    // Discovery would also find the transaction manager, which only another row should have.
    container =
        SeContainerInitializer.newInstance()
            .disableDiscovery()
            .addBeanClasses(Orders.class)
            .addExtensions(new HoldfastExtension())
            .initialize();
    orders = container.select(Orders.class).get();
    order = new Order("sku-42", 1);
  }

  @TearDown
  public void stop() {
    container.close();
  }

  @Benchmark
  public long annotated() {
    return orders.annotated(order);
  }

  @Benchmark
  public long byHand() {
    return orders.byHand(order);
  }

  static void run(Report report) throws RunnerException {
    double byHand = measure(report, "byHand", "Locking by hand");
    double annotated = measure(report, "annotated", "With `@Locked`");
    double added = annotated - byHand;
    report.target("`@Locked` adds under 1 µs", figure(added) + " ns", added < 1_000);
  }

  private static double measure(Report report, String method, String title) throws RunnerException {
    System.out.println("  JMH: " + method);
    Result<?> result =
        new Runner(
                new OptionsBuilder()
                    .include(AnnotationCost.class.getName() + "." + method)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle()
            .getPrimaryResult();
    report.add(
        Report.Table.ANNOTATION,
        title,
        figure(result.getScore()) + " ± " + figure(result.getScoreError()));
    return result.getScore();
  }
}
