package io.holdfast.internal.store.majority;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One question put to every server at once. It ends as soon as the answers are decisive, or when
 * all are in. Once they are merely enough, the rest get a short grace, and a server that has
 * already let one grace pass gets none until it answers again: a frozen one costs one grace in all.
 */
final class Poll<T> {
  static final long GRACE_NANOS = MILLISECONDS.toNanos(100);

  private final Timers timers;
  private final Predicate<Tally<T>> decisive;
  private final Predicate<Tally<T>> enough;
  private final CompletableFuture<Tally<T>> result = new CompletableFuture<>();

  // The monitor guards these.
  private final List<Member> silent;
  private Tally<T> tally;
  private Timers.@Nullable Timer grace;
  private boolean ended;

  private Poll(
      List<Member> members,
      Timers timers,
      Predicate<Tally<T>> decisive,
      Predicate<Tally<T>> enough) {
    this.timers = timers;
    this.decisive = decisive;
    this.enough = enough;
    this.silent = new ArrayList<>(members);
    this.tally = Tally.empty(members.size());
  }

  /** Asks every member. The future never fails: failures are part of the tally. */
  static <T> CompletableFuture<Tally<T>> of(
      List<Member> members,
      Timers timers,
      Function<Member, CompletableFuture<T>> question,
      Predicate<Tally<T>> decisive,
      Predicate<Tally<T>> enough) {
    Poll<T> poll = new Poll<>(members, timers, decisive, enough);
    for (Member member : members) {
      question.apply(member).whenComplete((answer, failure) -> poll.count(member, answer, failure));
    }
    return poll.result;
  }

  private void count(Member member, T answer, @Nullable Throwable failure) {
    Tally<T> last;
    synchronized (this) {
      if (ended) {
        return;
      }
      silent.remove(member);
      tally =
          failure == null
              ? tally.withAnswer(answer)
              : tally.withFailure(StoreException.of(failure));
      if (!silent.isEmpty() && !decisive.test(tally)) {
        if (!enough.test(tally) && !tally.isVeto(tally.failures().size())) {
          return;
        }
        if (!silent.stream().allMatch(Member::isLagging)) {
          grace = grace != null ? grace : timers.after(GRACE_NANOS, this::giveUpOnTheRest);
          return;
        }
      }
      ended = true;
      last = tally;
      if (grace != null) {
        grace.cancel();
      }
    }
    result.complete(last);
  }

  private void giveUpOnTheRest() {
    Tally<T> last;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      last = tally;
      silent.forEach(Member::markLagging);
    }
    result.complete(last);
  }
}
