package io.holdfast.internal.engine.hold;

import io.holdfast.LockHandle;
import java.util.function.BooleanSupplier;

/** One entry into a hold, which any thread may close. The hold ends when its last entry does. */
public interface Guard extends Held, LockHandle {
  /** Whether this entry has not been closed. The hold may outlast it. */
  boolean isOpen();

  /** Another entry, which keeps the hold until it is closed too, but lets no thread re-enter. */
  default Guard share() {
    return share(() -> false);
  }

  /**
   * Another entry, which keeps the hold until it is closed too.
   *
   * @param ownerMayReenter is asked on the thread that took the hold, once that has left its own
   *     entries: whether it still works for whoever has this one
   */
  Guard share(BooleanSupplier ownerMayReenter);
}
