package io.holdfast.internal.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Hold;
import io.holdfast.LockManager;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A method's body that goes on until the test ends it, whoever interrupts or gives up on it. */
final class SlowBody {
  /** The hold of each run, in the order in which they started. */
  final List<Hold> holds = new CopyOnWriteArrayList<>();

  private final LockManager locks;
  private final CompletableFuture<String> end = new CompletableFuture<>();
  private final AtomicInteger running = new AtomicInteger();
  private final List<String> faults = new CopyOnWriteArrayList<>();

  SlowBody(LockManager locks) {
    this.locks = locks;
  }

  /** Returns at once, and works until the result ends. */
  CompletionStage<String> later() {
    Hold hold = locks.currentHold();
    if (running.incrementAndGet() > 1) {
      faults.add("two runs at once");
    }
    holds.add(hold);
    return end.whenComplete(
        (value, failure) -> {
          if (!hold.isValid()) {
            faults.add("a run without the lock");
          }
          running.decrementAndGet();
        });
  }

  /** Occupies its thread, and ignores interrupts. */
  String block() {
    return later().toCompletableFuture().join();
  }

  CompletionStage<String> blockThenReturn() {
    return completedFuture(block());
  }

  void awaitRuns(int count) {
    Steps.until(() -> holds.size() == count);
  }

  void end() {
    end.complete("done");
  }

  void assertExclusive() {
    assertThat(faults).isEmpty();
  }
}
