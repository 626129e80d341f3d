package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Store.Io;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API that wants a lock.
 *
 * @param owner the thread that will own the hold, or null for a handle
 * @param executor runs the call's own tasks, and completes its result: the calling thread if that
 *     blocks, or else the callback pool
 * @param cancelled is completed to end the wait
 * @param io how the first request is sent; {@code CALLER} lets the store use the executor's thread
 * @param refusable whether the wait may be ended early, to resolve a deadlock
 */
public record Caller(
    @Nullable Thread owner,
    Wait callWait,
    Executor executor,
    CompletableFuture<@Nullable Void> cancelled,
    Io io,
    boolean refusable) {

  public void cancel() {
    cancelled.complete(null);
  }

  /**
   * The same call, making one attempt in a batch of them. That ends no later than this call must.
   */
  public Caller withoutWaiting(long now) {
    Wait none = new Wait(callWait.thread(), callWait.isOver(now) ? callWait.deadline() : now, 0);
    return new Caller(owner, none, executor, cancelled, Io.BATCHED, false);
  }
}
