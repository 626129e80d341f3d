package io.holdfast.simulation;

import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Term;
import java.util.Arrays;

/**
 * What the servers have of one grant id, as the checks know it.
 *
 * <p>A failover or {@code forceUnlock()} can take away time that a server had promised. The promise
 * is remembered here: a holder may go on believing in it, but not in any more than that.
 */
final class Lease {
  final Node node;
  final String name;
  final String id;

  /** The name of the thread that asked. */
  final String thread;

  final int limit;
  final long firstSent;

  /** The latest that was asked for, or of fixed ones the longest. */
  Term term;

  boolean handed;

  /** The last hold that a caller got on it, or null. */
  Held holder;

  long firstReceivedAt = Time.NEVER;

  /** Until when it may stay in the store for the sake of a hold that has ended. */
  long wantedUntil = Time.LONG_AGO;

  long releaseFirstSent = Time.NEVER;

  /** When a release last ran on a server. */
  long releasedAt = Time.NEVER;

  /** A fault beyond its manager's reach may leave it in the store until it expires. */
  boolean mayLinger;

  /** Its manager takes it to be removed when that call returns, whatever the servers answer. */
  boolean forcedByOwnManager;

  /** A failover has made it a holder again, with its old token. */
  boolean broughtBack;

  /** A copy of its acquire has made it a holder again, with a new token. */
  boolean grantedAgain;

  /** It is a reservation whose key has been given out. */
  boolean reserved;

  private final long[] expiry;
  private final long[] promised;
  private final long[] storedSince;
  private long heldUntil = Time.LONG_AGO;
  private long promisedUntil = Time.LONG_AGO;
  private boolean betrayed;

  Lease(Node node, Request request, int servers, long now) {
    firstSent = now;
    this.node = node;
    name = request.name();
    id = request.id();
    thread = request.owner().thread();
    limit = request.limit();
    term = request.term();
    expiry = new long[servers];
    promised = new long[servers];
    storedSince = new long[servers];
  }

  void ask(Term next) {
    if (!term.fixed() || next.leaseMillis() > term.leaseMillis()) {
      term = next;
    }
  }

  /** A server now keeps the id as a holder until the given time. */
  void store(int server, long until, long now) {
    if (expiry[server] == until) {
      return;
    }
    if (expiry[server] <= now) {
      storedSince[server] = now;
    }
    expiry[server] = until;
    update();
  }

  /** A server is about to forget the id's latest writes, or to evict it. */
  void breakPromise(int server, long now) {
    if (expiry[server] > now) {
      promised[server] = Math.max(promised[server], expiry[server]);
      betrayed = true;
      update();
    }
  }

  private void update() {
    heldUntil = ofMajority(expiry.clone());
    long[] either = new long[expiry.length];
    Arrays.setAll(either, server -> Math.max(expiry[server], promised[server]));
    promisedUntil = ofMajority(either);
  }

  private static long ofMajority(long[] times) {
    Arrays.sort(times);
    return times[(times.length - 1) / 2];
  }

  long expiryOn(int server) {
    return expiry[server];
  }

  long storedSince(int server) {
    return storedSince[server];
  }

  /** Until when a majority of the servers keeps it. */
  long heldUntil() {
    return heldUntil;
  }

  /** As {@link #heldUntil}, had no server broken a promise. */
  long promisedUntil() {
    return promisedUntil;
  }

  /** Whether a server has ever broken a promise about it. */
  boolean wasBetrayed() {
    return betrayed;
  }
}
