package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Waits;
import io.holdfast.internal.engine.MultiHold.Part;
import io.holdfast.internal.engine.Tenure.Door;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One acquisition of a multi-lock. Members are taken one by one, and renewed while the rest are
 * waited for; their own terms start once all are there. If one has been lost by then, it starts
 * over. Whatever ends it early gives back what it had taken. One thread at a time works on it.
 */
final class Gathering {
  private static final int MOST_ROUNDS = 3;

  private final Multi multi;
  private final Attempt attempt;
  private final List<Part> parts = new ArrayList<>();
  private final List<Supplier<CompletableFuture<Boolean>>> termStarts = new ArrayList<>();
  private int rounds;
  private volatile @Nullable CompletableFuture<?> waiting;

  Gathering(Multi multi, Attempt attempt) {
    this.multi = multi;
    this.attempt = attempt;
  }

  MultiHold await() throws InterruptedException {
    try {
      while (true) {
        for (Single member : multi.members()) {
          Thread owner = attempt.owner();
          Tenure held = owner == null ? null : member.reenter(owner, Door.GUARD);
          if (held != null) {
            parts.add(new Part((SingleHold) held, new Entry(held)));
          } else {
            add(member, renewed(member).take(attempt));
          }
        }
        MultiHold hold = finish(Futures.await(startTerms()));
        if (hold != null) {
          return hold;
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      CompletableFuture<?> undone = undo();
      Waits.until(undone::isDone, multi.engine().pace.tidyUp(attempt, multi.engine().timers.now()));
      throw e;
    }
  }

  CompletableFuture<MultiHold> start() {
    CompletableFuture<MultiHold> result = new CompletableFuture<>();
    result.whenComplete((hold, failure) -> stopWaiting());
    next(result);
    return result;
  }

  private void next(CompletableFuture<MultiHold> result) {
    if (parts.size() == multi.members().size()) {
      startTerms().thenAccept(started -> callBack(() -> finishAsync(started, result)));
      return;
    }
    Single member = multi.members().get(parts.size());
    CompletableFuture<SingleHold> taking = renewed(member).takeAsync(attempt);
    waiting = taking;
    if (result.isDone()) {
      stopWaiting();
    }
    taking.whenComplete(
        (hold, failure) -> {
          if (failure != null) {
            fail(failure, result);
          } else {
            add(member, hold);
            callBack(() -> next(result));
          }
        });
  }

  private void finishAsync(boolean started, CompletableFuture<MultiHold> result) {
    try {
      MultiHold hold = finish(started);
      if (hold == null) {
        next(result);
      } else if (!result.complete(hold)) {
        hold.discard();
      }
    } catch (RuntimeException e) {
      fail(e, result);
    }
  }

  private void fail(Throwable failure, CompletableFuture<MultiHold> result) {
    CompletableFuture<?> undone = undo();
    Runnable report = () -> callBack(() -> result.completeExceptionally(failure));
    Runnable cancelLimit = multi.engine().timers.after(timeLeft(), report)::cancel;
    undone.thenRun(cancelLimit).thenRun(report);
  }

  private void stopWaiting() {
    CompletableFuture<?> current = waiting;
    if (current != null) {
      current.cancel(false);
    }
  }

  private static Single renewed(Single member) {
    return member.with(member.options().untimed());
  }

  private void add(Single member, SingleHold hold) {
    hold.open(Door.GUARD, Probe.NONE);
    parts.add(new Part(hold, new Entry(hold)));
    if (!member.options().openEnded()) {
      termStarts.add(() -> hold.restart(member.options()));
    }
  }

  private CompletableFuture<Boolean> startTerms() {
    List<CompletableFuture<Boolean>> starts = termStarts.stream().map(Supplier::get).toList();
    CompletableFuture<Boolean> all =
        CompletableFuture.allOf(starts.toArray(CompletableFuture[]::new))
            .thenApply(done -> starts.stream().allMatch(Futures::resultOf));
    if (!all.isDone()) {
      Runnable cancelLimit =
          multi.engine().timers.after(timeLeft(), () -> all.complete(false))::cancel;
      all.thenRun(cancelLimit);
    }
    return all;
  }

  /** The hold, or null if it has to be gathered again. */
  private @Nullable MultiHold finish(boolean termsStarted) {
    if (termsStarted && parts.stream().allMatch(part -> part.hold().isValid())) {
      Thread owner = attempt.owner();
      return new MultiHold(multi.engine(), owner == null ? null : multi.keyFor(owner), parts)
          .tied();
    }
    if (++rounds >= MOST_ROUNDS || attempt.isOver(multi.engine().timers.now())) {
      String why = "it did not confirm every member's lease in time";
      StoreException cause = new StoreException(StoreException.Kind.NOT_RUN, why, null);
      throw multi.engine().reports.unavailable(multi.name(), cause);
    }
    undo();
    return null;
  }

  private CompletableFuture<?> undo() {
    CompletableFuture<?> undone = MultiHold.leaveAll(parts, true);
    parts.clear();
    termStarts.clear();
    return undone;
  }

  /** How long one more exchange may take without the call overrunning by more than a timeout. */
  private long timeLeft() {
    Engine engine = multi.engine();
    return Math.min(engine.pace.timeout, engine.pace.cutOff(attempt) - engine.timers.now());
  }

  private void callBack(Runnable task) {
    multi.engine().threads.callBack(task);
  }
}
