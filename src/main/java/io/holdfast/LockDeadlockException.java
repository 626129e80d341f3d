package io.holdfast;

import jakarta.ejb.ApplicationException;
import java.util.List;

/**
 * The wait ended in a deadlock: threads that wait for each other's locks in a circle. The message
 * says who waits for which lock, and who holds it.
 *
 * <p>With {@code holdfast.deadlocks=log}, the default, a wait that runs out in a deadlock throws
 * this in place of a plain {@link LockBusyException}. With {@code refuse}, one wait of the circle
 * throws it as soon as the circle is found, even an untimed {@link DistributedLock#lock()}.
 *
 * <p>The caller still has its other locks. Release them, or roll back, before trying again.
 */
@ApplicationException(rollback = true)
public class LockDeadlockException extends LockBusyException {
  private static final long serialVersionUID = 1L;

  private final List<String> cycle;

  /** Creates the exception for the named lock, with {@code detail} as its message. */
  public LockDeadlockException(String lockName, String detail, List<String> cycle) {
    super(lockName, detail);
    this.cycle = List.copyOf(cycle);
  }

  /**
   * Returns the names of the locks in the circle, each once. The first is the one that was asked
   * for, the second is the one that its holder waits for, and so on.
   */
  public List<String> cycle() {
    return cycle;
  }
}
