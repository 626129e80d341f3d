package com.example.probes;

import io.holdfast.Hold;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Work that ignores timeouts and interrupts. Its first run stops at the breakpoint "body". */
public final class Stubborn {
  private static final Map<String, Integer> STARTED = new ConcurrentHashMap<>();
  private static final Map<String, Integer> RUNNING = new ConcurrentHashMap<>();

  private Stubborn() {}

  /** Works on a thread of its own, and notes how many runs have started and how the first ended. */
  public static CompletableFuture<String> start(String name, Hold hold) {
    int run = STARTED.merge(name, 1, Integer::sum);
    boolean alone = RUNNING.merge(name, 1, Integer::sum) == 1;
    Stage.note(name + ".runs", run);
    return CompletableFuture.supplyAsync(
        () -> {
          Stage.breakpoint(name + ".body");
          String outcome = (alone ? "alone" : "overlapping") + (hold.isValid() ? "" : ", unlocked");
          RUNNING.merge(name, -1, Integer::sum);
          Stage.note(name + ".run" + run, outcome);
          return outcome;
        },
        task -> new Thread(task).start());
  }

  /** Keeps the calling thread until the work has ended. */
  public static CompletionStage<String> block(String name, Hold hold) {
    return CompletableFuture.completedFuture(start(name, hold).join());
  }

  /** Gives the result, or else the root cause of the failure. */
  public static CompletionStage<String> answer(CompletionStage<String> call) {
    return call.exceptionally(
        failure -> {
          Throwable root = failure;
          while (root.getCause() != null) {
            root = root.getCause();
          }
          return root.toString();
        });
  }
}
