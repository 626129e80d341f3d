package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.state.LockOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What can be locked: one name or several. {@link Locking} is the way to take it. */
public interface Lockable {
  /** The manager that observes this lock and runs its callbacks. */
  Engine engine();

  /** Where that manager keeps its threads' holds. */
  ThreadHolds threadHolds();

  String name();

  LockOptions options();

  /** For metrics: {@code lock}, {@code fair}, {@code read}, {@code semaphore} or {@code multi}. */
  String kind();

  List<SingleLock> members();

  Lockable withLease(@Nullable Duration lease);

  ThreadHolds.Key keyFor(Thread thread);

  /**
   * Starts to wait for a new hold. The result completes on the caller's executor, and is cancelled
   * if the caller cancels before the grant.
   */
  CompletableFuture<? extends AbstractHold> take(Caller caller);

  /** Enters the calling thread's hold again, if it has one that is valid. */
  default @Nullable AbstractHold reenter(EntryKind kind) {
    AbstractHold held = threadHolds().live(keyFor(Thread.currentThread()));
    return held != null && held.reenter(kind, options()) ? held : null;
  }
}
