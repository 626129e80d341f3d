package io.holdfast.internal.config;

/** What a manager does about deadlocks. */
public enum Deadlocks {
  LOG,
  REFUSE,
  OFF
}
