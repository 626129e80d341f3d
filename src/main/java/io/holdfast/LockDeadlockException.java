package io.holdfast;

import jakarta.ejb.ApplicationException;
import java.util.List;

/**
 * The wait ended in a deadlock: threads that wait for each other's locks in a cycle. The message
 * says who waits for which lock, and who holds it.
 *
 * <p>With {@code holdfast.deadlocks=log}, the default, a wait that runs out in a deadlock throws
 * this in place of a plain {@link LockBusyException}. With {@code refuse}, one wait of the cycle
 * throws it as soon as the cycle is found, even an untimed {@link DistributedLock#lock()}.
 *
 * <p>The caller still has its other locks. Release them, or roll back, before trying again.
 *
 * <h2>Which wait is refused</h2>
 *
 * <p>The wait that would have timed out first is refused, or among untimed waits the last to
 * arrive. A {@code try…} method, a call with {@code SKIP}, and any call on a node that is set to
 * {@code log} always wait their full time. Overlapping cycles lose one wait after another, about
 * three a second. A queued writer that holds nothing is refused last if another caller would take
 * its place.
 *
 * <h2>What counts as a deadlock</h2>
 *
 * <p>A cycle counts only if none of its threads can get its lock while the others wait. It counts
 * even if a wait, a transaction or {@code holdfast.max-hold} will run out later.
 *
 * <ul>
 *   <li>A wait is a thread blocked in {@code lock}, {@code tryLock}, {@code acquire}, {@code
 *       tryAcquire}, {@code lockForTransaction} or a synchronous {@link Locked} call. A reader also
 *       waits for a writer that is queued ahead of it, even if that writer is asynchronous or its
 *       node is set to {@code off}.
 *   <li>A thread holds its renewed locks, those of its transaction, and the members that its
 *       multi-lock has taken so far, unless that is for a handle. Handles, reservations, fixed
 *       leases and leaders do not count. Nor does a semaphore with any holder outside the deadlock.
 *   <li>A transaction's locks count for the thread that runs it, or that has suspended it through
 *       {@code @Transactional}. If one transaction runs on two threads at once, they count for
 *       both, although the other thread could still commit.
 * </ul>
 *
 * <p>Every wait of a cycle must have been seen twice, and Redis must confirm the holds and queues.
 * So the cycle did exist, but one of its waits may have ended since: up to half a second ago, or a
 * few seconds if a node is paused or cut off. A hold that was forced open can also count until its
 * holder learns of that, or the lock is read again.
 *
 * <p>One node logs the cycle, in one line with up to 16 waits. After a pause or a late reply,
 * another node may log it too.
 *
 * <h2>Limits of detection</h2>
 *
 * <p>Managers report their blocked threads in one Redis key, which expires after 2 s and holds at
 * most 256 kB. On a Cluster, detection needs the node with that key. Each manager uses 1 to 64 kB.
 * That is enough for 4,096 names that its threads wait for and, if names are short, about 400
 * threads whose locks others want. A manager that runs out of room warns once. Cycles through its
 * oldest waits are then missed, or all its cycles if the key is full.
 *
 * <p>A manager reports four times a second, or twice if its blocked threads hold no lock and delay
 * no reader, and less often once the key exceeds 80 kB. In a deadlock it also reads the locks
 * involved: at once, and then up to 40 a second, or 400 while new waits keep joining.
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
   * Returns the names of the locks in the cycle, each once. The first is the one that was asked
   * for, the second is the one that its holder waits for, and so on.
   */
  public List<String> cycle() {
    return cycle;
  }
}
