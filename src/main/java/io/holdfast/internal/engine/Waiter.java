package io.holdfast.internal.engine;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.concurrent.Waits;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call that waits for one name, by parking its thread or through a future. It ends exactly
 * once: with a hold, with a refusal, or withdrawn. Guarded by the line, but for {@link #await} and
 * {@link #watch}.
 */
final class Waiter {
  final Line line;
  final LockOptions options;
  final Attempt attempt;

  /** For a downgrade, the thread's write hold. */
  final @Nullable SingleHold beside;

  @Nullable Claim claim;

  /** Whether the store has queued this waiter, so that the lock will come by a hand-off. */
  volatile boolean queued;

  private final Engine engine;
  private final @Nullable CompletableFuture<SingleHold> async;
  private final @Nullable Thread thread;
  private @Nullable Timer timer;
  private boolean overdue;
  private @Nullable Claim abandoned;
  private @Nullable SingleHold hold;
  private @Nullable Supplier<RuntimeException> refusal;
  private volatile boolean offered;
  private volatile boolean done;

  Waiter(
      Line line,
      LockOptions options,
      Attempt attempt,
      @Nullable SingleHold beside,
      @Nullable CompletableFuture<SingleHold> async) {
    this.line = line;
    this.options = options;
    this.attempt = attempt;
    this.beside = beside;
    this.async = async;
    engine = line.engine;
    thread = async == null ? Thread.currentThread() : null;
  }

  /** Parks the caller until the wait ends. If a grant and an interrupt cross, the grant counts. */
  SingleHold await() throws InterruptedException {
    boolean interrupted = false;
    if (queued) {
      engine.spin.until(() -> done || offered, attempt.deadline() - engine.timers.now());
    }
    while (!done) {
      long left = nextTick() - engine.timers.now();
      if (offered) {
        line.step(this::takeOffer);
      } else if (Thread.interrupted()) {
        interrupted = true;
        if (attempt.interruptible()) {
          line.step(this::withdraw);
        }
      } else if (left <= 0) {
        line.step(this::tick);
      } else if (attempt.untimed()) {
        LockSupport.park(line);
      } else {
        LockSupport.parkNanos(line, left);
      }
    }
    if (queued) {
      engine.spin.waited(engine.timers.now() - attempt.start());
    }
    if (hold == null && refusal == null) {
      Claim undone = abandoned;
      Waits.until(
          () -> undone == null || undone.isSettled(),
          engine.pace.tidyUp(attempt, engine.timers.now()));
      throw new InterruptedException();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (refusal != null) {
      throw refusal.get();
    }
    return requireNonNull(hold);
  }

  /** Has the timers and the future's cancellation do what {@link #await} does for a thread. */
  void watch() {
    requireNonNull(async).whenComplete((result, failure) -> line.step(this::withdraw));
    line.step(this::armTimer);
  }

  /** The store may use the caller's own thread, as long as a whole timeout still fits in. */
  Io io() {
    boolean fits =
        engine.pace.cutOff(attempt) - engine.timers.now() > engine.pace.timeout * 97 / 100;
    return thread == Thread.currentThread() && fits ? Io.CALLER : Io.BACKGROUND;
  }

  /** A thread has to come and take a grant, so that one that is already running can go first. */
  void offer(Grant grant) {
    if (thread == null) {
      receive(grant);
    } else if (!offered) {
      offered = true;
      wake();
    }
  }

  void receive(Grant grant) {
    hold = grant.giveTo(this);
    end();
  }

  void refuseAsBusy(@Nullable Holding holder, int waiting) {
    long waited = engine.timers.now() - attempt.start();
    refuse(() -> Reports.busy(line.name, waited, holder, waiting));
  }

  /** The exception is made by the thread that throws it, for the sake of its stack trace. */
  void refuse(Supplier<RuntimeException> exception) {
    if (!done) {
      refusal = exception;
      end();
    }
  }

  boolean blocksAnnotatedCall() {
    return thread != null && options.annotated();
  }

  boolean isDone() {
    return done;
  }

  boolean wasRefused() {
    return refusal != null;
  }

  private void withdraw() {
    if (!done) {
      end();
    }
  }

  private void takeOffer() {
    offered = false;
    if (!done && line.shared != null && line.shared.isOnOffer()) {
      receive(line.shared);
    }
  }

  private void end() {
    line.leave(this);
    if (claim != null) {
      abandoned = claim.isFailing() ? null : claim;
      claim.abandon();
    }
    if (timer != null) {
      timer.cancel();
    }
    done = true;
    wake();
  }

  private void wake() {
    if (async != null) {
      line.later(() -> engine.threads.callBack(() -> complete(async)));
    } else if (thread != Thread.currentThread()) {
      line.later(() -> LockSupport.unpark(thread));
    }
  }

  private void complete(CompletableFuture<SingleHold> future) {
    if (refusal != null) {
      future.completeExceptionally(refusal.get());
    } else if (hold != null && !future.complete(hold)) {
      hold.discard();
    }
  }

  private void armTimer() {
    if (!done && !attempt.untimed()) {
      timer = engine.timers.at(nextTick(), () -> line.step(this::tickAndRearm));
    }
  }

  private void tickAndRearm() {
    tick();
    armTimer();
  }

  private long nextTick() {
    return overdue ? engine.pace.cutOff(attempt) : attempt.deadline();
  }

  private void tick() {
    if (done) {
      return;
    }
    if (overdue) {
      StoreException cause = line.waiters().failure();
      refuse(() -> engine.reports.unavailable(line.name, cause));
    } else {
      overdue = true;
      if (claim == null || !claim.isLast()) {
        line.waiters().lastAttempt(this);
      }
    }
  }
}
