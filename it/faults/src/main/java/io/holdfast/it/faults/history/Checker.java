package io.holdfast.it.faults.history;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import io.holdfast.it.faults.history.Anomaly.Kind;
import io.holdfast.it.faults.history.Event.Counted;
import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.Held;
import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.Event.LeftOver;
import io.holdfast.it.faults.history.Event.Part;
import io.holdfast.it.faults.history.Event.Refused;
import io.holdfast.it.faults.history.Event.Wrote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the anomalies in a history, puts each down to a fault, and gives the verdict. */
public final class Checker {
  private static final Injected START =
      new Injected(Injected.NONE, true, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE, List.of());

  private final List<Event> events;
  private final NavigableMap<Long, Injected> faults = new TreeMap<>();

  /** The parts of each fault that is a combination, by their beginning. */
  private final Map<Injected, List<Part>> parts;

  /** The holds of each lock, by their beginning. */
  private final Map<String, List<Held>> holds;

  private final Map<String, Row> rows = new TreeMap<>();
  private final List<String> violations = new ArrayList<>();

  private Checker(List<Event> events) {
    this.events = events;
    all(Injected.class).forEach(fault -> faults.put(fault.began(), fault));
    parts =
        all(Part.class)
            .sorted(comparingLong(Part::began))
            .collect(groupingBy(part -> faultAt(part.began())));
    holds = all(Held.class).sorted(comparingLong(Held::from)).collect(groupingBy(Held::lock));
  }

  public static Report check(List<Event> events) {
    return new Checker(events).report();
  }

  private Report report() {
    for (List<Held> ofOneLock : holds.values()) {
      checkExclusion(ofOneLock);
      checkTokens(ofOneLock);
    }
    checkWrites();
    faults.values().forEach(this::checkRecovery);
    all(Held.class).forEach(held -> rowAt(held.from()).countHold());
    all(Refused.class).forEach(refused -> rowAt(refused.at()).countRefusal());
    all(LeftOver.class).forEach(left -> violations.add("Left over: " + left.what()));
    all(Failed.class).forEach(failed -> violations.add("Failed: " + failed.what()));
    if (all(Wrote.class).noneMatch(Wrote::tokenChecked)) {
      violations.add("Nothing was written with a token, so the run shows nothing");
    }
    Map<String, Long> ways = new TreeMap<>();
    all(Held.class).forEach(held -> ways.merge(held.way(), 1L, Long::sum));
    return new Report(
        List.copyOf(rows.values()),
        violations,
        ways,
        parts.values().stream().map(Checker::mostAtOnce).toList(),
        all(Counted.class).mapToInt(Counted::threads).summaryStatistics(),
        all(Counted.class).mapToInt(Counted::connections).summaryStatistics());
  }

  /** How many parts were really in force at one instant, which their timing decides. */
  private static int mostAtOnce(List<Part> inOrder) {
    List<Part> inForce = new ArrayList<>();
    int most = 0;
    for (Part next : inOrder) {
      inForce.removeIf(part -> part.repaired() <= next.began());
      inForce.add(next);
      most = Math.max(most, inForce.size());
    }
    return most;
  }

  private void checkExclusion(List<Held> inOrder) {
    List<Held> valid = new ArrayList<>();
    for (Held next : inOrder) {
      valid.removeIf(held -> held.until() <= next.from());
      boolean full = next.limit() != Held.SHARED && valid.size() >= next.limit();
      if (full || valid.stream().anyMatch(held -> held.limit() == Held.EXCLUSIVE)) {
        found(new Anomaly(Kind.OVERLAP, next.from(), next + " beside " + valid));
      }
      valid.add(next);
    }
  }

  private void checkTokens(List<Held> inOrder) {
    Held highest = inOrder.get(0);
    for (Held next : inOrder.subList(1, inOrder.size())) {
      if (next.token() > highest.token()) {
        highest = next;
      } else if (next.limit() == Held.EXCLUSIVE) {
        found(new Anomaly(Kind.TOKEN_ORDER, next.from(), next + " after " + highest));
      }
    }
  }

  /** Every writer adds one to what it read, and a counter's writes are recorded in their order. */
  private void checkWrites() {
    record Counter(String lock, boolean tokenChecked) {}
    Map<Counter, Long> values = new HashMap<>();
    for (Wrote wrote : all(Wrote.class).toList()) {
      Counter counter = new Counter(wrote.lock(), wrote.tokenChecked());
      long before = values.getOrDefault(counter, 0L);
      values.put(counter, wrote.value());
      if (wrote.value() != before + 1) {
        Kind kind = wrote.tokenChecked() ? Kind.LOST_CHECKED : Kind.LOST_UNCHECKED;
        found(new Anomaly(kind, wrote.at(), wrote + " over " + before));
      }
    }
  }

  private void checkRecovery(Injected fault) {
    Long nextFault = faults.higherKey(fault.began());
    long limit = nextFault == null ? Long.MAX_VALUE : nextFault;
    long usable = fault.ended();
    for (String lock : fault.timed()) {
      if (firstGrant(lock, fault.repaired()) >= limit) {
        found(new Anomaly(Kind.STUCK, fault.began(), "no grant of " + lock + " afterwards"));
      }
      usable = Math.max(usable, Math.min(limit, firstGrant(lock, fault.ended())));
    }
    rowAt(fault.began()).countFault(Duration.ofNanos(usable).minusNanos(fault.ended()));
  }

  /** When the lock was first granted from the given time on, or the end of time. */
  private long firstGrant(String lock, long notBefore) {
    List<Held> inOrder = holds.getOrDefault(lock, List.of());
    int low = 0;
    int high = inOrder.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (inOrder.get(middle).from() < notBefore) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < inOrder.size() ? inOrder.get(low).from() : Long.MAX_VALUE;
  }

  private void found(Anomaly anomaly) {
    Injected fault = faultAt(anomaly.at());
    rowAt(anomaly.at()).count(anomaly.kind());
    if (anomaly.kind().forbidden(keptWritesUntil(anomaly.at()))) {
      List<String> names =
          parts.getOrDefault(fault, List.of()).stream().map(Part::name).distinct().toList();
      String detail = anomaly.detail() + (names.isEmpty() ? "" : ", with the faults " + names);
      violations.add(anomaly.kind() + " under '" + fault.name() + "': " + detail);
    }
  }

  /** A combination that loses writes excuses nothing before the part that loses them has begun. */
  private boolean keptWritesUntil(long time) {
    Injected fault = faultAt(time);
    List<Part> ofFault = parts.get(fault);
    return ofFault == null
        ? fault.keepsWrites()
        : ofFault.stream().allMatch(part -> part.keepsWrites() || time < part.began());
  }

  private Injected faultAt(long time) {
    Map.Entry<Long, Injected> latest = faults.floorEntry(time);
    return latest == null ? START : latest.getValue();
  }

  private Row rowAt(long time) {
    Injected fault = faultAt(time);
    return rows.computeIfAbsent(fault.name(), name -> new Row(name, fault.keepsWrites()));
  }

  private <T extends Event> Stream<T> all(Class<T> type) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }
}
