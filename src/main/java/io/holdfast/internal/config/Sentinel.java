package io.holdfast.internal.config;

import org.jspecify.annotations.Nullable;

/** The primary to ask the sentinels for, and the credentials of the sentinels themselves. */
public record Sentinel(String master, @Nullable String user, @Nullable String password) {

  @Override
  public String toString() {
    return "Sentinel[master=" + master + "]";
  }
}
