package io.holdfast.internal.store.majority;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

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
 * <p>A majority answers for the whole, so nobody else would notice that this server missed a
 * release. Left there, the hold would cost the lock its tolerance of a second fault for a lease.
 * Such releases are therefore kept, and sent when the server is back.
 */
final class Member {
  /** The oldest are kept: they undo the requests that reached the server before it fell silent. */
  static final int MAX_OWED = 1_000;

  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  final Server server;
  private final Timers timers;
  private volatile boolean lagging;

  // The monitor guards these.
  private final Map<String, Release> owed = new LinkedHashMap<>();
  private boolean retrying;
  private boolean closed;
  private int underWay;

  Member(Server server, Timers timers) {
    this.server = server;
    this.timers = timers;
  }

  /** Whether it has not answered since it last kept the others waiting in vain. */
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
    operation
        .apply(server)
        .whenComplete(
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
                owe(release);
              }
            });
  }

  private synchronized void owe(Release release) {
    if (owed.size() < MAX_OWED || owed.containsKey(release.id())) {
      owed.merge(
          release.id(), release, (a, b) -> a.tombstoneMillis() > b.tombstoneMillis() ? a : b);
    }
    retryLater();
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
      oldest = owed.values().iterator().next();
    }
    call(s -> s.release(oldest, Store.Io.BACKGROUND))
        .whenComplete(
            (held, failure) -> {
              boolean away = failure != null && StoreException.of(failure).worthRetrying();
              List<Release> due = List.of();
              synchronized (this) {
                retrying = false;
                if (away) {
                  // To the back, in case the fault lies with its key and not with the server.
                  owed.put(oldest.id(), requireNonNull(owed.remove(oldest.id())));
                  retryLater();
                } else {
                  owed.remove(oldest.id(), oldest);
                  due = List.copyOf(owed.values());
                  owed.clear();
                }
              }
              due.forEach(this::release);
            });
  }

  /** Gives the requests under way, which nobody waits for, until then to reach the server. */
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
