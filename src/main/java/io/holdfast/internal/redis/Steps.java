package io.holdfast.internal.redis;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.internal.redis.scripts.Replies;
import io.holdfast.internal.redis.scripts.Replies.Page;
import io.holdfast.internal.redis.scripts.Replies.Removal;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Operations that take several scripts on a lock with many holders or waiters. One script does only
 * so much, and the next is sent once it has replied, so that Redis serves others in between.
 */
final class Steps {
  /** How many holds one script evicts. */
  private static final int BATCH = 100;

  private Steps() {}

  /** Repeats an acquire while it has to clear more before it can answer. */
  static CompletableFuture<Answer> untilAnswered(
      Io io, long deadline, Function<Io, CompletableFuture<Optional<Answer>>> acquire) {
    CompletableFuture<Answer> result = new CompletableFuture<>();
    ask(io, deadline, acquire, result);
    return result;
  }

  private static void ask(
      Io io,
      long deadline,
      Function<Io, CompletableFuture<Optional<Answer>>> acquire,
      CompletableFuture<Answer> result) {
    after(
        acquire.apply(io),
        result,
        answer -> {
          if (answer.isPresent()) {
            result.complete(answer.orElseThrow());
          } else if (isAhead(deadline)) {
            ask(Io.BACKGROUND, deadline, acquire, result);
          } else {
            String message = "Redis is still clearing the lock's expired holders and waiters";
            result.completeExceptionally(new StoreException(Kind.NOT_RUN, message, null));
          }
        });
  }

  /**
   * Does the work that a release or an eviction left, and then says whether that found a hold. The
   * hold is gone even if a further step fails, and the waiters' own requests then do the rest.
   */
  static CompletableFuture<Boolean> finishing(
      CompletableFuture<Removal> first, long deadline, Supplier<CompletableFuture<Removal>> next) {
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    after(first, result, done -> goOn(done, deadline, next, () -> result.complete(done.found())));
    return result;
  }

  private static void goOn(
      Removal last, long deadline, Supplier<CompletableFuture<Removal>> next, Runnable end) {
    if (!last.unfinished() || !isAhead(deadline)) {
      end.run();
      return;
    }
    Futures.whenDone(
        next.get(),
        (removal, failure) -> {
          if (failure == null) {
            goOn(removal, deadline, next, end);
          } else {
            end.run();
          }
        });
  }

  /** Evicts one batch of ids after another, and says whether any batch found a hold. */
  static CompletableFuture<Boolean> inBatches(
      List<String> ids, Function<List<String>, CompletableFuture<Boolean>> evict) {
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    evictFrom(0, false, ids, evict, result);
    return result;
  }

  private static void evictFrom(
      int start,
      boolean foundBefore,
      List<String> ids,
      Function<List<String>, CompletableFuture<Boolean>> evict,
      CompletableFuture<Boolean> result) {
    int end = Math.min(start + BATCH, ids.size());
    after(
        evict.apply(ids.subList(start, end)),
        result,
        found -> {
          if (end < ids.size()) {
            evictFrom(end, foundBefore || found, ids, evict, result);
          } else {
            result.complete(foundBefore || found);
          }
        });
  }

  /**
   * Reads every page of the hash at a key. The time limit applies to each page.
   *
   * @param send sends one call, on the connection of the caller's choice
   */
  static CompletableFuture<Snapshot> read(
      Router router, String name, byte[] key, UnaryOperator<Call<Page>> send) {
    Map<String, Holding> seen = new LinkedHashMap<>();
    CompletableFuture<Snapshot> result = new CompletableFuture<>();
    readPages(
        cursor -> send.apply(page(router, LockScript.INSPECT, key, cursor, Replies::page)),
        new byte[0][],
        result,
        page -> {
          page.holdings().forEach(holding -> seen.put(holding.id(), holding));
          if (page.cursor() == null) {
            result.complete(new Snapshot(name, List.copyOf(seen.values()), page.waiters()));
          }
          return page.cursor();
        });
    return result;
  }

  /** Reads every page of the queue in the hash at a key. The time limit applies to each page. */
  static CompletableFuture<List<QueuedWaiter>> readQueue(Router router, byte[] key) {
    List<QueuedWaiter> seen = new ArrayList<>();
    CompletableFuture<List<QueuedWaiter>> result = new CompletableFuture<>();
    readPages(
        cursor -> router.send(page(router, LockScript.QUEUE, key, cursor, Replies::queuePage)),
        new byte[0][],
        result,
        page -> {
          seen.addAll(page.waiters());
          if (page.cursor() == null) {
            result.complete(seen);
          }
          return page.cursor();
        });
    return result;
  }

  private static <P> Call<P> page(
      Router router, LockScript script, byte[] key, byte[][] cursor, Function<Object, P> decoder) {
    return script.call(router.deadline(), Keys.slot(key), new byte[][] {key}, cursor, decoder);
  }

  /** Gives one page after another to {@code take}, which returns the next cursor, if any. */
  private static <P> void readPages(
      Function<byte[][], CompletableFuture<P>> read,
      byte[][] cursor,
      CompletableFuture<?> result,
      Function<P, byte @Nullable []> take) {
    after(
        read.apply(cursor),
        result,
        page -> {
          byte[] next = take.apply(page);
          if (next != null) {
            readPages(read, new byte[][] {next}, result, take);
          }
        });
  }

  /** Passes the step's value to what comes next, or its failure to the result. */
  private static <T> void after(
      CompletableFuture<T> step, CompletableFuture<?> result, Consumer<T> next) {
    Futures.whenDone(
        step,
        (value, failure) -> {
          if (failure == null) {
            next.accept(value);
          } else {
            result.completeExceptionally(StoreException.of(failure));
          }
        });
  }

  private static boolean isAhead(long deadline) {
    return deadline - System.nanoTime() > 0;
  }
}
