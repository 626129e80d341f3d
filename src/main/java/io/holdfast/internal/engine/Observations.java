package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.engine.runtime.Observer;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Tells the {@link Observer} of what happens away from a caller's thread. Meters and span exporters
 * are users' code, so they get a thread that no lock depends on.
 */
final class Observations {
  private static final long LONGEST_WAIT = 100 * Pace.MILLI;

  private final boolean observed;
  private final Threads threads;
  private final Executor teller;
  private final BooleanSupplier closed;

  Observations(Observer observer, Threads threads, BooleanSupplier closed) {
    this.threads = threads;
    this.closed = closed;
    observed = !observer.equals(Observer.NONE);
    teller = threads.newSerial(Threads.MOST_QUEUED);
  }

  void tell(Runnable news) {
    if (observed) {
      teller.execute(news);
    }
  }

  /** Then runs a callback, which thus finds the metrics up to date, unless the observer is slow. */
  void tell(Runnable news, Runnable callback) {
    // A closed manager has no timer to limit the wait.
    if (!observed || closed.getAsBoolean()) {
      tell(news);
      threads.callBack(callback);
      return;
    }
    AtomicBoolean called = new AtomicBoolean();
    Runnable once =
        () -> {
          if (called.compareAndSet(false, true)) {
            threads.callBack(callback);
          }
        };
    Timer limit = threads.timers().after(LONGEST_WAIT, once);
    teller.execute(
        () -> {
          news.run();
          limit.cancel();
          once.run();
        });
  }
}
