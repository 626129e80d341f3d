package io.holdfast.internal.redis;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.scripts.Arguments;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.internal.redis.scripts.Replies;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Many acquires, of which most are the heartbeats of queued waiters. {@code heartbeats.lua} answers
 * those in batches, and each request that it leaves is then sent as an ordinary acquire.
 *
 * <p>So are all requests of a batch that fails, because the cause may be one key that an ACL
 * denies, or a proxy that refuses keys in several slots. Sending them again is safe even if the
 * batch ran or has yet to: it can only keep an id queued that is in the queue at that moment.
 */
final class Heartbeats {
  /** How many locks one script handles. Redis serves nobody else meanwhile. */
  private static final int BATCH = 100;

  private final Router router;
  private final Keys keys;
  private final byte[] channel;
  private final long deadline;
  private final Function<Request, CompletableFuture<Answer>> acquire;

  /** {@code acquire} sends an ordinary acquire that ends by the same deadline. */
  Heartbeats(
      Router router,
      Keys keys,
      byte[] channel,
      long deadline,
      Function<Request, CompletableFuture<Answer>> acquire) {
    this.router = router;
    this.keys = keys;
    this.channel = channel;
    this.deadline = deadline;
    this.acquire = acquire;
  }

  /** Returns a result for each request. Those that join one queue do so in the order given. */
  List<CompletableFuture<Answer>> send(List<Request> requests) {
    List<CompletableFuture<Answer>> results = new ArrayList<>();
    Map<Integer, List<Integer>> indexesBySlot = new LinkedHashMap<>();
    for (Request request : requests) {
      int slot = router.isCluster() ? Keys.slot(keys.lock(request.name())) : 0;
      indexesBySlot.computeIfAbsent(slot, unused -> new ArrayList<>()).add(results.size());
      results.add(new CompletableFuture<>());
    }
    indexesBySlot.forEach(
        (slot, indexes) -> {
          if (indexes.size() == 1) {
            sendAlone(requests.get(indexes.get(0)), results.get(indexes.get(0)), false);
            return;
          }
          for (int start = 0; start < indexes.size(); start += BATCH) {
            List<Integer> batch = indexes.subList(start, Math.min(start + BATCH, indexes.size()));
            sendBatch(
                slot,
                batch.stream().map(requests::get).toList(),
                batch.stream().map(results::get).toList());
          }
        });
    return results;
  }

  private void sendBatch(
      int slot, List<Request> requests, List<CompletableFuture<Answer>> results) {
    Call<List<Optional<Answer>>> call =
        LockScript.HEARTBEATS.call(
            deadline,
            slot,
            requests.stream().map(request -> keys.lock(request.name())).toArray(byte[][]::new),
            Arguments.heartbeats(requests, channel),
            reply -> Replies.answers(requests, reply));
    Futures.whenDone(
        router.send(call),
        (answers, failure) -> {
          boolean timedOut = call.nanosLeft() <= 0;
          for (int i = 0; i < requests.size(); i++) {
            CompletableFuture<Answer> result = results.get(i);
            if (failure == null && answers.get(i).isPresent()) {
              result.complete(answers.get(i).orElseThrow());
            } else if (failure != null && timedOut) {
              result.completeExceptionally(failure);
            } else {
              sendAlone(
                  requests.get(i),
                  result,
                  failure != null && StoreException.of(failure).mayHaveRun());
            }
          }
        });
  }

  private void sendAlone(Request request, CompletableFuture<Answer> result, boolean mayHaveRun) {
    Futures.whenDone(
        Futures.attempt(() -> acquire.apply(request)),
        (answer, failure) -> {
          if (failure == null) {
            result.complete(answer);
          } else {
            result.completeExceptionally(mayHaveRun ? midway(StoreException.of(failure)) : failure);
          }
        });
  }

  /** The same failure, but without the promise that nothing has run. */
  private static StoreException midway(StoreException failure) {
    Kind kind = failure.worthRetrying() ? Kind.UNKNOWN : Kind.REFUSED_MIDWAY;
    return failure.mayHaveRun()
        ? failure
        : new StoreException(kind, String.valueOf(failure.getMessage()), failure);
  }
}
