package io.holdfast.internal.store.majority;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One id's state on each server of a {@link MajorityStore}, from its first acquire to its release.
 * An operation ends once a majority has answered, and this class handles the other servers' late
 * answers. The monitor guards every field, and is never held while a server is called.
 */
final class QuorumLease {
  /** What is known of the id on one server. */
  private static final class ServerState {
    int acquiresUnderWay;

    /** The server has said that the id holds or waits. */
    boolean taken;

    /** An acquire went unanswered, and may land at any time. */
    boolean outcomeUnknown;

    boolean evicted;

    /** The token of a hand-off that came too late to be in the server's answer, or zero. */
    long handedToken;
  }

  private final Map<Member, ServerState> states = new LinkedHashMap<>();
  private final long tombstoneMillis;
  private Request request;

  /** The token that the servers are told to adopt, or zero while no majority has granted. */
  private long agreed;

  /** The highest token that this id has had, on any server and in any try. */
  private long highestToken;

  private @Nullable Release release;
  private boolean expires;
  private long expiresAt;

  QuorumLease(Request request, List<Member> members, long tombstoneMillis) {
    this.request = request;
    this.tombstoneMillis = tombstoneMillis;
    members.forEach(member -> states.put(member, new ServerState()));
  }

  /** Sends an acquire to every server. */
  Map<Member, CompletableFuture<Answer>> acquire(Request next, List<Member> members) {
    synchronized (this) {
      request = next;
      agreed = 0;
      expires = false;
      for (ServerState state : states.values()) {
        state.acquiresUnderWay++;
        state.handedToken = 0;
        state.evicted = false;
      }
    }
    Map<Member, CompletableFuture<Answer>> answers = new LinkedHashMap<>();
    for (Member member : members) {
      answers.put(
          member,
          member
              .call(server -> server.acquire(next, Store.Io.BACKGROUND))
              .whenComplete((answer, failure) -> answered(member, answer, failure)));
    }
    return answers;
  }

  /**
   * Records the answer to an acquire. A release that was sent meanwhile may have overtaken the
   * acquire, so it is sent again.
   */
  private void answered(Member member, @Nullable Answer answer, @Nullable Throwable failure) {
    Release again;
    synchronized (this) {
      ServerState state = stateOn(member);
      state.acquiresUnderWay--;
      state.outcomeUnknown |= failure != null && StoreException.of(failure).mayHaveRun();
      state.taken |= answer instanceof Answer.Granted || answer instanceof Answer.Queued;
      if (answer instanceof Answer.Granted grant) {
        highestToken = Math.max(highestToken, grant.token());
      }
      again = release == null || state.acquiresUnderWay > 0 ? null : releaseFor(state, release);
    }
    if (again != null) {
      member.releaseAgain(again);
    }
  }

  /** Releases the id on one server. Returns false without a call if the id cannot be there. */
  CompletableFuture<Boolean> release(Member member, Release wanted) {
    Release sent;
    synchronized (this) {
      release = wanted;
      sent = releaseFor(stateOn(member), wanted);
    }
    return sent == null ? completedFuture(false) : member.release(sent);
  }

  /**
   * The release for one server, or null if it needs none. A tombstone keeps the key alive, so only
   * servers that an acquire may yet reach get one.
   */
  private @Nullable Release releaseFor(ServerState state, Release wanted) {
    long millis;
    if (state.outcomeUnknown) {
      millis = Math.max(wanted.tombstoneMillis(), tombstoneMillis);
    } else if (state.acquiresUnderWay > 0) {
      millis = wanted.tombstoneMillis();
    } else if (state.taken) {
      millis = 0;
    } else {
      return null;
    }
    return new Release(wanted.name(), wanted.id(), wanted.unused(), millis);
  }

  /**
   * A majority has granted. Returns the hold's token, which is above those of all tries.
   *
   * <p>The present answers are not enough: a server that granted an earlier try late has adopted
   * that try's token, and now answers with it, although other holds may have come in between. And
   * if the token were a server's own, a late request of an earlier try could still replace it.
   */
  long agreeOnToken() {
    long token;
    Map<Member, Long> handed = new LinkedHashMap<>();
    synchronized (this) {
      token = ++highestToken;
      agreed = token;
      states.forEach((member, state) -> handed.put(member, state.handedToken));
    }
    handed.values().removeIf(handedToken -> handedToken == 0);
    handed.forEach(this::handed);
    return token;
  }

  /** False once the token has been given up, or a later try has begun. */
  synchronized boolean isAgreed(long token) {
    return agreed == token;
  }

  /** The majority did not adopt the token after all. */
  synchronized void giveUpToken(long token) {
    if (agreed == token) {
      agreed = 0;
    }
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
      stateOn(member).handedToken = token;
      highestToken = Math.max(highestToken, token);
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
      // If this fails, the lease still has its majority.
      CompletableFuture<Boolean> unused =
          joined.thenCompose(
              done ->
                  member.call(
                      server -> server.renew(held.name(), held.id(), adopted, term, held.owner())));
    }
    return true;
  }

  /** Notes an eviction on one server, and returns whether the hold cannot have a majority left. */
  synchronized boolean evicted(Member member) {
    stateOn(member).evicted |= agreed != 0;
    long left = states.values().stream().filter(state -> !state.evicted).count();
    return left < Votes.majorityOf(states.size());
  }

  /** Lets the store forget this lease at that time, since a lost lease may never be released. */
  synchronized void expireAt(long time) {
    expires = true;
    expiresAt = time;
  }

  /** As {@link #expireAt}, but keeps a later time: a short extension does not shorten a lease. */
  synchronized void keepUntil(long time) {
    if (!expires || time - expiresAt > 0) {
      expireAt(time);
    }
  }

  synchronized boolean hasExpired(long now) {
    return expires && now - expiresAt > 0;
  }

  private ServerState stateOn(Member member) {
    return requireNonNull(states.get(member));
  }
}
