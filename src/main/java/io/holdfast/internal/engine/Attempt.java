package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Timers;
import org.jspecify.annotations.Nullable;

/**
 * Who wants a lock, and for how long they will wait. One attempt covers every member of a
 * multi-lock.
 *
 * @param owner the thread that will own the hold, or null for a handle
 * @param caller the name of the calling thread, for operators
 * @param start when the call began, on the monotonic clock
 * @param patience nanoseconds to wait; {@link Timers#NEVER} for an untimed wait
 */
record Attempt(
    @Nullable Thread owner, String caller, long start, long patience, boolean interruptible) {

  static Attempt of(boolean threadOwned, long start, long patience, boolean interruptible) {
    Thread thread = Thread.currentThread();
    String name = thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
    return new Attempt(threadOwned ? thread : null, name, start, patience, interruptible);
  }

  long deadline() {
    return start + patience;
  }

  boolean isOver(long now) {
    return now - deadline() >= 0;
  }

  boolean untimed() {
    return patience == Timers.NEVER;
  }
}
