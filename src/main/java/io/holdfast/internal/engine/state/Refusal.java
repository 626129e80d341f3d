package io.holdfast.internal.engine.state;

import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.StoreException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Why a waiter does not get the lock. */
public sealed interface Refusal {
  /** The store says that others have it. */
  record Busy(@Nullable Holding holder, int waiting) implements Refusal {}

  /** Another caller of this manager has it, so the store was not asked. */
  record HeldHere(String thread, long since, int waiting) implements Refusal {}

  /** The name is in use as another kind of lock: a semaphore, or if no permits, a lock. */
  record Conflict(int permits) implements Refusal {}

  record Failed(StoreException cause) implements Refusal {}

  /** The store had time to answer the final attempt, and has been silent since. */
  record NoAnswer() implements Refusal {}

  /**
   * The final attempt was held up by other requests.
   *
   * @param taken whether the store's latest word on this name was that others have it
   */
  record Backlog(boolean taken) implements Refusal {}

  /** The waiter is in a circle of waits, which the exception describes. */
  record Deadlock(Supplier<RuntimeException> exception) implements Refusal {}

  /** The manager is closed, or its application is stopping. */
  record ShuttingDown(String why) implements Refusal {}
}
