package io.holdfast.internal.store.majority;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One server of a {@link MajorityStore}.
 *
 * <p>A release succeeds once a majority has it, so the engine does not retry it on a server that
 * was away. Until its lease ended there, the lock could not survive the failure of another server.
 * Missed releases are therefore kept here, and sent when the server is back.
 */
final class Member {
  /** The oldest are kept: they undo the requests that reached the server before it fell silent. */
  static final int MAX_MISSED = 1_000;

  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  final Server server;
  private final Timers timers;
  private volatile boolean lagging;

  // The monitor guards these.
  private final Map<String, Release> missedReleases = new LinkedHashMap<>();
  private boolean retrying;
  private boolean closed;
  private int underWay;

  Member(Server server, Timers timers) {
    this.server = server;
    this.timers = timers;
  }

  /** Whether it has missed a grace period of a {@link QuorumCall}, and not answered since. */
  boolean isLagging() {
    return lagging;
  }

  void markLagging() {
    lagging = true;
  }

  <T> CompletableFuture<T> call(Function<Server, CompletableFuture<T>> operation) {
    synchronized (this) {
      underWay++;
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    Futures.whenDone(
        operation.apply(server),
        (value, failure) -> {
          if (failure == null) {
            lagging = false;
            result.complete(value);
          } else {
            result.completeExceptionally(failure);
          }
          // Last, so that a call that follows from this one is counted before this one ends.
          ended();
        });
    return result;
  }

  private synchronized void ended() {
    if (--underWay == 0) {
      notifyAll();
    }
  }

  /** Sends a release, and if that fails, again later. The result is that of the first try. */
  CompletableFuture<Boolean> release(Release release) {
    return call(s -> s.release(release, Store.Io.BACKGROUND))
        .whenComplete(
            (held, failure) -> {
              if (failure != null && StoreException.of(failure).worthRetrying()) {
                keepForRetry(release);
              }
            });
  }

  /** Sends a release whose result nobody needs. A failure is handled by trying again later. */
  void releaseAgain(Release release) {
    CompletableFuture<Boolean> unused = release(release);
  }

  private synchronized void keepForRetry(Release release) {
    if (missedReleases.size() < MAX_MISSED || missedReleases.containsKey(release.id())) {
      missedReleases.merge(release.id(), release, Member::combine);
    }
    retryLater();
  }

  private static Release combine(Release a, Release b) {
    long tombstoneMillis = Math.max(a.tombstoneMillis(), b.tombstoneMillis());
    return new Release(a.name(), a.id(), a.unused() || b.unused(), tombstoneMillis);
  }

  private synchronized void retryLater() {
    if (!retrying && !closed) {
      retrying = true;
      timers.after(RETRY_NANOS, this::probe);
    }
  }

  /** Tries one release, so that a server that is still away gets one request and not a thousand. */
  private void probe() {
    Release oldest;
    synchronized (this) {
      oldest = missedReleases.values().iterator().next();
    }
    Futures.whenDone(
        call(s -> s.release(oldest, Store.Io.BACKGROUND)),
        (held, failure) -> {
          boolean away = failure != null && StoreException.of(failure).worthRetrying();
          List<Release> due = List.of();
          synchronized (this) {
            retrying = false;
            if (away) {
              // To the back, in case the fault lies with its key and not with the server.
              missedReleases.put(oldest.id(), requireNonNull(missedReleases.remove(oldest.id())));
              retryLater();
            } else {
              missedReleases.remove(oldest.id(), oldest);
              due = List.copyOf(missedReleases.values());
              missedReleases.clear();
            }
          }
          due.forEach(this::releaseAgain);
        });
  }

  /**
   * Waits until the deadline for calls that are under way, so that closing does not cut off a
   * release.
   */
  synchronized void finish(long deadlineNanoTime) {
    closed = true;
    try {
      while (underWay > 0 && deadlineNanoTime - System.nanoTime() > 0) {
        NANOSECONDS.timedWait(this, deadlineNanoTime - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
