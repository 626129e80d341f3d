package io.holdfast.internal.store;

import java.util.concurrent.CompletableFuture;

/**
 * A store with a token counter of its own, which can therefore be one of the servers of a majority.
 */
public interface Server extends Store {
  /**
   * If the id holds the lock with {@code token}, gives the hold the token {@code agreed} and lifts
   * the counter to at least that.
   *
   * @return whether the id now holds the lock with the agreed token
   */
  CompletableFuture<Boolean> adoptToken(String name, String id, long token, long agreed);
}
