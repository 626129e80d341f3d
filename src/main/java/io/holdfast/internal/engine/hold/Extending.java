package io.holdfast.internal.engine.hold;

import io.holdfast.Hold;
import io.holdfast.internal.engine.state.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements {@link Hold#extend}. */
public final class Extending {
  private Extending() {}

  /** Extends all the leases on which the hold rests, at once, and waits for the answers. */
  public static void extend(Hold hold, List<HeldLock> locks, Duration lease) {
    long nanos = Timing.nanos(LeaseTimes.fixed(lease));
    hold.ensureValid();
    List<CompletableFuture<@Nullable Supplier<RuntimeException>>> answers = new ArrayList<>();
    for (HeldLock lock : locks) {
      answers.add(lock.acquisition().extend(nanos));
    }
    Supplier<RuntimeException> failure = null;
    for (int i = 0; i < answers.size(); i++) {
      Supplier<RuntimeException> own =
          locks.get(i).engine().services.threads().await(answers.get(i));
      failure = failure != null ? failure : own;
    }
    hold.ensureValid();
    if (failure != null) {
      throw failure.get();
    }
  }
}
