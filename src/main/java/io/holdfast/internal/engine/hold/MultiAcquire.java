package io.holdfast.internal.engine.hold;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.MultiHold.Part;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One acquisition of a multi-lock. All its tasks run on the caller's executor, one after another.
 *
 * <p>It waits for a member only while it holds nothing but earlier members, so it cannot deadlock.
 * Members are renewed meanwhile, and their own terms start once all are held. If one has been lost
 * by then, it starts over. Whatever ends it early gives back what it has taken.
 *
 * <p>It first tries all members in one round trip, without waiting. If one is busy, it gives back
 * those that follow, and goes on one by one. After a run of free members it tries as many again at
 * once. Each such try follows as much progress, so the work stays in proportion to the members.
 *
 * <p>A caller that does not wait begins one by one. If two of them tried all members at once, each
 * could get some, and both would be refused.
 */
final class MultiAcquire {
  private static final int MOST_ROUNDS = 3;

  /** This many members in a row must have been free before several are tried at once again. */
  private static final int SHORTEST_RUN = 16;

  /** {@code term} is what to start once all members are held, if it is fixed or has a minimum. */
  private record Taken(Part part, @Nullable LockOptions term) {}

  private final MultiLock lock;
  private final Caller caller;
  private final Services services;
  private final CompletableFuture<MultiHold> result = new CompletableFuture<>();
  private final List<Taken> taken = new ArrayList<>();
  private int run;
  private int rounds;

  MultiAcquire(MultiLock lock, Caller caller) {
    this.lock = lock;
    this.caller = caller;
    services = lock.engine().services;
  }

  CompletableFuture<MultiHold> start() {
    if (lock.members().size() > 1 && !caller.callWait().isOver(services.now())) {
      tryAtOnce(lock.members());
    } else {
      takeNext();
    }
    return result;
  }

  private void takeNext() {
    List<SingleLock> left = lock.members().subList(taken.size(), lock.members().size());
    if (caller.cancelled().isDone()) {
      fail(new CancellationException());
    } else if (left.isEmpty()) {
      startTerms();
    } else if (run >= SHORTEST_RUN && left.size() > 1) {
      tryAtOnce(left.subList(0, Math.min(run, left.size())));
    } else {
      CompletableFuture<Taken> next = take(left.get(0), caller);
      then(
          next,
          () -> {
            taken.add(Futures.resultOf(next));
            run++;
            takeNext();
          });
    }
  }

  private void tryAtOnce(List<SingleLock> members) {
    int shutdownsBefore = shutdowns();
    long now = services.now();
    Caller impatient = caller.withoutWaiting(now);
    List<CompletableFuture<Taken>> tries =
        members.stream().map(each -> Futures.attempt(() -> take(each, impatient))).toList();
    // I/O can block for a whole timeout, and a wait that is over has less than that left.
    Io io = caller.callWait().isOver(now) ? Io.BACKGROUND : caller.io();
    Engine.flush(members.stream().map(SingleLock::engine), io);
    then(allOf(tries), () -> afterTrying(tries, shutdownsBefore));
  }

  /** Keeps the members before the first that was refused, and gives back those after it. */
  private void afterTrying(List<CompletableFuture<Taken>> tries, int shutdownsBefore) {
    for (int i = 0; i < tries.size(); i++) {
      if (tries.get(i).isCompletedExceptionally()) {
        Throwable refusal = Futures.failureOf(tries.get(i));
        List<Part> surplus =
            tries.stream()
                .skip(i)
                .filter(attempt -> !attempt.isCompletedExceptionally())
                .map(attempt -> Futures.resultOf(attempt).part())
                .toList();
        run = 0;
        then(giveBack(surplus), () -> afterRefusal(refusal, shutdowns() != shutdownsBefore));
        return;
      }
      taken.add(Futures.resultOf(tries.get(i)));
      run++;
    }
    takeNext();
  }

