package io.holdfast.internal.engine.hold;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.AbstractHold.Loss;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An entry into a hold that is left exactly once, whoever closes it and however often. */
public final class HoldEntry implements Guard {
  private final AbstractHold hold;
  private final EntryKind kind;
  private final AtomicBoolean open = new AtomicBoolean(true);

  /** Takes charge of an entry that has already been made. */
  public HoldEntry(AbstractHold hold) {
    this(hold, EntryKind.CLOSEABLE);
  }

  private HoldEntry(AbstractHold hold, EntryKind kind) {
    this.hold = hold;
    this.kind = kind;
  }

  /** The first call completes with the hold's loss, if there is one. */
  CompletableFuture<@Nullable Loss> leave(boolean neverDelivered, Io io) {
    if (!open.compareAndSet(true, false)) {
      return CompletableFuture.completedFuture(null);
    }
    if (kind == EntryKind.SHARED) {
      hold.onShare(-1);
    }
    return hold.leave(kind, this, neverDelivered, io)
        .thenApply(found -> found != null ? found : hold.loss());
  }

  @Override
  public boolean isOpen() {
    return open.get();
  }

  @Override
  public Guard share(BooleanSupplier ownerMayReenter) {
    HoldEntry share = new HoldEntry(hold, EntryKind.SHARED);
    if (!hold.share(share, ownerMayReenter)) {
      throw new IllegalStateException(hold + " has been released");
    }
    hold.onShare(1);
    return share;
  }

  @Override
  public void close() {
    hold.finish(leave(false, Io.CALLER));
  }

  @Override
  public CompletionStage<Void> closeAsync() {
    if (!isOpen()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> closed = Futures.safeToJoin();
    whenDone(
        leave(false, Io.BACKGROUND),
        (loss, none) ->
            hold.services.observations().tell(hold::tellObserver, () -> complete(closed, loss)));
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
  public List<HeldLock> locks() {
    return hold.locks();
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
