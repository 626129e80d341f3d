package io.holdfast.internal.cdi.call;

import io.holdfast.LockLostException;
import io.holdfast.internal.engine.hold.Guard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Closes several guards, any of which may report that its lock was lost. */
final class Guards {
  private Guards() {}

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
}
