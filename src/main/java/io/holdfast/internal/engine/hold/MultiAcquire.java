package io.holdfast.internal.engine.hold;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.MultiHold.Part;
import io.holdfast.internal.engine.hold.SingleLock.Started;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.store.Request.Earlier;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
 * <p>Two things save round trips:
 *
 * <ul>
 *   <li>A <em>chain</em> sends the later members right behind the one that is waited for. They do
 *       not wait, and Redis grants each only if it has granted the one before. So a free multi-lock
 *       takes one round trip, and its members are still taken in order.
 *   <li>Where there can be no chain, as on a cluster, a long run of free members is followed by a
 *       try for as many again at once. Those after a busy one are given back. So 1,000 free members
 *       take 22 round trips.
 * </ul>
 */
final class MultiAcquire {
  private static final int MOST_ROUNDS = 3;

  /** The requests after a busy member are wasted, so one call sends only this many chains. */
  private static final int MOST_CHAINS = 2;

  /** For the same reason, a chain is no longer than this until as many members have been taken. */
  private static final int SHORT_CHAIN = 100;

  /**
   * Members are tried out of order only after this many in a row, so that two small multi-locks
   * never turn each other away.
   */
  private static final int SHORTEST_RUN = 16;

  /** {@code term} is what to start once all members are held, if it is fixed or has a minimum. */
  private record Taken(Part part, @Nullable LockOptions term) {}

  /** {@code call} is null if the thread had the member already, or the attempt failed to start. */
  private record Attempt(@Nullable Acquisition call, CompletableFuture<Taken> result) {}

  private final MultiLock lock;
  private final Caller caller;
  private final Services services;
  private final CompletableFuture<MultiHold> result = new CompletableFuture<>();
  private final List<Taken> taken = new ArrayList<>();
  private int run;
  private int chains;
  private int rounds;

  MultiAcquire(MultiLock lock, Caller caller) {
    this.lock = lock;
    this.caller = caller;
    services = lock.engine().services;
  }

  CompletableFuture<MultiHold> start() {
    takeNext();
    return result;
  }

  private void takeNext() {
    List<SingleLock> left = lock.members().subList(taken.size(), lock.members().size());
    if (caller.cancelled().isDone()) {
      fail(new CancellationException());
    } else if (left.isEmpty()) {
      startTerms();
    } else if (chains < MOST_CHAINS && canChain(left, 1)) {
      chain(run >= SHORT_CHAIN ? left : left.subList(0, Math.min(SHORT_CHAIN, left.size())));
    } else if (run >= SHORTEST_RUN && left.size() > 1) {
      tryAtOnce(left.subList(0, Math.min(run, left.size())));
    } else {
      await(take(left.get(0), caller), this::takeNext);
    }
  }

  private void await(Attempt attempt, Runnable next) {
    then(
        attempt.result(),
        () -> {
          taken.add(Futures.resultOf(attempt.result()));
          run++;
          next.run();
        });
  }

  private static boolean canChain(List<SingleLock> members, int index) {
    if (index >= members.size()) {
      return false;
    }
    SingleLock earlier = members.get(index - 1);
    SingleLock later = members.get(index);
    return earlier.engine() == later.engine()
        && later.engine().canChain(earlier.name(), later.name());
  }

  private void chain(List<SingleLock> members) {
    int shutdownsBefore = shutdowns();
    Attempt first = take(members.get(0), caller.batched());
    List<Attempt> later = new ArrayList<>();
    Acquisition last = first.call();
    for (int i = 1; last != null && canChain(members, i); i++) {
      // There is no id if the call has ended already, or waits behind other callers of this
      // manager.
      String id = last.idInStore();
      if (id == null) {
        break;
      }
      Earlier after = new Earlier(last.name(), id);
      Attempt next = take(members.get(i), caller.withoutWaiting(services.now(), after));
      later.add(next);
      last = next.call();
    }
    chains += later.isEmpty() ? 0 : 1;
    flush(members.subList(0, 1));
    whenDone(
        first.result(),
        (member, failure) -> {
          // If the caller cancelled, the later members know already, and are undoing their
          // requests.
          if (failure != null && !caller.cancelled().isDone()) {
            stopWaitingFor(later);
          }
        });
    whenAnswered(
        later,
        () -> {
          if (first.call() != null && first.call().isGranted()) {
            await(first, () -> keepInOrder(later, shutdownsBefore));
          } else {
            // Redis may have granted them all, although its answer for the first did not count.
            then(giveBack(granted(later)), () -> await(first, this::takeNext));
          }
        });
  }

  private static void stopWaitingFor(List<Attempt> tries) {
    tries.stream()
        .map(Attempt::call)
        .filter(Objects::nonNull)
        .forEach(call -> call.refuse(new Refusal.Busy(null, 0)));
  }

  private void tryAtOnce(List<SingleLock> members) {
    int shutdownsBefore = shutdowns();
    Caller impatient = caller.withoutWaiting(services.now(), null);
    List<Attempt> tries = members.stream().map(each -> take(each, impatient)).toList();
    flush(members);
    whenAnswered(tries, () -> keepInOrder(tries, shutdownsBefore));
  }

  private void flush(List<SingleLock> members) {
    Engine.flush(
        members.stream().map(SingleLock::engine), caller.ioAt(services.now(), services.timing()));
  }

  private void whenAnswered(List<Attempt> tries, Runnable task) {
    then(allOf(tries.stream().map(Attempt::result).toList()), task);
  }

  /** Keeps the members before the first that was refused, and gives back those after it. */
  private void keepInOrder(List<Attempt> tries, int shutdownsBefore) {
    for (int i = 0; i < tries.size(); i++) {
      CompletableFuture<Taken> member = tries.get(i).result();
      if (member.isCompletedExceptionally()) {
        run = 0;
        then(
            giveBack(granted(tries.subList(i, tries.size()))),
            () -> afterRefusal(Futures.failureOf(member), shutdowns() != shutdownsBefore));
        return;
      }
      taken.add(Futures.resultOf(member));
      run++;
    }
    takeNext();
  }

  private static List<Part> granted(List<Attempt> tries) {
    return tries.stream()
        .map(Attempt::result)
        .filter(member -> !member.isCompletedExceptionally())
        .map(member -> Futures.resultOf(member).part())
        .toList();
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

  /** Never throws, because earlier attempts may be under way and must be seen to their end. */
  private static Attempt take(SingleLock member, Caller how) {
    try {
      AbstractHold held = how.owner() == null ? null : member.reenter(EntryKind.CLOSEABLE);
      if (held != null) {
        Part part = new Part((SingleHold) held, new HoldEntry(held));
        return new Attempt(null, completedFuture(new Taken(part, null)));
      }
      LockOptions term = member.options().isRenewedUntilRelease() ? null : member.options();
      // A renewed lease has its own length from the start, or a late acquire could shorten it.
      Started started = member.with(own -> own.renewed().withHoldAtLeast(Duration.ZERO)).start(how);
      return new Attempt(started.call(), started.hold().thenApply(hold -> open(hold, term)));
    } catch (RuntimeException | Error e) {
      return new Attempt(null, CompletableFuture.failedFuture(e));
    }
  }

  private static Taken open(SingleHold hold, @Nullable LockOptions term) {
    hold.open(EntryKind.CLOSEABLE, Probe.NONE);
    return new Taken(new Part(hold, new HoldEntry(hold)), term);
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
