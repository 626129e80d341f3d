package io.holdfast.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that one manager has going on under one name.
 *
 * <p>The line's monitor guards the state of its {@link Waiters}, {@link Waiter}s, {@link Claim}s
 * and {@link Grant}s. Every event (a call, a reply, a message, a timer) is one {@link #step} under
 * that monitor. A step never blocks and never calls the store, a hold or another line: it leaves
 * that for {@link #later}, which runs once the monitor is free. A line with nothing going on
 * retires.
 */
final class Line {
  final Engine engine;
  final String name;

  /** The grant that this manager's plain waiters queue behind, and that may pass among them. */
  @Nullable Grant shared;

  int grants;

  private @Nullable Waiters waiters;
  private @Nullable List<Runnable> effects;
  private boolean retired;

  Line(Engine engine, String name) {
    this.engine = engine;
    this.name = name;
  }

  void step(Runnable change) {
    List<Runnable> due;
    synchronized (this) {
      change.run();
      due = finishStep();
    }
    run(due);
  }

  /** A step that adds a waiter, unless the line has retired. */
  boolean admit(Waiter waiter) {
    List<Runnable> due;
    synchronized (this) {
      if (retired) {
        return false;
      }
      if (engine.closed) {
        waiter.refuse(() -> engine.reports.closed(name));
      } else if (waiter.options.plain() && shared != null && shared.isOnOffer()) {
        // Going first saves waking a parked thread. The grant's stretch bounds how often it can.
        waiter.receive(shared);
      } else if (!engine.shedding.sheds(waiter)) {
        waiters().add(waiter);
      }
      due = finishStep();
    }
    run(due);
    return true;
  }

  /** A step on the waiters, if there are any. */
  void onWaiters(Consumer<Waiters> change) {
    step(
        () -> {
          if (waiters != null) {
            change.accept(waiters);
          }
        });
  }

  void later(Runnable effect) {
    if (effects == null) {
      effects = new ArrayList<>(2);
    }
    effects.add(effect);
  }

  Waiters waiters() {
    if (waiters == null) {
      waiters = new Waiters(this);
    }
    return waiters;
  }

  void leave(Waiter waiter) {
    if (waiters != null) {
      waiters.remove(waiter);
    }
  }

  synchronized int waitersOnlyHere() {
    return waiters == null ? 0 : waiters.onlyHere();
  }

  boolean hasPlainWaiters() {
    return waiters != null && waiters.hasPlain();
  }

  private @Nullable List<Runnable> finishStep() {
    if (waiters != null) {
      waiters.advance();
      if (waiters.closeIfEmpty()) {
        waiters = null;
      }
    }
    if (shared != null && !hasPlainWaiters()) {
      shared.withdrawOffer();
    }
    if (waiters == null && grants == 0 && !retired) {
      retired = true;
      engine.lines.remove(name, this);
    }
    List<Runnable> due = effects;
    effects = null;
    return due;
  }

  private static void run(@Nullable List<Runnable> due) {
    if (due != null) {
      due.forEach(Runnable::run);
    }
  }
}
