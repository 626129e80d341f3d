package io.holdfast.internal.redis;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import redis.clients.jedis.HostAndPort;

/** One listing of locks: a {@code SCAN} of each primary in turn, one step at a time. */
final class Search {
  private static final String START = "0";
  private static final String NEEDS_SCAN = " (listing needs SCAN, which some proxies do not have)";

  private final Router router;
  private final Keys keys;
  private final Function<String, CompletableFuture<Snapshot>> inspect;
  private final byte[] pattern;
  private final int limit;
  private final CompletableFuture<List<Snapshot>> result = new CompletableFuture<>();
  private final Queue<HostAndPort> primaries = new ArrayDeque<>();
  private final Queue<String> candidates = new ArrayDeque<>();
  private final Map<String, Snapshot> found = new TreeMap<>();
  private String cursor = START;

  Search(
      Router router,
      Keys keys,
      Function<String, CompletableFuture<Snapshot>> inspect,
      String namePrefix,
      int limit) {
    this.router = router;
    this.keys = keys;
    this.inspect = inspect;
    this.limit = limit;
    pattern = keys.pattern(namePrefix);
  }

  CompletableFuture<List<Snapshot>> run() {
    after(router.discovered().thenRun(() -> primaries.addAll(router.primaries())));
    return result;
  }

  private void after(CompletableFuture<?> step) {
    Futures.whenDone(
        step,
        (done, failure) -> {
          if (failure != null) {
            result.completeExceptionally(StoreException.of(failure));
          } else if (found.size() >= limit || (candidates.isEmpty() && primaries.isEmpty())) {
            result.complete(List.copyOf(found.values()));
          } else if (!result.isDone()) {
            after(candidates.isEmpty() ? scan() : inspectSome());
          }
        });
  }

  private CompletableFuture<?> scan() {
    byte[][] command = Resp.words("SCAN", cursor, "MATCH", "", "COUNT", "1000", "TYPE", "hash");
    command[3] = pattern;
    Call<List<?>> call = Call.command(router.deadline(), Call.NO_SLOT, command, Resp::list);
    router.node(primaries.element()).submit(call.asQuery());
    return call.handle(
        (page, failure) -> {
          if (failure != null) {
            StoreException cause = StoreException.of(failure);
            throw cause.mayHaveRun()
                ? new StoreException(cause.kind(), cause.getMessage() + NEEDS_SCAN, cause)
                : cause;
          }
          take(page);
          return page;
        });
  }

  private void take(List<?> page) {
    cursor = Resp.text(page.get(0));
    if (cursor.equals(START)) {
      primaries.remove();
    }
    for (Object key : Resp.list(page.get(1))) {
      String name = keys.name((byte[]) key);
      if (name != null) {
        candidates.add(name);
      }
    }
  }

  /** Reads enough at a time to get past other people's hashes quickly, even for a limit of one. */
  private CompletableFuture<?> inspectSome() {
    List<CompletableFuture<Snapshot>> reads = new ArrayList<>();
    while (reads.size() < 100 && !candidates.isEmpty()) {
      reads.add(inspect.apply(candidates.remove()));
    }
    return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
        .thenRun(() -> reads.forEach(read -> keep(Futures.resultOf(read))));
  }

  private void keep(Snapshot lock) {
    boolean ours =
        lock.holdings().isEmpty() ? lock.waiters() > 0 : !lock.holdings().get(0).id().isEmpty();
    if (ours && found.size() < limit) {
      found.put(lock.name(), lock);
    }
  }
}
