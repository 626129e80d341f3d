package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.WaitReports;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** What a Redis server is to its clients, in memory: locks by name, a clock, and channels. */
final class MemoryTable {
  private static final int MIN_SWEEP_INTERVAL = 64;

  /** Something to tell a client. */
  record Message(String client, Consumer<Listener> text) {}

  private record Subscriber(Listener listener, BooleanSupplier reachable) {}

  private final LongSupplier clock;
  private final MemoryTokens tokens;
  private final Map<String, Subscriber> subscribers = new ConcurrentHashMap<>();

  // The monitor guards these, and every lock.
  private final Map<String, MemoryLock> locks = new LinkedHashMap<>();
  private final List<Message> outbox = new ArrayList<>();
  private final MemoryReports reports = new MemoryReports();
  private long micros;
  private int untilSweep = MIN_SWEEP_INTERVAL;

  /** Makes an empty table whose clock gives microseconds since the epoch and never goes back. */
  MemoryTable(LongSupplier clock, MemoryTokens tokens) {
    this.clock = clock;
    this.tokens = tokens;
  }

  void attach(String client, Listener listener) {
    attach(client, listener, () -> true);
  }

  void attach(String client, Listener listener, BooleanSupplier reachable) {
    subscribers.put(client, new Subscriber(listener, reachable));
  }

  void detach(String client) {
    subscribers.remove(client);
  }

  /** Runs one operation atomically, then delivers its messages with the monitor released. */
  <T> T apply(String name, Function<MemoryLock, T> operation) {
    T result;
    List<Message> messages = List.of();
    synchronized (this) {
      micros = clock.getAsLong();
      if (--untilSweep == 0) {
        sweep();
      }
      MemoryLock lock = locks.computeIfAbsent(name, unused -> new MemoryLock(this));
      result = operation.apply(lock);
      if (lock.isOver()) {
        locks.remove(name);
      }
      if (!outbox.isEmpty()) {
        messages = List.copyOf(outbox);
        outbox.clear();
      }
    }
    for (Message message : messages) {
      deliver(message.client(), message.text());
    }
    return result;
  }

  /** As on Redis, a message to a client that is gone or cut off is lost. */
  void deliver(String client, Consumer<Listener> text) {
    Subscriber subscriber = subscribers.get(client);
    if (subscriber != null && subscriber.reachable().getAsBoolean()) {
      text.accept(subscriber.listener());
    }
  }

  synchronized List<Snapshot> list(String namePrefix, int limit) {
    micros = clock.getAsLong();
    return locks.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(namePrefix))
        .map(entry -> entry.getValue().inspect(entry.getKey()))
        .filter(snapshot -> !snapshot.holdings().isEmpty() || snapshot.waiters() > 0)
        .limit(limit)
        .toList();
  }

  synchronized WaitReports exchangeReports(String client, byte[] report) {
    micros = clock.getAsLong();
    return reports.exchange(client, report, now());
  }

  /** Whether nobody could tell this table from a new one. */
  synchronized boolean isUnused() {
    if (!subscribers.isEmpty()) {
      return false;
    }
    micros = clock.getAsLong();
    sweep();
    return locks.isEmpty();
  }

  synchronized int size() {
    return locks.size();
  }

  /** Forgets expired names, seldom enough to cost each operation a constant. */
  private void sweep() {
    locks.values().removeIf(MemoryLock::isOver);
    untilSweep = Math.max(MIN_SWEEP_INTERVAL, locks.size());
  }

  // The rest is for a lock to call during an operation, in which the clock stands still.

  long micros() {
    return micros;
  }

  long now() {
    return micros / 1_000;
  }

  MemoryTokens tokens() {
    return tokens;
  }

  void tell(String client, Consumer<Listener> text) {
    outbox.add(new Message(client, text));
  }
}
