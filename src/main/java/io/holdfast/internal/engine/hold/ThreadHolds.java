package io.holdfast.internal.engine.hold;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds a thread's holds, for re-entry and for {@code unlock()}.
 *
 * <p>A lost hold is set aside, so that the thread's next acquisition starts afresh while its {@code
 * unlock()} can still report the loss. Owners may skip that unlock, so only the latest are kept.
 */
public final class ThreadHolds {
  private static final int MOST_LOST = 10_000;

  /**
   * One thread and one lock.
   *
   * @param lock a name, or a list that identifies a multi-lock's members
   */
  public record Key(Thread thread, Object lock, int limit) {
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

  /** Those of every manager, since a thread may hold a lock in one and wait in another. */
  private static final Set<ThreadHolds> ALL =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Map<Key, AbstractHold> live = new ConcurrentHashMap<>();

  // Both oldest first, and guarded by this object's monitor.
  private final Set<AbstractHold> allLost = new LinkedHashSet<>();
  private final Map<Key, Deque<AbstractHold>> lost = new HashMap<>();

  public ThreadHolds() {
    ALL.add(this);
  }

  /**
   * For each of these threads, the holds in any manager that last until the thread itself leaves
   * them. It goes through all threads' holds, which spares each {@code lock()} an index by thread.
   */
  public static Map<Thread, List<Held>> keptBy(Set<Thread> threads) {
    Map<Thread, List<Held>> found = new HashMap<>();
    for (ThreadHolds manager : ALL.toArray(new ThreadHolds[0])) {
      manager.live.forEach(
          (key, hold) -> {
            if (threads.contains(key.thread()) && hold.hasOwnersEntry()) {
              found.computeIfAbsent(key.thread(), thread -> new ArrayList<>()).add(hold);
            }
          });
    }
    return found;
  }

  /** The calling thread's hold that has not been declared lost, though it may be by now. */
  public @Nullable AbstractHold live(Key key) {
    AbstractHold hold = live.get(key);
    return hold != null && hold.isStillOwners() ? hold : null;
  }

  /** The live hold, or else the last lost one that has not been unlocked. */
  public @Nullable AbstractHold latest(Key key) {
    AbstractHold hold = live(key);
    return hold != null ? hold : lastLost(key, any -> true);
  }

  /** The hold that an {@code unlock()} is meant for. */
  public @Nullable AbstractHold locked(Key key) {
    AbstractHold hold = live.get(key);
    return hold != null && hold.lockCalls() > 0 ? hold : lastLost(key, old -> old.lockCalls() > 0);
  }

  void add(AbstractHold hold) {
    if (hold.key != null) {
      AbstractHold before = live.put(hold.key, hold);
      // The thread that declares it lost may not have got this far yet.
      if (before != null && before.loss() != null) {
        lost(before);
      }
      if (hold.isLost()) {
        lost(hold);
      }
    }
  }

  void remove(AbstractHold hold) {
    if (hold.key != null) {
      live.remove(hold.key, hold);
      if (hold.isLost()) {
        forget(hold);
      }
    }
  }

  void lost(AbstractHold hold) {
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

  private synchronized void forget(AbstractHold hold) {
    Deque<AbstractHold> holds = lost.get(hold.key);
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

  private synchronized @Nullable AbstractHold lastLost(Key key, Predicate<AbstractHold> wanted) {
    Deque<AbstractHold> holds = lost.get(key);
    if (holds != null) {
      for (Iterator<AbstractHold> older = holds.descendingIterator(); older.hasNext(); ) {
        AbstractHold hold = older.next();
        if (wanted.test(hold)) {
          return hold;
        }
      }
    }
    return null;
  }
}
