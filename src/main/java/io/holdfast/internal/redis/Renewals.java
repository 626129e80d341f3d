package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.scripts.Arguments;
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
import org.jspecify.annotations.Nullable;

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

  private static final long LONGEST_DELAY_NANOS = MILLISECONDS.toNanos(5);

  /** A renewal waits for no more than this part of its lease, or of the timeout. */
  private static final int PARTS = 500;

  /** What the renewals of one batch have in common. */
  private record Kind(long leaseMillis, String node) {}

  private record Renewal(
      String name,
      String id,
      long token,
      Owner owner,
      long deadline,
      CompletableFuture<Boolean> result) {}

  private final Router router;
  private final Keys keys;

  /** The monitor guards it, and is not held while a batch is sent. */
  private final Map<Kind, List<Renewal>> waiting = new HashMap<>();

  Renewals(Router router, Keys keys) {
    this.router = router;
    this.keys = keys;
  }

  /** On a cluster each renewal goes alone, since few locks share a slot. */
  CompletableFuture<Boolean> renew(String name, String id, long token, long millis, Owner owner) {
    Kind kind = new Kind(millis, owner.node());
    Renewal renewal =
        new Renewal(name, id, token, owner, router.deadline(), new CompletableFuture<>());
    if (router.isCluster()) {
      sendAlone(kind, renewal);
      return renewal.result();
    }
    int size = add(kind, renewal);
    long delay = Math.min(MILLISECONDS.toNanos(millis), router.timeout()) / PARTS;
    if (size >= BATCH
        || (size == 1
            && !router.threads().after(Math.min(delay, LONGEST_DELAY_NANOS), () -> send(kind)))) {
      send(kind);
    }
    return renewal.result();
  }

  /** Fails the renewals that wait. The router has closed, and its timer with it. */
  void close() {
    List<Kind> kinds;
    synchronized (this) {
      kinds = List.copyOf(waiting.keySet());
    }
    kinds.forEach(this::send);
  }

  private synchronized int add(Kind kind, Renewal renewal) {
    List<Renewal> batch = waiting.computeIfAbsent(kind, unused -> new ArrayList<>());
    batch.add(renewal);
    return batch.size();
  }

  private synchronized @Nullable List<Renewal> take(Kind kind) {
    return waiting.remove(kind);
  }

  private void send(Kind kind) {
    List<Renewal> batch = take(kind);
    if (batch != null && batch.size() == 1) {
      sendAlone(kind, batch.get(0));
    } else if (batch != null) {
      Futures.whenDone(
          Futures.attempt(() -> sendTogether(kind, batch)),
          (renewed, failure) -> {
            for (int i = 0; i < batch.size(); i++) {
              if (failure == null && renewed.get(i)) {
                batch.get(i).result().complete(true);
              } else if (failure != null && batch.get(i).deadline() - System.nanoTime() <= 0) {
                batch.get(i).result().completeExceptionally(failure);
              } else {
                sendAlone(kind, batch.get(i));
              }
            }
          });
    }
  }

  private Call<List<Boolean>> sendTogether(Kind kind, List<Renewal> batch) {
    byte[][] locks = batch.stream().map(each -> keys.lock(each.name())).toArray(byte[][]::new);
    byte[][] arguments =
        Arguments.renewals(
            kind.leaseMillis(),
            kind.node(),
            batch.stream()
                .map(each -> new Arguments.Held(each.id(), each.token(), each.owner().thread()))
                .toList());
    return router.send(
        LockScript.RENEWALS
            .call(
                batch.get(0).deadline(),
                0,
                locks,
                arguments,
                reply -> Replies.renewed(reply, batch.size()))
            .asRenewal(MILLISECONDS.toNanos(kind.leaseMillis()))
            .confirming(reply -> true));
  }

  private void sendAlone(Kind kind, Renewal renewal) {
    // No second key, which would be refused while the slot is half moved.
    byte[][] lock = {keys.lock(renewal.name())};
    Term term = new Term(kind.leaseMillis(), false, 0);
    byte[][] arguments = Arguments.renew(renewal.id(), renewal.token(), term, renewal.owner());
    Call<Boolean> call =
        LockScript.RENEW
            .call(renewal.deadline(), Keys.slot(lock[0]), lock, arguments, Replies::isYes)
            .asRenewal(MILLISECONDS.toNanos(kind.leaseMillis()))
            .confirming(Replies::isYes);
    Futures.whenDone(
        Futures.attempt(() -> router.send(call)),
        (held, failure) -> {
          if (failure == null) {
            renewal.result().complete(held);
          } else {
            renewal.result().completeExceptionally(failure);
          }
        });
  }
}
