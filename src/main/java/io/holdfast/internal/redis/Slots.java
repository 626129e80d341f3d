package io.holdfast.internal.redis;

import io.holdfast.internal.store.StoreException;
import java.util.regex.Pattern;

/**
 * Whether one script may have keys in several hash slots. A cluster refuses that, and so do some
 * hosted servers that otherwise look like a single Redis. Those are known by their first refusal.
 */
final class Slots {
  private static final Pattern REFUSAL = Pattern.compile("CROSSSLOT|same slot");

  private volatile boolean mayMix;

  Slots(boolean cluster) {
    mayMix = !cluster;
  }

  boolean mayMix() {
    return mayMix;
  }

  /** Returns whether a script was refused for mixing slots, which then is not tried again. */
  boolean noteIfRefused(Throwable failure) {
    boolean refused =
        REFUSAL.matcher(String.valueOf(StoreException.of(failure).getMessage())).find();
    if (refused) {
      mayMix = false;
    }
    return refused;
  }
}
