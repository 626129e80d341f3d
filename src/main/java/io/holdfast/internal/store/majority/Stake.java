package io.holdfast.internal.store.majority;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one id may have on each server of a {@link MajorityStore}, from its first acquire to its
 * release. A majority decides without the other servers, so their answers come after the engine has
 * moved on; this is what deals with them. The monitor guards every field, and is never held while a
 * server is called.
 */
final class Stake {
  /** The id's standing on one server. */
  private static final class Seat {
    int acquiresUnderWay;

    /** The server has said that the id holds or waits. */
    boolean taken;

    /** An acquire went unanswered, and may land at any time. */
    boolean doubtful;

    boolean evicted;

    /** The token of a hand-off that came too late to be in the server's answer, or zero. */
    long handedToken;
  }

  private final Map<Member, Seat> seats = new HashMap<>();
  private final long tombstoneMillis;
  private Request request;

  /** The token that the servers are told to adopt, or zero while no majority has granted. */
  private long agreed;

  private @Nullable Release release;
  private boolean expires;
  private long expiresAt;

  Stake(Request request, List<Member> members, long tombstoneMillis) {
    this.request = request;
    this.tombstoneMillis = tombstoneMillis;
    members.forEach(member -> seats.put(member, new Seat()));
  }

  /** Sends an acquire to every server. */
  Map<Member, CompletableFuture<Answer>> acquire(Request next, List<Member> members) {
    synchronized (this) {
      request = next;
      agreed = 0;
      expires = false;
      for (Seat seat : seats.values()) {
        seat.acquiresUnderWay++;
        seat.handedToken = 0;
        seat.evicted = false;
      }
    }
    Map<Member, CompletableFuture<Answer>> answers = new HashMap<>();
    for (Member member : members) {
      answers.put(
          member,
          member
              .call(server -> server.acquire(next, Store.Io.BACKGROUND))
              .whenComplete((answer, failure) -> answered(member, answer, failure)));
    }
    return answers;
  }

  /** Notes an answer. A release that was sent meanwhile may have overtaken it, so is sent again. */
  private void answered(Member member, @Nullable Answer answer, @Nullable Throwable failure) {
    Release again;
    synchronized (this) {
      Seat seat = seat(member);
      seat.acquiresUnderWay--;
      seat.doubtful |= failure != null && StoreException.of(failure).mayHaveRun();
      seat.taken |= answer instanceof Answer.Granted || answer instanceof Answer.Queued;
      again = release == null || seat.acquiresUnderWay > 0 ? null : releaseFor(seat, release);
    }
    if (again != null) {
      member.release(again);
    }
  }

  /** Ends the id on one server. Where it cannot be, the answer is no without asking. */
  CompletableFuture<Boolean> release(Member member, Release wanted) {
    Release sent;
    synchronized (this) {
      release = wanted;
      sent = releaseFor(seat(member), wanted);
    }
    return sent == null ? completedFuture(false) : member.release(sent);
  }

  /** A bar keeps the key alive, so it goes only to servers that an acquire may yet reach. */
  private @Nullable Release releaseFor(Seat seat, Release wanted) {
    long bar;
    if (seat.doubtful) {
      bar = Math.max(wanted.tombstoneMillis(), tombstoneMillis);
    } else if (seat.acquiresUnderWay > 0) {
      bar = wanted.tombstoneMillis();
    } else if (seat.taken) {
      bar = 0;
    } else {
      return null;
    }
    return new Release(wanted.name(), wanted.id(), wanted.unused(), bar);
  }

  /** A majority has granted, and from now on this is the hold's token. */
  void agree(long token) {
    Map<Member, Long> handed = new HashMap<>();
    synchronized (this) {
      agreed = token;
      seats.forEach((member, seat) -> handed.put(member, seat.handedToken));
    }
    handed.values().removeIf(handedToken -> handedToken == 0);
    handed.forEach(this::handed);
  }

  /** The majority did not adopt the token after all. */
  synchronized void disagree() {
    agreed = 0;
  }

  /**
   * A server has handed the lock to the id. If the id holds by a majority already, that server
   * joins it, so that the hold can survive the loss of another.
   *
   * @return whether the id holds by a majority
   */
  boolean handed(Member member, long token) {
    Request held;
    long adopted;
    synchronized (this) {
      seat(member).handedToken = token;
      held = request;
      adopted = agreed;
    }
    if (adopted == 0) {
      return false;
    }
    CompletableFuture<Boolean> joined =
        member.call(server -> server.adoptToken(held.name(), held.id(), token, adopted));
    if (!held.term().fixed()) {
      // A hand-off is good for seconds only, which may be over before the next renewal.
      Term term = new Term(held.term().leaseMillis(), false, 0);
      joined.thenRun(
          () ->
              member.call(
                  server -> server.renew(held.name(), held.id(), adopted, term, held.owner())));
    }
    return true;
  }

  /** Notes an eviction on one server, and returns whether the hold cannot have a majority left. */
  synchronized boolean evicted(Member member) {
    seat(member).evicted |= agreed != 0;
    long left = seats.values().stream().filter(seat -> !seat.evicted).count();
    return left < Tally.majorityOf(seats.size());
  }

  /**
   * From this time on the stake may be forgotten, since a hold that is lost need not be released.
   */
  synchronized void expireAt(long time) {
    expires = true;
    expiresAt = time;
  }

  synchronized boolean hasExpired(long now) {
    return expires && now - expiresAt > 0;
  }

  private Seat seat(Member member) {
    return requireNonNull(seats.get(member));
  }
}
