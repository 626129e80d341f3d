package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.scripts.Arguments;
import io.holdfast.internal.redis.scripts.Arguments.Held;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.internal.redis.scripts.Replies;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Sends the renewals that fall due at about the same time in one call of {@code renewals.lua},
 * which costs Redis much less than a call for each. A renewal waits a few milliseconds for others
 * at most.
 *
 * <p>Each renewal that the batch does not confirm is sent again to {@code renew.lua}, which alone
 * can report a loss. So are all those of a batch that fails, because the cause may be one key that
 * an ACL denies, or a proxy that refuses keys in several slots. A renewal is safe to repeat.
 */
final class Renewals {
  /** How many locks one script handles. Redis serves nobody else meanwhile. */
  private static final int BATCH = 100;

  private static final long DELAY_NANOS = MILLISECONDS.toNanos(5);

  /** A shorter lease may not have the time for a second round trip. */
  private static final long SHORTEST_LEASE_MILLIS = 10_000;

  /** Sends one renewal to {@code renew.lua}. */
  interface Alone {
    CompletableFuture<Boolean> renew(String name, String id, long token, Term term, Owner owner);
  }

  /** What the renewals of one batch have in common. */
  private record Kind(Term term, String node) {}

  private record Renewal(
      String name, String id, long token, Owner owner, CompletableFuture<Boolean> result) {}

  private final Router router;
  private final Keys keys;
  private final Slots slots;
  private final Alone alone;

  /** The monitor guards it, and is not held while a batch is sent. */
  private final Map<Kind, List<Renewal>> waiting = new HashMap<>();

  Renewals(Router router, Keys keys, Slots slots, Alone alone) {
    this.router = router;
    this.keys = keys;
    this.slots = slots;
    this.alone = alone;
  }

  boolean takes(Term term) {
    return slots.mayMix()
        && !term.fixed()
        && term.atLeastMillis() == 0
        && term.leaseMillis() >= SHORTEST_LEASE_MILLIS;
  }

  CompletableFuture<Boolean> renew(String name, String id, long token, Term term, Owner owner) {
    Kind kind = new Kind(term, owner.node());
    Renewal renewal = new Renewal(name, id, token, owner, new CompletableFuture<>());
    List<Renewal> batch;
    int size;
    synchronized (this) {
      batch = waiting.computeIfAbsent(kind, unused -> new ArrayList<>());
      batch.add(renewal);
      size = batch.size();
    }
    Runnable send = () -> send(kind, batch);
    boolean later = false;
    try {
      later = size < BATCH && (size > 1 || router.threads().after(DELAY_NANOS, send));
    } finally {
      // Also if setting the timer threw, since further renewals would wait for that timer.
      if (!later) {
        send.run();
      }
    }
    return renewal.result();
  }

  /** Fails the renewals that wait. The router has closed, and its timer with it. */
  void close() {
    Map<Kind, List<Renewal>> left;
    synchronized (this) {
      left = Map.copyOf(waiting);
    }
    left.forEach(this::send);
  }

  /** Returns false if this batch has been sent already, as a full one is before its timer runs. */
  private synchronized boolean take(Kind kind, List<Renewal> batch) {
    return waiting.get(kind) == batch && waiting.remove(kind) != null;
  }

  private void send(Kind kind, List<Renewal> batch) {
    if (!take(kind, batch)) {
      return;
    }
    if (batch.size() == 1) {
      sendAlone(kind, batch.get(0));
    } else {
      long deadline = router.deadline();
      Futures.whenDone(
          Futures.attempt(() -> sendTogether(kind, batch, deadline)),
          (renewed, failure) -> {
            if (failure != null) {
              slots.noteIfRefused(failure);
            }
            boolean timedOut = deadline - System.nanoTime() <= 0;
            for (int i = 0; i < batch.size(); i++) {
              if (failure == null && renewed.get(i)) {
                batch.get(i).result().complete(true);
              } else if (failure != null && timedOut) {
                batch.get(i).result().completeExceptionally(failure);
              } else {
                sendAlone(kind, batch.get(i));
              }
            }
          });
    }
  }

  private Call<List<Boolean>> sendTogether(Kind kind, List<Renewal> batch, long deadline) {
    long millis = kind.term().leaseMillis();
    byte[][] locks = batch.stream().map(each -> keys.lock(each.name())).toArray(byte[][]::new);
    List<Held> leases =
        batch.stream()
            .map(each -> new Held(each.id(), each.token(), each.owner().thread()))
            .toList();
    byte[][] arguments = Arguments.renewals(millis, kind.node(), leases);
    return router.send(
        LockScript.RENEWALS
            .call(deadline, 0, locks, arguments, reply -> Replies.renewed(reply, locks.length))
            .asRenewal(MILLISECONDS.toNanos(millis))
            .confirming(reply -> true));
  }

  private void sendAlone(Kind kind, Renewal one) {
    Futures.whenDone(
        Futures.attempt(
            () -> alone.renew(one.name(), one.id(), one.token(), kind.term(), one.owner())),
        (held, failure) -> {
          if (failure == null) {
            one.result().complete(held);
          } else {
            one.result().completeExceptionally(failure);
          }
        });
  }
}
