package io.holdfast.internal.store;

/**
 * Hears a store's messages to one client. Any of them may be lost, late or repeated. Called on any
 * thread, with no lock of the store held; never blocks.
 */
public interface Listener {
  /**
   * The lock was handed to a waiter.
   *
   * @param stamp the {@link Request#stamp} of a request that the store saw before the hand-off. The
   *     hold lasts at least the shorter of its lease and {@link Store#SESSION_MILLIS} from then.
   */
  void handed(String id, Answer.Granted grant, long stamp);

  /**
   * This waiter should ask again now. Replaces {@link #handed} where a hand-off must first be
   * confirmed by a request.
   */
  void hint(String id);

  /** Something changed on this name that its waiters should ask about. */
  void changed(String name);

  /** This hold was forced open. */
  void evicted(String id);

  /** Messages may have been missed, so every waiter should ask again. */
  void missed();
}
