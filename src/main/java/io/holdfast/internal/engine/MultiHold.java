package io.holdfast.internal.engine;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Store.Io;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hold on several names: one entry into a hold on each. Losing one of them loses this. */
final class MultiHold extends Tenure {
  private final List<Part> parts;

  /** A member's hold, and this multi-lock's entry into it. */
  record Part(SingleHold hold, Entry entry) {}

  MultiHold(Engine engine, ThreadHolds.@Nullable Key key, List<Part> parts) {
    super(engine, key);
    this.parts = List.copyOf(parts);
  }

  MultiHold tied() {
    parts.forEach(part -> part.hold().tie(part.entry(), this));
    return this;
  }

  /** Leaves all the parts at once. Completes with the first loss among them. */
  static CompletableFuture<@Nullable Loss> leaveAll(List<Part> parts, boolean unused) {
    List<CompletableFuture<@Nullable Loss>> leaving = new ArrayList<>();
    for (Part part : parts) {
      leaving.add(part.entry().leave(unused, Io.BACKGROUND));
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
  void letGo(boolean unused, Io io, Consumer<@Nullable Loss> done) {
    Loss known = findLoss();
    leaveAll(parts, unused).thenAccept(found -> done.accept(known != null ? known : found));
  }

  /**
   * The owner may never unlock a lost hold, so the other members must not wait for that. But a
   * shutdown frees nothing under running code before it would have expired.
   */
  @Override
  void onLoss(Loss found) {
    for (Part part : parts) {
      Runnable leave = () -> part.entry().leave(false, Io.BACKGROUND);
      if (found.reason() == Reason.SHUTDOWN) {
        Engine its = part.hold().engine;
        // By the deadline, because a member that is lost has no time left but is still locked.
        long stay = Math.max(its.pace.lease, part.hold().grant.deadline() - its.timers.now());
        its.timers.after(stay, () -> its.threads.callBack(leave));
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
    return parts.stream().map(part -> part.hold().grant.line.name).toList();
  }

  @Override
  public long token() {
    throw noSingleToken();
  }

  static IllegalStateException noSingleToken() {
    return new IllegalStateException("A multi-lock has a token for each member: use token(name)");
  }

  @Override
  public long token(String name) {
    List<Part> found = parts.stream().filter(p -> p.hold().grant.line.name.equals(name)).toList();
    if (found.size() != 1) {
      String problem =
          found.isEmpty() ? " is not in this hold" : " is in this hold from several managers";
      throw new IllegalArgumentException(Reports.lock(String.valueOf(name)) + problem);
    }
    return found.get(0).hold().token();
  }

  @Override
  public String toString() {
    return parts.stream().map(Part::hold).toList().toString();
  }
}
