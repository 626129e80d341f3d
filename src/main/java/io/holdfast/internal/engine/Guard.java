package io.holdfast.internal.engine;

import io.holdfast.LockHandle;

/** One entry into a hold, which any thread may close. The hold ends when its last entry does. */
public interface Guard extends LockHandle {
  /** Another entry, which keeps the hold, and its thread's re-entry, until it is closed too. */
  Guard share();
}
