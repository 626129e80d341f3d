package io.holdfast.internal.engine;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.engine.Tenure.Door;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.state.LockOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * What is to be locked: one name or several. Every form of acquisition meets in {@link #enter}, or
 * if it does not block, in {@link #enterAsync}.
 */
sealed interface Target permits Single, Multi {
  /** The manager that observes this lock, runs its callbacks and knows its threads' holds. */
  Engine engine();

  String name();

  LockOptions options();

  String kind();

  List<Single> members();

  Target withLease(@Nullable Duration lease);

  ThreadHolds.Key keyFor(Thread thread);

  /** Waits for a new hold. */
  Tenure take(Attempt attempt) throws InterruptedException;

  /** As {@link #take}. Completes on a callback thread; cancelling ends the wait. */
  CompletableFuture<? extends Tenure> takeAsync(Attempt attempt);

  /** Enters the thread's hold again, if it has one that is valid. */
  default @Nullable Tenure reenter(Thread thread, Door door) {
    Tenure held = engine().threadHolds.live(keyFor(thread));
    return held != null && held.reenter(door, options()) ? held : null;
  }

  /**
   * Returns the calling thread's hold, or a handle's, entered through the door.
   *
   * @throws LockBusyException if someone else had the lock when the wait ended
   * @throws LockUnavailableException if the store gave no answer, or the manager is closed
   */
  default Tenure enter(boolean threadOwned, Door door, long patience, boolean interruptible)
      throws InterruptedException {
    if (interruptible && Thread.interrupted()) {
      throw new InterruptedException();
    }
    Tenure hold = threadOwned ? reenter(Thread.currentThread(), door) : null;
    if (hold != null) {
      return hold;
    }
    Probe probe = engine().host.observer().begin(options().label(), kind());
    try {
      hold = take(Attempt.of(threadOwned, engine().timers.now(), patience, interruptible));
    } catch (InterruptedException | RuntimeException e) {
      report(probe, e);
      throw e;
    }
    probe.granted();
    hold.open(door, probe);
    return hold;
  }

  /** Completes the result with a handle; cancelling the result ends the wait. */
  default void enterAsync(long patience, CompletableFuture<? super Guard> result) {
    Probe probe = engine().host.observer().begin(options().label(), kind());
    if (engine().closed) {
      // Here and now, because a closed manager is to start no thread.
      probe.unavailable();
      result.completeExceptionally(engine().reports.closed(members().get(0).name()));
      return;
    }
    CompletableFuture<? extends Tenure> taking =
        takeAsync(Attempt.of(false, engine().timers.now(), patience, false));
    result.whenComplete((handle, failure) -> taking.cancel(false));
    taking.whenComplete(
        (hold, thrown) -> {
          Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
          Runnable news = failure == null ? probe::granted : () -> report(probe, failure);
          Runnable delivery =
              failure == null
                  ? () -> deliver(hold, probe, result)
                  : () -> result.completeExceptionally(failure);
          // Cancelling reports on the caller's own thread.
          if (probe.equals(Probe.NONE) || failure instanceof CancellationException) {
            news.run();
            delivery.run();
          } else {
            engine().observations.tell(news, delivery);
          }
        });
  }

  private static void deliver(Tenure hold, Probe probe, CompletableFuture<? super Guard> result) {
    hold.open(Door.GUARD, probe);
    if (!result.complete(new Entry(hold))) {
      hold.discard();
    }
  }

  private static void report(Probe probe, @Nullable Throwable failure) {
    if (failure instanceof LockBusyException) {
      probe.busy();
    } else if (failure instanceof LockUnavailableException) {
      probe.unavailable();
    } else {
      probe.abandoned();
    }
  }
}
