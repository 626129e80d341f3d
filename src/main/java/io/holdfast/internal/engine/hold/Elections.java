package io.holdfast.internal.engine.hold;

import io.holdfast.Leadership.Task;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One manager's elections, for its shutdown to end, and the leaders' tasks that run on it. */
public final class Elections {
  // The monitor guards these.
  private final Set<Election> open = new LinkedHashSet<>();
  private final Map<String, Set<Task>> running = new HashMap<>();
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
   * Returns false if the task still runs for this name. The lock does not rule that out: an earlier
   * election may have lost it or been closed, while its task has not returned.
   */
  synchronized boolean beginRun(String name, Task task) {
    return running
        .computeIfAbsent(name, unused -> Collections.newSetFromMap(new IdentityHashMap<>(2)))
        .add(task);
  }

  synchronized void endRun(String name, Task task) {
    running.computeIfPresent(
        name, (unused, tasks) -> tasks.remove(task) && tasks.isEmpty() ? null : tasks);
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
