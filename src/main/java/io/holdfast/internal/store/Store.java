package io.holdfast.internal.store;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A place that keeps locks. Every kind of lock is the same few operations with other arguments.
 *
 * <p>Every operation is safe to repeat and to arrive late. None throws or blocks, unless it is
 * given {@link Io#CALLER}. Each future ends within {@code holdfast.timeout}, fails only with {@link
 * StoreException}, and may complete on any thread, the caller's included. A store never sends a
 * request again that may already have run: the engine has to know of every unknown outcome.
 * Renewals are the exception to both: repeating one changes nothing, and one may take longer while
 * the store keeps answering.
 */
public interface Store extends AutoCloseable {
  /** How long a client's waiters keep their places after its last {@link #acquire} on that name. */
  long SESSION_MILLIS = 4_000;

  /** Who may do the I/O of an operation. */
  enum Io {
    /** The caller is about to wait for the result anyway, so the store may block it. */
    CALLER,
    /** The call must return at once. */
    BACKGROUND,
    /**
     * As {@link #BACKGROUND}, but more calls follow at once. The store may keep them until {@link
     * #flush}, so that they share a round trip.
     */
    BATCHED
  }

  /**
   * Takes the lock, or joins or leaves its queue. Repeating the request is the waiter's heartbeat
   * and its poll. It keeps the places of all of this client's waiters on the name, and if the id
   * holds the lock by now, it starts the term afresh and answers with the same token.
   */
  CompletableFuture<Answer> acquire(Request request, Io io);

  /**
   * Does what {@link #acquire} does, for each request. Most are the heartbeats of waiters that are
   * queued already, which a store can check in bulk at less cost. The others may be sent a round
   * trip later, so a call that is made before their futures complete can overtake them.
   */
  default List<CompletableFuture<Answer>> acquireAll(List<Request> requests) {
    return requests.stream().map(request -> acquire(request, Io.BACKGROUND)).toList();
  }

  /**
   * Starts a new term for a hold and records its present owner. Never creates a hold. A renewed
   * term never waits behind acquisitions or fixed terms. A fixed term makes the hold ignore renewed
   * terms from then on, and no later term shortens it, here or in {@link #acquire}.
   *
   * @return whether the id still holds the lock with this token
   */
  CompletableFuture<Boolean> renew(String name, String id, long token, Term term, Owner owner);

  /**
   * Does what {@link #renew} does with a fixed term, for a caller that knows neither the hold's
   * token nor its owner. The owner stays as it is.
   *
   * @return empty if the id does not hold the lock
   */
  CompletableFuture<Optional<Extended>> extendReservation(String name, String id, long leaseMillis);

  /**
   * Ends the hold or the wait of an id, and hands the lock to whoever is next.
   *
   * @return whether the id held the lock
   */
  CompletableFuture<Boolean> release(Release release, Io io);

  /**
   * Whether a request for the second name may be given a {@link Request#after} for the first. It
   * must then neither join the queue nor be a downgrade.
   */
  default boolean canChain(String earlier, String later) {
    return false;
  }

  /** Sends the calls that were made with {@link Io#BATCHED}. */
  default void flush(Io io) {}

  /** Reads a lock without changing it. On a crowded lock the time limit applies to each page. */
  CompletableFuture<Snapshot> inspect(String name);

  /** Reads a lock's queue, first place first. The time limit applies to each page. */
  CompletableFuture<List<QueuedWaiter>> queue(String name);

  /**
   * Replaces this client's report, or withdraws it if the new one is empty, and reads those of all
   * clients, its own included.
   */
  CompletableFuture<WaitReports> exchangeReports(byte[] report);

  /**
   * Removes these holds, tells their clients, and keeps the queue. Returns whether any was left.
   * The time limit applies to each batch of ids.
   */
  CompletableFuture<Boolean> evict(String name, List<String> ids);

  /**
   * Finds up to {@code limit} locks that have holders or waiters and whose names start with the
   * given plain text. The time limit applies to each exchange of the search, not to the whole.
   */
  CompletableFuture<List<Snapshot>> list(String namePrefix, int limit);

  /** Succeeds if the store answers. */
  CompletableFuture<Void> ping();

  /**
   * Whether the {@link Listener} can be expected to hear of hand-offs now. If not, waiters poll.
   */
  boolean pushes();

  /** Whether a waiter stays in the {@link #queue} under one id, for as long as nothing fails. */
  default boolean keepsPlaces() {
    return true;
  }

  /** Where the store is, without secrets. Equal for stores that were set up alike. */
  String address();

  /** The part of the store that keeps this lock, and that can fail apart from the others. */
  default String addressOf(String name) {
    return address();
  }

  /** What is probably wrong, if no connection for this lock has ever worked. Otherwise empty. */
  default String setUpAdvice(String name) {
    return "";
  }

  /** Fails what is under way, and returns once no thread or connection is left. */
  @Override
  void close();
}
