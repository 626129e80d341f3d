package io.holdfast.internal.cdi.call;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts the runs of one call's body, and admits them one at a time unless the lock is shared.
 * Interceptors may run the body several times, on any thread, and need not wait for it.
 *
 * <p>The monitor guards every field. Futures are completed outside it.
 */
final class Turns {
  private final boolean shared;
  private int running;
  private boolean closed;

  /** The one attempt that waits. When a retry arrives, the attempt before it has been given up. */
  private @Nullable CompletableFuture<Boolean> next;

  private @Nullable CompletableFuture<@Nullable Void> idle;

  Turns(boolean shared) {
    this.shared = shared;
  }

  /** Starts a run if that needs no wait. Whoever gets a turn must {@link #finish} it. */
  synchronized boolean tryStart() {
    if (closed || (running > 0 && !shared)) {
      return false;
    }
    running++;
    return true;
  }

  /**
   * Asks for a turn. The future gives false if a later attempt or the end of the call comes first.
   * The attempt can withdraw by completing it with false.
   */
  CompletableFuture<Boolean> request() {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletableFuture<Boolean> overtaken;
    synchronized (this) {
      if (tryStart()) {
        return completedFuture(true);
      }
      if (closed) {
        return completedFuture(false);
      }
      overtaken = next;
      next = turn;
    }
    refuse(overtaken);
    return turn;
  }

  /** Takes a turn for another call that enters the same hold. False if the time ran out. */
  synchronized boolean borrow(long nanos) throws InterruptedException {
    long start = System.nanoTime();
    while (running > 0) {
      long left = nanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      NANOSECONDS.timedWait(this, left);
    }
    running++;
    return true;
  }

  void finish() {
    CompletableFuture<Boolean> successor;
    CompletableFuture<@Nullable Void> nowIdle = null;
    synchronized (this) {
      successor = next;
      next = null;
      if (successor == null && --running == 0) {
        nowIdle = idle;
        notifyAll();
      }
    }
    if (successor != null && !successor.complete(true)) {
      finish();
    } else if (nowIdle != null) {
      nowIdle.complete(null);
    }
  }

  synchronized boolean isIdle() {
    return running == 0;
  }

  /** Admits no further run. Returns the end of the last one, or null if none is in progress. */
  @Nullable CompletableFuture<@Nullable Void> close() {
    CompletableFuture<Boolean> waiting;
    CompletableFuture<@Nullable Void> end;
    synchronized (this) {
      closed = true;
      if (running == 0) {
        return null;
      }
      waiting = next;
      next = null;
      idle = idle == null ? new CompletableFuture<>() : idle;
      end = idle;
    }
    refuse(waiting);
    return end;
  }

  private static void refuse(@Nullable CompletableFuture<Boolean> turn) {
    if (turn != null) {
      turn.complete(false);
    }
  }
}
