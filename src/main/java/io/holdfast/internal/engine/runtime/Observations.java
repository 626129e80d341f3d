package io.holdfast.internal.engine.runtime;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.engine.state.Timing;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Tells the {@link Observer} of what happens away from a caller's thread. Meters and span exporters
 * are users' code, so they get a thread that no lock depends on.
 */
public final class Observations {
  private static final long LONGEST_WAIT = 100 * Timing.MILLI;
  private static final int MOST_WAITING = 100;

  public final Observer observer;

  private final boolean observed;
  private final Threads threads;
  private final Executor teller;
  private final BooleanSupplier closed;
  private final AtomicInteger waiting = new AtomicInteger();

  Observations(Observer observer, Threads threads, BooleanSupplier closed) {
    this.observer = observer;
    this.threads = threads;
    this.closed = closed;
    observed = !observer.equals(Observer.NONE);
    teller = threads.newSerial(Threads.MOST_QUEUED);
  }

  void renewalFailed(String label) {
    tell(() -> observer.renewalFailed(label));
  }

  public void tell(Runnable news) {
    if (observed) {
      teller.execute(news);
    }
  }

  /** Then runs a callback, which thus finds the metrics up to date, unless the observer is slow. */
  public void tell(Runnable news, Runnable callback) {
    // A closed manager has no timer to limit the wait.
    if (!observed || closed.getAsBoolean() || waiting.get() >= MOST_WAITING) {
      tell(news);
      threads.callBack(callback);
      return;
    }
    waiting.incrementAndGet();
    CompletableFuture<Boolean> told = new CompletableFuture<>();
    whenDone(
        threads.timers().atMost(LONGEST_WAIT, told, false),
        (done, none) -> threads.callBack(callback));
    teller.execute(
        () -> {
          news.run();
          waiting.decrementAndGet();
          told.complete(true);
        });
  }
}
