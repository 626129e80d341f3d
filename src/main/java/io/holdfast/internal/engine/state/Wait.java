package io.holdfast.internal.engine.state;

/**
 * How long one call waits for a lock. A multi-lock has one wait for all its members.
 *
 * @param thread the name of the calling thread, shown to operators
 * @param start when the call began, on the monotonic clock
 * @param maxWait in nanoseconds; {@link Timing#NEVER} for {@code lock()} with no timeout
 */
public record Wait(String thread, long start, long maxWait) {
  public long deadline() {
    return start + maxWait;
  }

  public boolean isOver(long now) {
    return now - deadline() >= 0;
  }

  public boolean isUntimed() {
    return maxWait == Timing.NEVER;
  }
}
