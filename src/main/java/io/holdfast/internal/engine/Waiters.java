package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Timers.Timer;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The callers that wait for one name in this manager. Guarded by the line.
 *
 * <p>Callers of a plain lock queue here, and only the first of them has a claim in the store; not
 * even that one while the lock can still be passed on locally. Every other caller has its own.
 */
final class Waiters {
  private static final long OUTAGE_CHECK = 100 * Pace.MILLI;

  /** A stretch nearly always ends with a release, so the timer for its end need not be prompt. */
  private static final long LATE = 10 * Pace.MILLI;

  final Heartbeat heartbeat;

  private final Line line;
  private final Engine engine;
  private final Set<Waiter> plain = new LinkedHashSet<>();
  private final Set<Waiter> direct = new LinkedHashSet<>();

  /** The last failure, while the store has not answered since. */
  private @Nullable StoreException failure;

  private long failingSince;
  private boolean afterRefusal;
  private boolean advanceIsDue;
  private @Nullable Timer outageCheck;

  Waiters(Line line) {
    this.line = line;
    engine = line.engine;
    heartbeat = new Heartbeat(line);
  }

  void add(Waiter waiter) {
    if (waiter.attempt.isOver(engine.timers.now())) {
      lastAttempt(waiter);
    } else if (waiter.options.plain()) {
      plain.add(waiter);
    } else {
      direct.add(waiter);
      new Claim(waiter).ask(waiter.io());
    }
  }

  /** The wait is over. Only the store can tell busy from unavailable, so it has the last word. */
  void lastAttempt(Waiter waiter) {
    Grant held = waiter.options.plain() ? line.shared : null;
    if (held != null && held.isOnOffer()) {
      waiter.receive(held);
      return;
    }
    leavePlainQueue(waiter);
    if (held != null && held.isLive() && waiter.claim == null) {
      waiter.refuseAsBusy(held.describe(), plain.size());
    } else {
      direct.add(waiter);
      (waiter.claim != null ? waiter.claim : new Claim(waiter)).ask(waiter.io());
    }
  }

  void remove(Waiter waiter) {
    afterRefusal = waiter.wasRefused();
    leavePlainQueue(waiter);
    direct.remove(waiter);
  }

  /** The next in the queue inherits the place in the store, or short waits would never get far. */
  private void leavePlainQueue(Waiter waiter) {
    if (plain.remove(waiter) && waiter.claim != null && hasPlain()) {
      waiter.claim.passTo(plain.iterator().next());
    }
  }

  /** How many of the waiters the store knows nothing of. */
  int onlyHere() {
    return hasPlain() ? plain.size() - (plain.iterator().next().claim == null ? 0 : 1) : 0;
  }

  boolean hasPlain() {
    return !plain.isEmpty();
  }

  /** Ends every step: sees to it that the first plain waiter is on its way to the lock. */
  void advance() {
    if (!hasPlain()) {
      return;
    }
    Waiter first = plain.iterator().next();
    if (line.shared != null && line.shared.isOnOffer()) {
      first.offer(line.shared);
    } else if (first.claim == null) {
      long stretch = line.shared == null ? 0 : line.shared.stretchLeft();
      if (stretch > 0) {
        advanceAfter(stretch + LATE);
      } else if (afterRefusal) {
        // With a store that answers at once, a run of refusals would otherwise recurse.
        new Claim(first).retryAfter(0);
      } else {
        new Claim(first).ask(first.io());
      }
    }
  }

  private void advanceAfter(long nanos) {
    if (!advanceIsDue) {
      advanceIsDue = true;
      engine.timers.after(nanos, () -> line.step(() -> advanceIsDue = false));
    }
  }

  /** Something may have changed in the store without our hearing of it. */
  void nudge() {
    heartbeat.within(0);
    for (Waiter waiter : all()) {
      if (waiter.claim != null && !heartbeat.keeps(waiter.claim)) {
        waiter.claim.askAgain();
      }
    }
  }

  void refuseAll(Supplier<RuntimeException> refusal) {
    all().forEach(waiter -> waiter.refuse(refusal));
  }

  @Nullable StoreException failure() {
    return failure;
  }

  void storeAnswered() {
    failure = null;
  }

  void storeFailed(StoreException cause, long sent) {
    if (failure == null) {
      failingSince = sent;
    }
    failure = cause;
    if (outageCheck == null) {
      checkOutage();
    }
  }

  private void checkOutage() {
    outageCheck = null;
    StoreException cause = failure;
    if (cause == null) {
      return;
    }
    long now = engine.timers.now();
    if (now - failingSince >= engine.pace.lease) {
      for (Waiter waiter : all()) {
        if (engine.pace.hasRiddenOut(waiter.attempt, failingSince, now)) {
          waiter.refuse(() -> engine.reports.unavailable(line.name, cause));
        }
      }
    }
    outageCheck = engine.timers.after(OUTAGE_CHECK, () -> line.step(this::checkOutage));
  }

  boolean closeIfEmpty() {
    if (hasPlain() || !direct.isEmpty()) {
      return false;
    }
    failure = null;
    return true;
  }

  List<Waiter> all() {
    List<Waiter> all = new ArrayList<>(plain);
    all.addAll(direct);
    return all;
  }
}
