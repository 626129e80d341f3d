package io.holdfast.it.faults;

import io.holdfast.it.faults.history.Event.Refused;
import io.holdfast.it.faults.history.Event.Wrote;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.worker.Protocol;
import java.util.HashMap;
import java.util.Map;

/**
 * What the locks protect: two counters for each lock, which every holder reads and writes together.
 * One takes any write. The other records the highest token that has read it, and refuses lower
 * ones. An equal token passes, as re-entry needs, so a token given out twice can lose an update.
 */
final class Resource {
  private static final class Counters {
    long unchecked;
    long checked;
    long fence;
  }

  private final Map<String, Counters> byLock = new HashMap<>();
  private final History history;

  Resource(History history) {
    this.history = history;
  }

  /** Returns both values as fields of a reply. */
  synchronized String read(String lock, long token) {
    Counters counters = byLock.computeIfAbsent(lock, name -> new Counters());
    if (token < counters.fence) {
      history.add(new Refused(lock, token, System.nanoTime()));
      return History.line(counters.unchecked, Protocol.REFUSED);
    }
    counters.fence = token;
    return History.line(counters.unchecked, counters.checked);
  }

  synchronized long value(String lock) {
    return byLock.getOrDefault(lock, new Counters()).unchecked;
  }

  synchronized void write(String lock, long token, long unchecked, long checked) {
    Counters counters = byLock.computeIfAbsent(lock, name -> new Counters());
    long now = System.nanoTime();
    counters.unchecked = unchecked;
    history.add(new Wrote(lock, false, unchecked, now));
    if (checked == Protocol.REFUSED) {
      return;
    }
    if (token == counters.fence) {
      counters.checked = checked;
      history.add(new Wrote(lock, true, checked, now));
    } else {
      history.add(new Refused(lock, token, now));
    }
  }
}
