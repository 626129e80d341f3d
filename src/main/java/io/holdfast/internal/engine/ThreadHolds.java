package io.holdfast.internal.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

  /** Guarded by this object's monitor. */
  private final Map<Key, Tenure> lost = new LinkedHashMap<>();

  static @Nullable Key key(@Nullable Thread owner, String name, Shape shape) {
    return owner == null ? null : new Key(owner, name, shape.limit());
  }

  /** A hold that has not been declared lost, though it may be by now. */
  @Nullable Tenure live(Key key) {
    return live.get(key);
  }

  /** The live hold, or else the lost one that has not been unlocked. */
  @Nullable Tenure latest(Key key) {
    Tenure hold = live.get(key);
    return hold != null ? hold : setAside(key);
  }

  /** The hold that an {@code unlock()} is meant for. */
  @Nullable Tenure locked(Key key) {
    Tenure hold = live.get(key);
    if (hold == null || hold.locks() == 0) {
      hold = setAside(key);
    }
    return hold != null && hold.locks() > 0 ? hold : null;
  }

  void add(Tenure hold) {
    if (hold.key != null) {
      live.put(hold.key, hold);
      if (hold.isLost()) {
        lost(hold);
      }
    }
  }

  void remove(Tenure hold) {
    if (hold.key != null) {
      live.remove(hold.key, hold);
      if (hold.isLost()) {
        synchronized (this) {
          lost.remove(hold.key, hold);
        }
      }
    }
  }

  void lost(Tenure hold) {
    if (hold.key == null) {
      return;
    }
    synchronized (this) {
      if (!hold.hasLeft()) {
        lost.remove(hold.key);
        lost.put(hold.key, hold);
      }
      if (lost.size() > MOST_LOST) {
        lost.remove(lost.keySet().iterator().next());
      }
    }
    live.remove(hold.key, hold);
  }

  private synchronized @Nullable Tenure setAside(Key key) {
    return lost.get(key);
  }
}