  /** Waits for the member that was refused, unless Redis failed and the wait is over. */
  private void afterRefusal(Throwable refusal, boolean shuttingDown) {
    if (shuttingDown) {
      // A shutdown ends the waits that it finds, and would not find this one.
      boolean closed = lock.members().stream().anyMatch(member -> member.engine().isClosed());
      String name = lock.members().get(taken.size()).name();
      fail(services.reports().unavailable(name, closed ? Engine.CLOSED : Engine.STOPPING));
    } else if (refusal instanceof LockUnavailableException
        && caller.callWait().isOver(services.now())) {
      fail(refusal);
    } else {
      takeNext();
    }
  }

  private int shutdowns() {
    return lock.members().stream().mapToInt(each -> each.engine().timesWaitersWereRefused()).sum();
  }

  private CompletableFuture<Taken> take(SingleLock member, Caller how) {
    AbstractHold held = how.owner() == null ? null : member.reenter(EntryKind.CLOSEABLE);
    if (held != null) {
      return completedFuture(new Taken(new Part((SingleHold) held, new HoldEntry(held)), null));
    }
    LockOptions term = member.options().isRenewedUntilRelease() ? null : member.options();
    // A renewed lease has its own length from the start, or a late acquire could shorten it.
    SingleLock gathered = member.with(own -> own.renewed().withHoldAtLeast(Duration.ZERO));
    return Futures.attempt(() -> gathered.take(how))
        .thenApply(
            hold -> {
              hold.open(EntryKind.CLOSEABLE, Probe.NONE);
              return new Taken(new Part(hold, new HoldEntry(hold)), term);
            });
  }

  private void startTerms() {
    List<CompletableFuture<Boolean>> starts = new ArrayList<>();
    for (Taken member : taken) {
      if (member.term() != null) {
        starts.add(member.part().hold().startTerm(member.term()));
      }
    }
    long limit =
        Math.min(
            services.timing().timeout(),
            services.timing().cutOff(caller.callWait()) - services.now());
    then(
        atMost(limit, allOf(starts)),
        () -> finish(starts.stream().allMatch(start -> start.getNow(false))));
  }

  private void finish(boolean termsStarted) {
    if (termsStarted && taken.stream().allMatch(member -> member.part().hold().isValid())) {
      ThreadHolds.Key key = caller.owner() == null ? null : lock.keyFor(caller.owner());
      result.complete(MultiHold.of(services, lock.threadHolds(), key, removeAll()));
    } else if (++rounds >= MOST_ROUNDS || caller.callWait().isOver(services.now())) {
      String why = "it did not confirm every member's lease in time";
      fail(
          services
              .reports()
              .unavailable(
                  lock.name(), new StoreException(StoreException.Kind.NOT_RUN, why, null)));
    } else {
      run = 0;
      then(giveBack(removeAll()), this::takeNext);
    }
  }

  private void fail(Throwable failure) {
    then(giveBack(removeAll()), () -> result.completeExceptionally(failure));
  }

  /** Completes when the store has confirmed it, or when that would keep the caller too long. */
  private CompletableFuture<?> giveBack(List<Part> parts) {
    long limit = services.timing().undoWait(caller.callWait(), services.now());
    return atMost(limit, allOf(List.of(MultiHold.leaveAll(parts, true, Io.BACKGROUND))));
  }

  private List<Part> removeAll() {
    List<Part> parts = taken.stream().map(Taken::part).toList();
    taken.clear();
    return parts;
  }

  /** Runs the next task once the future is done. A task that throws fails the acquisition. */
  private void then(CompletableFuture<?> future, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            fail(Futures.causeOf(e));
          }
        };
    whenDone(future, (unused, failure) -> caller.executor().execute(guarded));
  }

  private CompletableFuture<Boolean> atMost(long nanos, CompletableFuture<Boolean> future) {
    return services.timers().atMost(nanos, future, false);
  }

  /** Completes with true when all are done, whether or not they succeeded. */
  private static CompletableFuture<Boolean> allOf(List<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .handle((unused, failure) -> true);
  }
}
