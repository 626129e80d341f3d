package io.holdfast.bench;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Takes and releases many holds, with a batch of requests on their way at a time. */
final class Handles {
  private static final int BATCH = 500;

  private Handles() {}

  static List<LockHandle> take(int count, IntFunction<DistributedLock> lock) {
    List<LockHandle> handles = new ArrayList<>(count);
    while (handles.size() < count) {
      IntStream.range(handles.size(), Math.min(handles.size() + BATCH, count))
          .mapToObj(i -> lock.apply(i).acquireAsync(Duration.ofSeconds(30)))
          .toList()
          .forEach(pending -> handles.add(pending.join()));
    }
    return handles;
  }

  /** Passes over a hold that was lost. A row that cares about those counts them itself. */
  static void release(List<LockHandle> handles) {
    for (int from = 0; from < handles.size(); from += BATCH) {
      handles.subList(from, Math.min(from + BATCH, handles.size())).stream()
          .map(handle -> handle.closeAsync().toCompletableFuture().exceptionally(lost -> null))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }
}
