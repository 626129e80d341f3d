package io.holdfast.internal;

import io.holdfast.LockManager;
import java.util.Map;

/** Puts a lock manager together from its settings. */
public final class Managers {
  private Managers() {}

  public static LockManager create(Map<String, String> settings) {
    throw new UnsupportedOperationException("No store can be opened yet");
  }
}
