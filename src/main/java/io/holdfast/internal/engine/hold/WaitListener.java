package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Caller;

/** Hears of each call that does not get its lock at once. */
public interface WaitListener {
  /** Is called on the thread that started the call. It must be quick. */
  void waiting(Acquisition call, Caller caller);
}
