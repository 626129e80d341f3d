package io.holdfast.internal.engine.hold;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.AbstractHold.Loss;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.store.Store.Io;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A hold on several names: one entry into a hold on each. Losing one of them loses this. */
public final class MultiHold extends AbstractHold {
  public static final String NO_SINGLE_TOKEN =
      "A multi-lock has a token for each member: use token(name)";

  private final List<Part> parts;

  /** A member's hold, and this multi-lock's entry into it. */
  record Part(SingleHold hold, HoldEntry entry) {}

  private MultiHold(
      Services services, ThreadHolds threadHolds, ThreadHolds.@Nullable Key key, List<Part> parts) {
    super(services, threadHolds, key);
    this.parts = parts;
  }

  static MultiHold of(
      Services services, ThreadHolds threadHolds, ThreadHolds.@Nullable Key key, List<Part> parts) {
    MultiHold hold = new MultiHold(services, threadHolds, key, parts);
    parts.forEach(part -> part.hold().addMultiLock(part.entry(), hold));
    return hold;
  }

  /** Leaves all the parts at once. Completes with the first loss among them. */
  static CompletableFuture<@Nullable Loss> leaveAll(
      List<Part> parts, boolean neverDelivered, Io io) {
    List<CompletableFuture<@Nullable Loss>> leaving = new ArrayList<>();
    try {
      parts.forEach(part -> leaving.add(part.entry().leave(neverDelivered, Io.BATCHED)));
    } finally {
      Engine.flush(parts.stream().map(part -> part.hold().engine), io);
    }
    return CompletableFuture.allOf(leaving.toArray(CompletableFuture[]::new))
        .thenApply(
            all ->
                leaving.stream()
                    .map(Futures::resultOf)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null));
  }

  @Override
  long nanosLeft() {
    long least = Long.MAX_VALUE;
    for (Part part : parts) {
      least = Math.min(least, part.hold().isLost() ? 0 : part.hold().nanosLeft());
    }
    return least;
  }

  @Override
  @Nullable Loss findLoss() {
    for (Part part : parts) {
      Loss found = part.hold().loss();
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  CompletableFuture<@Nullable Loss> release(boolean neverDelivered, Io io) {
    Loss known = findLoss();
    return leaveAll(parts, neverDelivered, io).thenApply(found -> known != null ? known : found);
  }

  /**
   * The owner may never unlock a lost hold, so the other members must not wait for that. But a
   * shutdown frees nothing under running code before it would have expired.
   */
  @Override
  void onLoss(Loss found) {
    for (Part part : parts) {
      Runnable leave = () -> Futures.logFailure(part.entry().leave(false, Io.BACKGROUND));
      if (found.reason() == Reason.SHUTDOWN) {
        Services its = part.hold().services;
        // By the deadline, because a member that is lost has no time left but is still locked.
        long left = part.hold().acquisition.lease().deadline() - its.now();
        its.timers()
            .after(Math.max(its.timing().lease(), left), () -> its.threads().callBack(leave));
      } else {
        leave.run();
      }
    }
  }

  /** A transaction that outlives the thread keeps the members renewed too. */
  @Override
  void onShare(int change) {
    parts.forEach(part -> part.hold().onShare(change));
  }

  @Override
  public List<String> names() {
    return parts.stream().map(part -> part.hold().acquisition.name()).toList();
  }

  @Override
  public List<HeldLock> locks() {
    return parts.stream().map(part -> part.hold().lock()).toList();
  }

  @Override
  public long token() {
    throw new IllegalStateException(NO_SINGLE_TOKEN);
  }

  @Override
  public long token(String name) {
    return HeldLock.named(name, locks()).token();
  }

  @Override
  public String toString() {
    return parts.stream().map(Part::hold).toList().toString();
  }
}
