package io.holdfast;

/**
 * One node's part in an election: it waits for a fair lock, and runs a {@link Task} while it has
 * that lock. Any thread may use it.
 *
 * <p>If the lock is lost, {@link LockLost} fires, and the node queues again once the task has
 * returned. An exception from the task is logged.
 *
 * <p>When the task returns or throws, the lock is released, and the node stands again at the back
 * of the queue after 1 s. That pause doubles, up to 30 s, while the task keeps failing. An outage
 * never ends the candidacy, and one manager never runs two tasks for one name at once.
 *
 * @see LockManager#lead(String, Task)
 */
public interface Leadership extends AutoCloseable {
  /** Tells whether this node leads now, with a hold that is valid. It never waits for Redis. */
  boolean isLeader();

  /**
   * Steps down and stops standing. A running task's hold turns invalid and its thread is
   * interrupted, with no {@link LockLost} event. The lock is renewed until the task returns, and is
   * then released. If the task outlasts {@code holdfast.shutdown.grace}, the lock is left to
   * expire.
   *
   * <p>This call waits for the task, for that grace at most, and not at all if the task itself
   * makes it.
   */
  @Override
  void close();

  /** What the leader does. */
  @FunctionalInterface
  interface Task {
    /**
     * Runs on a thread of its own. When the node stops leading, the hold turns invalid, its {@link
     * Hold#onLost onLost} callbacks run and the thread is interrupted. The task should then return.
     * The hold is not the thread's, so taking the same lock in the task would wait for itself.
     */
    void run(Hold hold) throws Exception;
  }
}
