package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Answer;

/** A token counter that follows the rule of {@code tokens.lua}. */
final class MemoryTokens {
  private static final int BLOCK = 1_000;

  /** The highest token given out, or zero before the first. */
  private long counter;

  /** The tokens of a new grant: the microseconds not used yet, up to a block, and at least one. */
  synchronized Answer.Granted next(long micros) {
    long first = counter == 0 ? micros : Math.max(counter + 1, micros - BLOCK + 1);
    counter = Math.max(first, micros);
    return new Answer.Granted(first, counter);
  }

  synchronized void liftTo(long token) {
    counter = Math.max(counter, token);
  }
}
