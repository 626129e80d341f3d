package io.holdfast.internal.engine;

import io.holdfast.LockManager;
import io.holdfast.LockTesting;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.store.memory.MemoryStore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Implements {@link LockTesting#outage}. */
public final class MemoryOutage implements LockTesting.Outage {
  private final MemoryStore store;
  private final AtomicBoolean ended = new AtomicBoolean();

  private MemoryOutage(MemoryStore store) {
    this.store = store;
  }

  public static MemoryOutage begin(@Nullable LockManager manager) {
    Engine engine = engineOf(manager);
    MemoryStore store = engine.memoryStore();
    if (store == null) {
      throw new IllegalArgumentException(
          "LockTesting.outage needs a manager whose URL is memory:, but this one uses Redis at "
              + engine.address());
    }
    store.beginOutage();
    return new MemoryOutage(store);
  }

  /** An injected manager is a proxy around a wrapper, but the locks that it hands out are ours. */
  private static Engine engineOf(@Nullable LockManager manager) {
    try {
      if (manager != null && manager.getLock("never taken") instanceof DefaultLock lock) {
        return lock.lockable().engine();
      }
    } catch (UnsupportedOperationException stub) {
      throw notOurs(stub);
    }
    throw notOurs(null);
  }

  private static IllegalArgumentException notOurs(@Nullable Throwable cause) {
    return new IllegalArgumentException(
        "LockTesting.outage needs a manager that was injected or came from LockManager.create, or a"
            + " wrapper that returns such a manager's locks. Make a mock throw"
            + " LockUnavailableException instead",
        cause);
  }

  @Override
  public void close() {
    if (ended.compareAndSet(false, true)) {
      store.endOutage();
    }
  }
}
