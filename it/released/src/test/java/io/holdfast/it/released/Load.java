package io.holdfast.it.released;

import static io.holdfast.it.released.Referee.EXCLUSIVE;
import static io.holdfast.it.released.Referee.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Keeps one node taking every kind of lock at once, under the eyes of a referee. */
final class Load implements AutoCloseable {
  private static final Duration WORK = Duration.ofMillis(1);

  private final Node node;
  private final Referee referee;
  private final List<CompletableFuture<Void>> workers = new ArrayList<>();

  /** The holds that each worker has completed since {@link #resetProgress}. */
  private final Map<String, Integer> progress = new ConcurrentHashMap<>();

  private volatile boolean stopping;

  Load(Node node, Referee referee) {
    this.node = node;
    this.referee = referee;
    // Two threads on one plain lock also pass it on within the node.
    repeat("plain-1", thread -> lock(thread, "plain:a", EXCLUSIVE));
    repeat("plain-2", thread -> lock(thread, "plain:a", EXCLUSIVE));
    repeat("fixed", thread -> lock(thread, "plain:b@120000", EXCLUSIVE));
    repeat("fair", thread -> lock(thread, "fair:b", EXCLUSIVE));
    repeat("async", thread -> hold(thread, "acquireAsync plain:b", EXCLUSIVE, "closeAsync"));
    repeat("read", thread -> lock(thread, "read:c", SHARED));
    repeat("write", thread -> lock(thread, "write:c", EXCLUSIVE));
    repeat("downgrade", thread -> downgrade(thread, "c"));
    repeat("multi", thread -> lock(thread, "multi:c,b", EXCLUSIVE));
    repeat("permit-1", thread -> lock(thread, "semaphore:d:2", 2));
    repeat("permit-2", thread -> lock(thread, "semaphore:d:2", 2));
  }

  void resetProgress() {
    progress.replaceAll((worker, holds) -> 0);
  }

  /** Waits until every worker has completed this many holds. Throws if a call has failed. */
  void awaitProgress(int holds) {
    Node.await()
        .failFast(() -> workers.forEach(worker -> worker.getNow(null)))
        .untilAsserted(
            () ->
                assertThat(progress)
                    .allSatisfy(
                        (worker, done) ->
                            assertThat(done)
                                .as("holds of %s on %s", worker, node)
                                .isGreaterThanOrEqualTo(holds)));
  }

  /** Shuts the node down in good order. Throws if a call has failed or a hold was lost. */
  void finish() {
    stopping = true;
    workers.forEach(CompletableFuture::join);
    node.ask("close");
    close();
  }

  @Override
  public void close() {
    stopping = true;
    node.kill();
  }

  private void repeat(String thread, Consumer<String> round) {
    progress.put(thread, 0);
    Runnable rounds =
        () -> {
          while (!stopping) {
            round.accept(thread);
            progress.merge(thread, 1, Integer::sum);
          }
        };
    workers.add(CompletableFuture.runAsync(rounds, task -> new Thread(task, thread).start()));
  }

  private void lock(String thread, String lock, int limit) {
    hold(thread, "lock " + lock, limit, "unlock " + lock);
  }

  private void hold(String thread, String acquire, int limit, String release) {
    Map<String, Long> tokens = enter(thread, acquire, limit);
    tokens.keySet().forEach(name -> referee.leave(name, limit));
    node.call(thread, release);
  }

  private void downgrade(String thread, String name) {
    enter(thread, "lock write:" + name, EXCLUSIVE);
    node.call(thread, "lock read:" + name);
    referee.downgrade(name);
    node.call(thread, "unlock write:" + name);
    LockSupport.parkNanos(WORK.toNanos());
    referee.leave(name, SHARED);
    node.call(thread, "unlock read:" + name);
  }

  private Map<String, Long> enter(String thread, String acquire, int limit) {
    Map<String, Long> tokens = Node.tokens(node.call(thread, acquire));
    tokens.forEach((name, token) -> referee.enter(node + "/" + thread, name, limit, token));
    LockSupport.parkNanos(WORK.toNanos());
    return tokens;
  }
}
