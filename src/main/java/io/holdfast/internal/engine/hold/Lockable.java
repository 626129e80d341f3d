package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.state.LockOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What can be locked: one name or several. {@link Locking} is the way to take it. */
public interface Lockable {
  /** The manager that observes this lock and runs its callbacks. */
  Engine engine();

  /** Where that manager keeps its threads' holds. */
  ThreadHolds threadHolds();

  String name();

  LockOptions options();

  /** The {@code kind} tag of metrics. */
  String kind();

  List<SingleLock> members();

  /** The same lock, with this change to the options of each member. */
  Lockable with(UnaryOperator<LockOptions> change);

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
