package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.store.Request;
import java.util.List;

/**
 * One of the locks in a hold.
 *
 * @param limit {@link Request#EXCLUSIVE}, {@link Request#SHARED}, or a semaphore's permits
 */
public record HeldLock(Engine engine, Acquisition acquisition, int limit) {
  private static final int ANY_SEMAPHORE = 2;

  /** Finds a lock for {@code Hold.token(name)}. */
  public static HeldLock named(String name, List<HeldLock> locks) {
    List<HeldLock> found = locks.stream().filter(lock -> lock.name().equals(name)).toList();
    if (found.size() != 1) {
      String problem =
          found.isEmpty() ? " is not in this hold" : " is in this hold from several managers";
      throw new IllegalArgumentException(Reports.lock(String.valueOf(name)) + problem);
    }
    return found.get(0);
  }

  public LockId id() {
    return new LockId(engine, name());
  }

  public String name() {
    return acquisition.name();
  }

  public long token() {
    return acquisition.token();
  }

  /** Whether a caller that asks for this limit needs nothing more. A writer may also read. */
  public boolean covers(int wanted) {
    return reentryLimit(engine, limit) == reentryLimit(engine, wanted)
        || (limit == Request.EXCLUSIVE && wanted == Request.SHARED);
  }

  /** Equal for limits that re-enter each other's holds. With mixed counts, all semaphores do. */
  static int reentryLimit(Engine engine, int limit) {
    return engine.services.settings().mixedCounts() ? Math.min(limit, ANY_SEMAPHORE) : limit;
  }
}
