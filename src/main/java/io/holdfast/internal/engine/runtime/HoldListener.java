package io.holdfast.internal.engine.runtime;

import io.holdfast.LockLost.Reason;

/** A hold, as the runtime sees it. It calls none of these under a lock's monitor. */
public interface HoldListener {
  /** For a reservation, which the manager does not keep. */
  HoldListener NONE =
      new HoldListener() {
        @Override
        public void lost(Reason reason) {}

        @Override
        public boolean isOrphaned() {
          return false;
        }

        @Override
        public boolean belongsToCall() {
          return false;
        }

        @Override
        public boolean isCallersAlone() {
          return false;
        }
      };

  void lost(Reason reason);

  /** Whether its thread has ended, and nobody is left who could release it. */
  boolean isOrphaned();

  /** Whether running code will release it, as opposed to a handle that someone keeps. */
  boolean belongsToCall();

  /** Whether only the calling thread could release it. */
  boolean isCallersAlone();
}
