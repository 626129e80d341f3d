package io.holdfast;

import java.time.Duration;

/**
 * A fixed lease that no JVM owns, such as the one on a document that is being edited. Whoever has
 * its {@linkplain #key() key} can extend or cancel it, on any node. Nothing renews it, and shutdown
 * neither waits for it nor releases it. No {@link LockLost} event fires when it runs out.
 *
 * <p>This object is what Redis answered at one moment. It does not learn of a later extension or
 * cancellation.
 *
 * @see DistributedLock#tryReserve
 */
public interface Reservation {
  /** Returns the lock's name. */
  String name();

  /**
   * Returns the secret with which to extend or cancel the reservation. It has 22 URL-safe
   * characters and 128 random bits, and appears in no {@link LockInfo}, log or message. Redis keeps
   * only a hash of it, so a lost key cannot be recovered.
   */
  String key();

  /** Returns the {@linkplain Hold#token() fencing token}, which an extension does not change. */
  long token();

  /**
   * Returns how long the reservation lasts if nobody extends or cancels it. Counts down to zero.
   */
  Duration remaining();
}
