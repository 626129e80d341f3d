package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.Tenure.Door;
import io.holdfast.internal.engine.Tenure.Loss;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An entry into a hold that is left exactly once, whoever closes it and however often. */
final class Entry implements Guard {
  private final Tenure hold;
  private final Door door;
  private final AtomicBoolean open = new AtomicBoolean(true);

  /** Takes charge of an entry that has already been made. */
  Entry(Tenure hold) {
    this(hold, Door.GUARD);
  }

  private Entry(Tenure hold, Door door) {
    this.hold = hold;
    this.door = door;
  }

  /** The first call completes with the hold's loss, if there is one. */
  CompletableFuture<@Nullable Loss> leave(boolean unused, Io io) {
    if (!open.compareAndSet(true, false)) {
      return CompletableFuture.completedFuture(null);
    }
    if (door == Door.SHARE) {
      hold.onShare(-1);
    }
    return hold.leave(door, this, unused, io)
        .thenApply(found -> found != null ? found : hold.loss());
  }

  boolean isOpen() {
    return open.get();
  }

  @Override
  public Guard share(BooleanSupplier ownerMayReenter) {
    Entry share = new Entry(hold, Door.SHARE);
    if (!hold.share(share, ownerMayReenter)) {
      throw new IllegalStateException(hold + " has been released");
    }
    hold.onShare(1);
    return share;
  }

  @Override
  public void close() {
    Loss loss = Futures.await(leave(false, Io.CALLER));
    hold.tellObserver();
    if (loss != null) {
      throw loss.exception();
    }
  }

  @Override
  public CompletionStage<Void> closeAsync() {
    if (!isOpen()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> closed = Futures.safeToJoin();
    leave(false, Io.BACKGROUND)
        .thenAccept(
            loss ->
                hold.engine.observations.tell(hold::tellObserver, () -> complete(closed, loss)));
    return closed;
  }

  private static void complete(CompletableFuture<Void> closed, @Nullable Loss loss) {
    if (loss == null) {
      closed.complete(null);
    } else {
      closed.completeExceptionally(loss.exception());
    }
  }

  @Override
  public List<String> names() {
    return hold.names();
  }

  @Override
  public long token() {
    return hold.token();
  }

  @Override
  public long token(String name) {
    return hold.token(name);
  }

  @Override
  public boolean isValid() {
    return hold.isValid();
  }

  @Override
  public void ensureValid() {
    hold.ensureValid();
  }

  @Override
  public Duration remaining() {
    return hold.remaining();
  }

  @Override
  public void onLost(Runnable callback) {
    hold.onLost(callback);
  }

  @Override
  public String toString() {
    return hold.toString();
  }
}
