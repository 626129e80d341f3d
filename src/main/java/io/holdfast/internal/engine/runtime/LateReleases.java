package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Releases that come after the manager has closed, from holders that outlasted its shutdown. They
 * open a store for one attempt and close it again, so that nothing is left running.
 */
final class LateReleases {
  private record Job(Release release, CompletableFuture<Boolean> done) {}

  private final Supplier<Store> opener;
  private final Threads threads;
  private final long timeout;
  private final Executor background;
  private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
  private volatile long skipUntil;

  LateReleases(Supplier<Store> opener, Threads threads, long timeout) {
    this.opener = opener;
    this.threads = threads;
    this.timeout = timeout;
    background = threads.newSerial(Integer.MAX_VALUE);
    skipUntil = threads.timers().now();
  }

  /** Always completes with true, since nothing more can be done about a failure. */
  CompletableFuture<Boolean> send(Release release, Io io) {
    Job job = new Job(release, new CompletableFuture<>());
    jobs.add(job);
    (io == Io.CALLER ? (Executor) Runnable::run : background).execute(this::sendAll);
    return job.done();
  }

  private void sendAll() {
    List<Job> due = Stream.generate(jobs::poll).takeWhile(Objects::nonNull).toList();
    try {
      if (!due.isEmpty() && threads.timers().now() - skipUntil >= 0) {
        try (Store store = opener.get()) {
          threads.await(
              CompletableFuture.allOf(
                  due.stream()
                      .map(job -> store.release(job.release(), Io.BACKGROUND))
                      .toArray(CompletableFuture<?>[]::new)));
        }
      }
    } catch (RuntimeException | Error outage) {
      // The other members of a multi-lock must not each wait out the same outage.
      skipUntil = threads.timers().now() + timeout;
    } finally {
      due.forEach(job -> job.done().complete(true));
    }
  }
}
