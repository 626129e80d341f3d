package io.holdfast.internal.cdi.call;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A call's hold when its transaction had some of its names already. Those may belong to several
 * earlier holds, which may have other names too; the call sees only what it asked for.
 */
record JoinedHold(List<String> names, boolean multi, List<Guard> guards) implements LockHandle {

  /** Closes each, and returns the first loss that this reports. */
  static @Nullable LockLostException closeAll(List<Guard> guards) {
    LockLostException first = null;
    for (Guard guard : guards) {
      try {
        guard.close();
      } catch (LockLostException lost) {
        first = first == null ? lost : first;
      }
    }
    return first;
  }

  static CompletableFuture<Void> closeAllAsync(List<Guard> guards) {
    return CompletableFuture.allOf(
        guards.stream()
            .map(guard -> guard.closeAsync().toCompletableFuture())
            .toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public long token() {
    if (multi) {
      throw new IllegalStateException("A multi-lock has a token for each name: use token(name)");
    }
    return token(names.get(0));
  }

  @Override
  public long token(String name) {
    for (Guard guard : guards) {
      if (names.contains(name) && guard.names().contains(name)) {
        return guard.token(name);
      }
    }
    throw new IllegalArgumentException("'" + Text.printable(name) + "' is not part of this hold");
  }

  @Override
  public boolean isValid() {
    return guards.stream().allMatch(Guard::isValid);
  }

  @Override
  public void ensureValid() {
    guards.forEach(Guard::ensureValid);
  }

  @Override
  public Duration remaining() {
    return Collections.min(guards.stream().map(Guard::remaining).toList());
  }

  @Override
  public void onLost(Runnable callback) {
    AtomicBoolean told = new AtomicBoolean();
    for (Guard guard : guards) {
      guard.onLost(
          () -> {
            if (told.compareAndSet(false, true)) {
              callback.run();
            }
          });
    }
  }

  @Override
  public void close() {
    LockLostException lost = closeAll(guards);
    if (lost != null) {
      throw lost;
    }
  }

  @Override
  public CompletionStage<Void> closeAsync() {
    return closeAllAsync(guards);
  }
}
