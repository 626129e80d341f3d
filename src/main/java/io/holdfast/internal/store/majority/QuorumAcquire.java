package io.holdfast.internal.store.majority;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * One acquire of a {@link MajorityStore}: a vote, then either the adoption of a token or an undo.
 *
 * <p>The token is above all that the granting majority gave, and it counts only once a majority
 * that holds the lock has lifted its counters to it. Any later majority shares a server with that
 * one, and so comes to a higher token, however far apart the servers' clocks are.
 */
final class QuorumAcquire {
  private final Request request;
  private final QuorumLease lease;
  private final List<Member> members;
  private final Timers timers;
  private final long deadline;
  private final CompletableFuture<Answer> result = new CompletableFuture<>();
  private final Map<Member, CompletableFuture<Answer>> answers;

  /** Sends the request. */
  QuorumAcquire(
      Request request, QuorumLease lease, List<Member> members, Timers timers, long timeoutNanos) {
    this.request = request;
    this.lease = lease;
    this.members = members;
    this.timers = timers;
    this.deadline = timers.now() + timeoutNanos;
    this.answers = lease.acquire(request, members);
  }

  CompletableFuture<Answer> outcome() {
    Futures.whenDone(
        QuorumCall.of(
            members, timers, this::answerOf, QuorumAcquire::isWon, Votes::majorityAnswered),
        (votes, never) -> decide(votes));
    return result;
  }

  private CompletableFuture<Answer> answerOf(Member member) {
    return requireNonNull(answers.get(member));
  }

  private static boolean isWon(Votes<Answer> votes) {
    return votes.ofType(Answer.Granted.class).size() >= votes.majority();
  }

  private void decide(Votes<Answer> votes) {
    if (isWon(votes)) {
      adopt();
    } else if (votes.majorityAnswered()) {
      decline(votes);
    } else {
      // The undo is left to the engine, which alone knows whether it will ask again with this id.
      result.completeExceptionally(votes.noMajority(false));
    }
  }

  private void adopt() {
    long token = lease.agreeOnToken();
    atDeadline(
        () ->
            result.completeExceptionally(
                new StoreException(
                    StoreException.Kind.UNKNOWN, "No majority confirmed the grant in time", null)));
    Futures.whenDone(
        QuorumCall.of(
            members,
            timers,
            member -> adoptOn(member, token),
            adopted -> adopted.majoritySaid(true),
            adopted -> adopted.blocksMajority(adopted.count(false) + adopted.failures().size())),
        (adopted, never) -> {
          if (adopted.majoritySaid(true)) {
            result.complete(new Answer.Granted(token, token));
            return;
          }
          // Nothing is undone here: this try may have timed out, and a later one may hold by now.
          lease.giveUpToken(token);
          if (adopted.blocksMajority(adopted.count(false))) {
            result.complete(new Answer.Split(List.of()));
          } else {
            result.completeExceptionally(adopted.noMajority(true));
          }
        });
  }

  /**
   * Has one server adopt the token once it has granted. Late grants count too, so that the lease
   * rests on more than a bare majority.
   */
  private CompletableFuture<Boolean> adoptOn(Member member, long token) {
    return answerOf(member)
        .thenCompose(
            answer ->
                answer instanceof Answer.Granted grant && lease.isAgreed(token)
                    ? member.call(
                        s -> s.adoptToken(request.name(), request.id(), grant.token(), token))
                    : completedFuture(false));
  }

  private void decline(Votes<Answer> votes) {
    List<Answer.Conflict> conflicts = votes.ofType(Answer.Conflict.class);
    List<Answer.Queued> queued = votes.ofType(Answer.Queued.class);
    List<String> holders =
        queued.stream().flatMap(place -> place.holders().stream()).distinct().toList();
    if (votes.blocksMajority(conflicts.size())) {
      undo(conflicts.get(0));
    } else if (request.join() && !votes.ofType(Answer.Granted.class).isEmpty()) {
      result.complete(new Answer.Split(holders));
    } else if (!queued.isEmpty()) {
      long retryMillis = queued.stream().mapToLong(Answer.Queued::retryMillis).min().orElseThrow();
      result.complete(new Answer.Queued(Answer.Queued.UNORDERED, retryMillis, holders));
    } else {
      undo(busy(votes.ofType(Answer.Busy.class)));
    }
  }

  /** Names the holder that most servers name: any other is a rival about to give up. */
  private static Answer.Busy busy(List<Answer.Busy> refusals) {
    List<Snapshot.Holding> holders =
        refusals.stream().map(Answer.Busy::holder).filter(Objects::nonNull).toList();
    return new Answer.Busy(
        holders.stream()
            .max(
                comparingLong(one -> holders.stream().filter(h -> h.id().equals(one.id())).count()))
            .orElse(null),
        refusals.stream().mapToInt(Answer.Busy::waiters).max().orElse(0),
        refusals.stream().mapToLong(Answer.Busy::retryMillis).min().orElse(0));
  }

  /** Takes the id off every server, and answers once those that granted are free again. */
  private void undo(Answer answer) {
    Release release = new Release(request.name(), request.id(), true, 0);
    List<CompletableFuture<Boolean>> freed = new ArrayList<>();
    for (Member member : members) {
      boolean granted =
          answerOf(member).exceptionally(f -> answer).getNow(answer) instanceof Answer.Granted;
      CompletableFuture<Boolean> released = lease.release(member, release);
      if (granted) {
        freed.add(released);
      }
    }
    Futures.whenDone(
        CompletableFuture.allOf(freed.toArray(CompletableFuture<?>[]::new)),
        (unused, failure) -> result.complete(answer));
    atDeadline(() -> result.complete(answer));
  }

  /**
   * Runs the task when the acquire times out. Each step has a timeout of its own, but two steps
   * must not take twice as long.
   */
  private void atDeadline(Runnable task) {
    if (!result.isDone()) {
      Timers.Timer timer = timers.at(deadline, task);
      Futures.whenDone(result, (answer, failure) -> timer.cancel());
    }
  }
}
