package io.holdfast.internal.engine;

import io.holdfast.internal.engine.state.LockOptions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds a thread's holds, for re-entry and for {@code unlock()}.
 *
 * <p>A lost hold is set aside, so that the thread's next acquisition starts afresh while its {@code
 * unlock()} can still report the loss. Owners may skip that unlock, so only the latest are kept.
 */
final class ThreadHolds {
  private static final int MOST_LOST = 10_000;

  /**
   * One thread and one lock.
   *
   * @param lock a name, or a list that identifies a multi-lock's members
   */
  record Key(Thread thread, Object lock, int limit) {
    // Written out, because on Java 17 the generated methods keep their class loader alive.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && thread == key.thread
          && limit == key.limit
          && lock.equals(key.lock);
    }

    @Override
    public int hashCode() {
      return 31 * (31 * thread.hashCode() + lock.hashCode()) + limit;
    }
  }

  private final Map<Key, Tenure> live = new ConcurrentHashMap<>();

  // Both oldest first, and guarded by this object's monitor.
  private final Set<Tenure> allLost = new LinkedHashSet<>();
  private final Map<Key, Deque<Tenure>> lost = new HashMap<>();

  static @Nullable Key key(@Nullable Thread owner, String name, LockOptions options) {
    return owner == null ? null : new Key(owner, name, options.limit());
  }

  /** The calling thread's hold that has not been declared lost, though it may be by now. */
  @Nullable Tenure live(Key key) {
    Tenure hold = live.get(key);
    return hold != null && hold.isStillOwners() ? hold : null;
  }

  /** The live hold, or else the last lost one that has not been unlocked. */
  @Nullable Tenure latest(Key key) {
    Tenure hold = live(key);
    return hold != null ? hold : lastLost(key, any -> true);
  }

  /** The hold that an {@code unlock()} is meant for. */
  @Nullable Tenure locked(Key key) {
    Tenure hold = live.get(key);
    return hold != null && hold.locks() > 0 ? hold : lastLost(key, old -> old.locks() > 0);
  }

  void add(Tenure hold) {
    if (hold.key != null) {
      Tenure before = live.put(hold.key, hold);
      // The thread that declares it lost may not have got this far yet.
      if (before != null && before.loss() != null) {
        lost(before);
      }
      if (hold.isLost()) {
        lost(hold);
      }
    }
  }

  void remove(Tenure hold) {
    if (hold.key != null) {
      live.remove(hold.key, hold);
      if (hold.isLost()) {
        forget(hold);
      }
    }
  }

  void lost(Tenure hold) {
    if (hold.key == null) {
      return;
    }
    synchronized (this) {
      if (!hold.hasLeft() && allLost.add(hold)) {
        lost.computeIfAbsent(hold.key, key -> new ArrayDeque<>(1)).add(hold);
      }
      if (allLost.size() > MOST_LOST) {
        forget(allLost.iterator().next());
      }
    }
    live.remove(hold.key, hold);
  }

  private synchronized void forget(Tenure hold) {
    Deque<Tenure> holds = lost.get(hold.key);
    if (holds == null || !allLost.remove(hold)) {
      return;
    }
    if (hold.equals(holds.peekFirst())) {
      holds.removeFirst();
    } else {
      holds.removeLastOccurrence(hold);
    }
    if (holds.isEmpty()) {
      lost.remove(hold.key);
    }
  }

  private synchronized @Nullable Tenure lastLost(Key key, Predicate<Tenure> wanted) {
    Deque<Tenure> holds = lost.get(key);
    if (holds != null) {
      for (Iterator<Tenure> older = holds.descendingIterator(); older.hasNext(); ) {
        Tenure hold = older.next();
        if (wanted.test(hold)) {
          return hold;
        }
      }
    }
    return null;
  }
}
