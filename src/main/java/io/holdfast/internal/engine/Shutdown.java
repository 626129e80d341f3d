package io.holdfast.internal.engine;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.Waits;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;

/** The end of a manager, in two steps that share one period of grace. */
final class Shutdown {
  private final Engine engine;
  private final AtomicLong grace;
  private final AtomicBoolean closing = new AtomicBoolean();

  Shutdown(Engine engine) {
    this.engine = engine;
    grace = new AtomicLong(Pace.nanos(engine.settings.shutdownGrace()));
  }

  /** Wakes the present waiters and lets running calls finish. Locks can still be taken. */
  void drain() {
    wakeWaiters(engine.reports::stopping);
    withinGrace(() -> noHolder(hold -> hold.belongsToCall() && !cannotFinish(hold)));
  }

  void close() {
    if (!closing.compareAndSet(false, true)) {
      return;
    }
    engine.closed = true;
    wakeWaiters(engine.reports::closed);
    withinGrace(
        () -> {
          engine.grants.values().forEach(grant -> end(grant, this::cannotFinish, true));
          return engine.grants.isEmpty();
        });
    List<Grant> overdue = List.copyOf(engine.grants.values());
    overdue.forEach(grant -> end(grant, hold -> true, engine.settings.releaseAll()));
    // Owners that let go as soon as they hear of the loss still find the store open.
    Waits.until(this::isQuiet, engine.pace.timeout);
    List<String> left =
        overdue.stream().filter(grant -> !grant.isReleased()).map(g -> g.line.name).toList();
    engine.releases.close();
    engine.store.close();
    engine.threads.close(engine.pace.timeout);
    if (!left.isEmpty()) {
      Reports.leftToExpire(left);
    }
  }

  private void wakeWaiters(Function<String, RuntimeException> refusal) {
    for (Line line : engine.lines.values()) {
      line.onWaiters(waiters -> waiters.refuseAll(() -> refusal.apply(line.name)));
    }
  }

  private void withinGrace(BooleanSupplier finished) {
    long start = System.nanoTime();
    Waits.until(finished, grace.get());
    grace.addAndGet(start - System.nanoTime());
  }

  /** Waiting for these would be in vain: the owner is dead, or is the one who waits. */
  private boolean cannotFinish(SingleHold hold) {
    return hold.isOrphaned() || (hold.owner() == Thread.currentThread() && hold.isOwnersAlone());
  }

  private boolean noHolder(Predicate<SingleHold> test) {
    return engine.grants.values().stream()
        .map(Grant::holder)
        .noneMatch(hold -> hold != null && test.test(hold));
  }

  private static void end(Grant grant, Predicate<SingleHold> which, boolean release) {
    SingleHold hold = grant.holder();
    // Outside the line's monitor, because the predicate may call the container.
    if (hold == null || !which.test(hold)) {
      return;
    }
    grant.line.step(
        () -> {
          if (hold.equals(grant.holder()) && grant.isLive()) {
            grant.lose(Reason.SHUTDOWN);
            if (release) {
              grant.release();
            }
          }
        });
  }

  /** In the order in which work moves from one to the next. */
  private boolean isQuiet() {
    return engine.threads.idle()
        && engine.lines.isEmpty()
        && engine.claims.isEmpty()
        && engine.releases.isIdle();
  }
}
