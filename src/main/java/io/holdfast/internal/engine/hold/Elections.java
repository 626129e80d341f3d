package io.holdfast.internal.engine.hold;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One manager's elections, for its shutdown to end, and the leaders' tasks that run on it. */
public final class Elections {
  // The monitor guards these.
  private final Set<Election> open = new LinkedHashSet<>();
  private final Set<String> runningNames = new HashSet<>();
  private boolean stopping;

  /** Returns false once the shutdown has begun. */
  synchronized boolean add(Election election) {
    if (!stopping) {
      open.add(election);
    }
    return !stopping;
  }

  synchronized void remove(Election election) {
    open.remove(election);
  }

  /**
   * Returns false if a task still runs for this name. The lock does not rule that out: an earlier
   * election may have lost it or been closed, while its task has not returned.
   */
  synchronized boolean beginRun(String name) {
    return runningNames.add(name);
  }

  synchronized void endRun(String name) {
    runningNames.remove(name);
  }

  /** Closes every election without waiting, and allows no more. */
  public void stepDown(long graceNanos) {
    List<Election> all;
    synchronized (this) {
      stopping = true;
      all = List.copyOf(open);
    }
    all.forEach(election -> election.stepDown(graceNanos));
  }

  /** Whether nothing is left to wait for, apart from a task that is itself asking. */
  public synchronized boolean haveEnded() {
    return open.stream().allMatch(Election::isCalledByTask);
  }
}
