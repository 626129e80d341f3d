package io.holdfast.internal.engine.state;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.store.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a {@link LockState} can ask to have done. No method may call back into the state
 * before the present step is over.
 *
 * <p>The state does not send a request when it wants to. It says that it is ready to, and builds
 * the request when its turn comes. So a backlog neither uses up a lease nor has to be undone.
 */
public interface Effects {
  /** Each kind of traffic takes turns on its own, so that a flood of one delays no other. */
  enum Traffic {
    ACQUIRE,
    HEARTBEAT,
    RENEWAL,
    /** A fixed term for a lease that is held: an extension, or the start of a multi-lock's. */
    EXTENSION,
    /** A holder's release, which it waits for. */
    UNLOCK,
    /** Any other release, and a final attempt that is likely just to leave the queue. */
    CLEAN_UP
  }

  /** Has the decision run as a step of its own at that time, unless it is cancelled first. */
  Timer setTimer(long time, Runnable decision);

  /** The same for a lease's renewal or deadline, which must not wait behind waiters' timers. */
  Timer setLeaseTimer(long time, Runnable decision);

  /** Returns an id that was never used before, and routes the store's messages for it here. */
  String openId();

  void closeId(String id);

  /** Asks for a call of {@link LockState#nextAcquire}. */
  void readyToAcquire(String id, Traffic traffic, Waiter waiter);

  /** Asks for a call of {@link LockState#nextRenewal}. */
  void readyToRenew(String id, Traffic traffic, Waiter holder);

  /** Asks for a call of {@link LockState#nextExtension}. */
  void readyToExtend(Extension extension);

  /** Asks for a call of {@link LockState#nextRelease}. The caller, if any, waits for the answer. */
  void readyToRelease(String id, Traffic traffic, @Nullable Waiter caller);

  /** A local holder is done. The waiter's thread should call {@link LockState#takeOffer}. */
  void offer(Waiter waiter);

  void granted(Waiter waiter, Lease lease, long token);

  void refused(Waiter waiter, Refusal refusal);

  /** Answers {@link LockState#startTerm}. */
  void termStarted(Waiter holder);

  /**
   * Answers {@link LockState#extend}. With no refusal, the lease has been extended, is a renewed
   * one, or has ended.
   */
  void extensionEnded(Extension extension, @Nullable Refusal refusal);

  void renewalFailed(Waiter holder, long sent, int inARow, StoreException failure);

  /** The hold will expire, because its thread has ended or else because of the maximum hold. */
  void renewalStopped(Waiter holder, boolean threadEnded);

  void lost(Waiter holder, Reason reason);

  /**
   * Answers {@link LockState#release} or {@link LockState#cancel}, with the loss if it was lost.
   */
  void released(Waiter caller, @Nullable Reason loss);
}
