package io.holdfast.internal.engine.hold;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.CallerThread;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes locks. A blocking call and an asynchronous one both go through {@link Lockable#take}. They
 * differ in the executor that runs their tasks: the calling thread, or the callback pool.
 */
public final class Locking {
  private Locking() {}

  /**
   * Returns the calling thread's hold, or if not {@code threadOwned} a handle's, with one more
   * entry. If a grant and an interrupt cross, the grant counts and the interrupt flag is kept.
   *
   * @param maxWait in nanoseconds, or {@link Timing#NEVER}
   * @throws LockBusyException if someone else had the lock when the wait ended
   * @throws LockUnavailableException if the store gave no answer, or the manager is closed
   */
  public static AbstractHold await(
      Lockable lock, boolean threadOwned, EntryKind kind, long maxWait, WaitKind waitKind)
      throws InterruptedException {
    boolean interruptible = waitKind != WaitKind.UNINTERRUPTIBLE;
    if (interruptible && Thread.interrupted()) {
      throw new InterruptedException();
    }
    AbstractHold held = threadOwned ? lock.reenter(kind) : null;
    if (held != null) {
      return held;
    }
    Services services = lock.engine().services;
    Probe probe = services.observations().observer.begin(lock.options().label(), lock.kind());
    CallerThread thread = services.threads().callerThread();
    Caller caller = caller(services, threadOwned, maxWait, thread, waitKind != WaitKind.TRYING);
    AbstractHold hold;
    try {
      CompletableFuture<? extends AbstractHold> result = lock.take(caller);
      thread.runUntilDone(result, interruptible ? caller::cancel : () -> {});
      hold = Futures.resultOf(result);
    } catch (RuntimeException thrown) {
      Throwable failure = Futures.causeOf(thrown);
      report(probe, failure);
      if (failure instanceof CancellationException) {
        Thread.interrupted();
        throw new InterruptedException();
      }
      throw failure instanceof RuntimeException refusal ? refusal : thrown;
    }
    probe.granted();
    hold.open(kind, probe);
    return hold;
  }

  /** Takes a lock for a call or a transaction on this thread, which may already hold it. */
  public static Guard enter(Lockable lock, Duration wait, WaitKind waitKind)
      throws InterruptedException {
    return new HoldEntry(
        await(lock, /* threadOwned= */ true, EntryKind.CLOSEABLE, Timing.nanos(wait), waitKind));
  }

  /** Takes a lock for an asynchronous call. Cancelling the result ends the wait. */
  public static CompletableFuture<Guard> enterAsync(Lockable lock, Duration wait) {
    CompletableFuture<Guard> result = new CompletableFuture<>();
    start(lock, Timing.nanos(wait), result);
    return result;
  }

  /** Completes the result with a handle. Cancelling the result ends the wait. */
  public static void start(Lockable lock, long maxWait, CompletableFuture<? super Guard> result) {
    Services services = lock.engine().services;
    Probe probe = services.observations().observer.begin(lock.options().label(), lock.kind());
    if (lock.engine().isClosed()) {
      // Fails on the calling thread, because a closed manager must not start a callback thread.
      probe.unavailable();
      String name = lock.members().get(0).name();
      result.completeExceptionally(services.reports().unavailable(name, Engine.CLOSED));
      return;
    }
    Caller caller = caller(services, false, maxWait, services.threads()::callBack, false);
    CompletableFuture<? extends AbstractHold> taking = lock.take(caller);
    AtomicBoolean decided = new AtomicBoolean();
    whenDone(
        result,
        (handle, failure) -> {
          if (decided.compareAndSet(false, true)) {
            caller.cancel();
            probe.abandoned();
          }
        });
    whenDone(
        taking,
        (hold, thrown) -> {
          if (!decided.compareAndSet(false, true)) {
            Optional.ofNullable(hold).ifPresent(AbstractHold::discard);
          } else if (thrown == null) {
            services.observations().tell(probe::granted, () -> deliver(hold, probe, result));
          } else {
            Throwable failure = Futures.causeOf(thrown);
            services
                .observations()
                .tell(() -> report(probe, failure), () -> result.completeExceptionally(failure));
          }
        });
  }

  private static Caller caller(
      Services services, boolean threadOwned, long maxWait, Executor executor, boolean refusable) {
    Thread thread = Thread.currentThread();
    String name = thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
    Wait wait = new Wait(name, services.now(), maxWait);
    return new Caller(
        threadOwned ? thread : null,
        wait,
        executor,
        executor instanceof CallerThread ? Io.CALLER : Io.BACKGROUND,
        refusable);
  }

  private static void deliver(
      AbstractHold hold, Probe probe, CompletableFuture<? super Guard> result) {
    hold.open(EntryKind.CLOSEABLE, probe);
    if (!result.complete(new HoldEntry(hold))) {
      hold.discard();
    }
  }

  static void report(Probe probe, Throwable failure) {
    if (failure instanceof LockBusyException) {
      probe.busy();
    } else if (failure instanceof LockUnavailableException) {
      probe.unavailable();
    } else {
      probe.abandoned();
    }
  }
}
