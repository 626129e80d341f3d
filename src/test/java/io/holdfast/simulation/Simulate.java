package io.holdfast.simulation;

import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The command {@code it/run simulate}. */
public final class Simulate {
  static final int PASSED = 0;
  static final int VIOLATED = 1;
  static final int MISUSED = 2;

  private static final int STUCK_SECONDS = 60;

  private static final String USAGE =
      """
      Usage: it/run simulate [--seed N] [--runs K] [--nesting] [--trace]

      Runs the real engine, with several managers, on one thread with a seeded clock and
      network, and checks its promises after every step. The same arguments give the same digest.

        --seed N   the first run's seed; the next has N+1, and so on (default 1)
        --runs K   how many runs (default 2000); the first violation ends them
        --nesting  only every fifth seed, whose callers nest locks and get into deadlocks
        --trace    print everything that happens, best with --runs 1
        --help     print this text

      Exit status: 0 if every run passed, 1 for a violation, 2 for a bad argument.
      """;

  private Simulate() {}

  public static void main(String[] args) {
    System.exit(run(List.of(args), System.out, System.err, true));
  }

  /** Returns the exit status. With {@code mayExit}, a run that hangs ends the JVM. */
  static int run(List<String> args, PrintStream out, PrintStream err, boolean mayExit) {
    long seed = 1;
    long runs = 2_000;
    boolean nesting = false;
    boolean traces = false;
    try {
      for (Deque<String> rest = new ArrayDeque<>(args); !rest.isEmpty(); ) {
        String option = rest.remove();
        switch (option) {
          case "--seed" -> seed = number(option, rest.poll());
          case "--runs" -> runs = number(option, rest.poll());
          case "--nesting" -> nesting = true;
          case "--trace" -> traces = true;
          case "--help", "-h" -> {
            out.print(USAGE);
            return PASSED;
          }
          default -> throw new IllegalArgumentException("Unknown argument '" + option + "'");
        }
      }
      if (runs < 1) {
        throw new IllegalArgumentException("--runs must be at least 1, not " + runs);
      }
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage());
      err.print(USAGE);
      return MISUSED;
    }
    Batch batch = new Batch(out, traces, world -> {});
    if (mayExit) {
      exitIfStuck(batch, out);
    }
    boolean passed = nesting ? batch.runNesting(seed, runs) : batch.run(seed, runs);
    return passed ? PASSED : VIOLATED;
  }

  private static long number(String option, String value) {
    if (value == null) {
      throw new IllegalArgumentException(option + " needs a whole number");
    }
    try {
      return Long.parseLong(value);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(option + " needs a whole number, not '" + value + "'", e);
    }
  }

  /** Code that loops or waits outside its scheduler takes no more steps, so no check sees it. */
  private static void exitIfStuck(Batch batch, PrintStream out) {
    Thread simulation = Thread.currentThread();
    Runnable watch =
        () -> {
          long seed = awaitStuck(batch);
          List.of(simulation.getStackTrace()).forEach(frame -> out.println("\tat " + frame));
          out.println("Seed " + seed + " hangs in the code above, outside the simulated clock");
          out.println("Replay: " + Batch.replayCommand(seed));
          System.exit(VIOLATED);
        };
    Thread watcher = new Thread(watch, "simulation-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  private static long awaitStuck(Batch batch) {
    long seed = batch.currentSeed();
    for (int seconds = 0; seconds < STUCK_SECONDS; seconds++) {
      LockSupport.parkNanos(Time.SECOND);
      if (batch.currentSeed() != seed) {
        seed = batch.currentSeed();
        seconds = 0;
      }
    }
    return seed;
  }
}
