package io.holdfast.simulation;

import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Runs consecutive seeds until one fails, and prints the outcome. */
final class Batch {
  /** How much of a failed run's trace is shown, unless all of it is asked for. */
  private static final int LAST_LINES = 200;

  private final PrintStream out;
  private final boolean traces;
  private final Consumer<World> tamper;
  private final Totals totals = new Totals();
  private volatile long currentSeed;

  /** {@code tamper} gets each run before it starts, so that a test can break it. */
  Batch(PrintStream out, boolean traces, Consumer<World> tamper) {
    this.out = out;
    this.traces = traces;
    this.tamper = tamper;
  }

  static String replayCommand(long seed) {
    return "it/run simulate --seed " + seed + " --runs 1 --trace";
  }

  Totals totals() {
    return totals;
  }

  /** The seed that is running. Any thread may ask. */
  long currentSeed() {
    return currentSeed;
  }

  /** Returns whether every run passed. */
  boolean run(long firstSeed, long runs) {
    return run(firstSeed, runs, 1);
  }

  /** As {@link #run}, but passes over the seeds whose runs have no deadlocks. */
  boolean runNesting(long from, long runs) {
    return run(from + Math.floorMod(-from, Plan.NESTING_EVERY), runs, Plan.NESTING_EVERY);
  }

  private boolean run(long firstSeed, long runs, int step) {
    String threadName = Thread.currentThread().getName();
    try (LogWatch log = new LogWatch()) {
      long start = System.nanoTime();
      long digest = 0;
      for (long i = 0; i < runs; i++) {
        currentSeed = firstSeed + i * step;
        Trace trace = new Trace(traces);
        Violation violation = runOnce(trace, totals, log);
        digest = Dice.mix(digest + trace.hash());
        trace.lines().forEach(out::println);
        if (violation != null) {
          report(violation, trace, log);
          out.printf("FAILED at seed %s, digest %016x%n", currentSeed, digest);
          return false;
        }
      }
      totals.print(out);
      double seconds = (System.nanoTime() - start) / 1e9;
      out.printf(Locale.ROOT, "Took %.1f s, %.2f ms a run%n", seconds, seconds * 1_000 / runs);
      out.printf("Passed %s runs from seed %s, digest %016x%n", runs, firstSeed, digest);
      return true;
    } finally {
      Thread.currentThread().setName(threadName);
    }
  }

  private Violation runOnce(Trace trace, Totals counted, LogWatch log) {
    // The ledger goes by thread names, so none may be left from the run before.
    Thread.currentThread().setName("simulation");
    Simulation simulation = new Simulation(currentSeed, trace, counted);
    log.reportTo(simulation.world());
    tamper.accept(simulation.world());
    return simulation.run();
  }

  private void report(Violation violation, Trace failed, LogWatch log) {
    if (!traces) {
      Trace again = new Trace(true);
      runOnce(again, new Totals(), log);
      List<String> lines = again.lines();
      int skipped = Math.max(0, lines.size() - LAST_LINES);
      if (skipped > 0) {
        out.println(lines.get(0));
        out.println("... " + (skipped - 1) + " lines, which the command below shows ...");
      }
      lines.subList(skipped, lines.size()).forEach(out::println);
      if (again.hash() != failed.hash()) {
        out.println("This trace differs from the failed run's: something is not seeded.");
      }
    }
    if (violation.cause() != null) {
      violation.cause().printStackTrace(out);
    }
    out.println();
    out.printf(
        "Seed %s violates '%s' at %s ms: %s%n",
        currentSeed, violation.check(), violation.time() / Time.MILLI, violation.detail());
    out.println("Replay: " + replayCommand(currentSeed));
  }
}
