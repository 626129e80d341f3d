package io.holdfast.internal.store.majority;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One operation, sent to every server at once. It ends as soon as the answers are decisive, or when
 * all are in.
 *
 * <p>Once there are enough answers to go on with, the other servers get a short grace period. A
 * server that misses it is marked as lagging, and is not waited for until it answers again. A
 * frozen server thus delays one operation and not each.
 */
final class QuorumCall<T> {
  static final long GRACE_NANOS = MILLISECONDS.toNanos(100);

  private final Timers timers;
  private final Predicate<Votes<T>> decisive;
  private final Predicate<Votes<T>> enough;
  private final CompletableFuture<Votes<T>> result = new CompletableFuture<>();

  // The monitor guards these.
  private final List<Member> silent;
  private Votes<T> votes;
  private Timers.@Nullable Timer grace;
  private boolean ended;

  private QuorumCall(
      List<Member> members,
      Timers timers,
      Predicate<Votes<T>> decisive,
      Predicate<Votes<T>> enough) {
    this.timers = timers;
    this.decisive = decisive;
    this.enough = enough;
    this.silent = new ArrayList<>(members);
    this.votes = Votes.empty(members.size());
  }

  /** Asks every member. The future never fails: failures are part of the votes. */
  static <T> CompletableFuture<Votes<T>> of(
      List<Member> members,
      Timers timers,
      Function<Member, CompletableFuture<T>> operation,
      Predicate<Votes<T>> decisive,
      Predicate<Votes<T>> enough) {
    QuorumCall<T> call = new QuorumCall<>(members, timers, decisive, enough);
    for (Member member : members) {
      Futures.whenDone(
          operation.apply(member), (answer, failure) -> call.count(member, answer, failure));
    }
    return call.result;
  }

  private void count(Member member, T answer, @Nullable Throwable failure) {
    Votes<T> last;
    synchronized (this) {
      if (ended) {
        return;
      }
      silent.remove(member);
      votes =
          failure == null
              ? votes.withAnswer(answer)
              : votes.withFailure(StoreException.of(failure));
      if (!silent.isEmpty() && !decisive.test(votes)) {
        if (!enough.test(votes) && !votes.blocksMajority(votes.failures().size())) {
          return;
        }
        if (!silent.stream().allMatch(Member::isLagging)) {
          grace = grace != null ? grace : timers.after(GRACE_NANOS, this::giveUpOnTheRest);
          return;
        }
      }
      ended = true;
      last = votes;
      if (grace != null) {
        grace.cancel();
      }
    }
    result.complete(last);
  }

  private void giveUpOnTheRest() {
    Votes<T> last;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      last = votes;
      silent.forEach(Member::markLagging);
    }
    result.complete(last);
  }
}
