package io.holdfast.it.released;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * Judges holds from outside the nodes, with neither Holdfast nor Redis. It hears of a hold after
 * the grant and before the release, so holds that overlap here did overlap.
 */
final class Referee {
  enum Foul {
    OVERLAP,
    TOO_MANY_PERMITS,
    TOKEN_OUT_OF_ORDER
  }

  /** The limits of holds that are not a semaphore's. */
  static final int EXCLUSIVE = 1;

  static final int SHARED = Integer.MAX_VALUE;

  private static final class Lock {
    int holders;
    int writers;
    long highestToken;
  }

  private final Map<String, Lock> locks = new HashMap<>();
  private final Map<Foul, String> fouls = new EnumMap<>(Foul.class);

  /** A hold has begun that allows {@code limit} holders, itself included. */
  synchronized void enter(String who, String name, int limit, long token) {
    Lock lock = locks.computeIfAbsent(name, unused -> new Lock());
    if (lock.writers > 0 || lock.holders >= limit) {
      Foul foul = lock.writers > 0 || limit == EXCLUSIVE ? Foul.OVERLAP : Foul.TOO_MANY_PERMITS;
      fouls.putIfAbsent(foul, who + " took " + name + " beside " + lock.holders + " more");
    }
    if (limit == EXCLUSIVE && token <= lock.highestToken) {
      fouls.putIfAbsent(
          Foul.TOKEN_OUT_OF_ORDER,
          who + " took " + name + " with " + token + " after " + lock.highestToken);
    }
    lock.holders++;
    lock.writers += limit == EXCLUSIVE ? 1 : 0;
    lock.highestToken = Math.max(lock.highestToken, token);
  }

  /** An exclusive hold goes on as a shared one. */
  synchronized void downgrade(String name) {
    locks.get(name).writers--;
  }

  synchronized void leave(String name, int limit) {
    Lock lock = locks.get(name);
    lock.holders--;
    lock.writers -= limit == EXCLUSIVE ? 1 : 0;
  }

  /** The first example of each foul so far. */
  synchronized Map<Foul, String> fouls() {
    return Map.copyOf(fouls);
  }
}
