package io.holdfast.internal.engine.hold;

/** What can end a blocking call's wait before its time. */
public enum WaitKind {
  /** Only a deadlock, as for {@code lock()}. */
  UNINTERRUPTIBLE,
  /** An interrupt or a deadlock. */
  INTERRUPTIBLE,
  /**
   * Only an interrupt. The caller of a {@code try} method or of {@code SKIP} expects no refusal.
   */
  TRYING
}
