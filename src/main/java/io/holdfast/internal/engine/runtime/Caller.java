package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Request;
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
 * @param after a request that has to be granted first, if the call does not wait
 */
public record Caller(
    @Nullable Thread owner,
    Wait callWait,
    Executor executor,
    CompletableFuture<@Nullable Void> cancelled,
    Io io,
    boolean refusable,
    Request.@Nullable Earlier after) {

  public Caller(
      @Nullable Thread owner, Wait callWait, Executor executor, Io io, boolean refusable) {
    this(owner, callWait, executor, new CompletableFuture<>(), io, refusable, null);
  }

  public void cancel() {
    cancelled.complete(null);
  }

  /** How to send a request that starts now. */
  public Io ioAt(long now, Timing timing) {
    boolean tooLate = io == Io.CALLER && !timing.fitsTimeout(callWait, now);
    return tooLate ? Io.BACKGROUND : io;
  }

  /** The same call, with its request as the first of a batch. */
  public Caller batched() {
    return new Caller(owner, callWait, executor, cancelled, Io.BATCHED, refusable, null);
  }

  /** The same call, making one attempt in a batch. That ends no later than this call must. */
  public Caller withoutWaiting(long now, Request.@Nullable Earlier earlier) {
    Wait none = new Wait(callWait.thread(), callWait.isOver(now) ? callWait.deadline() : now, 0);
    return new Caller(owner, none, executor, cancelled, Io.BATCHED, false, earlier);
  }
}
