package io.holdfast.internal.engine.hold;

/** How an entry into a hold was made, and so who leaves it. */
public enum EntryKind {
  /** By {@code lock()}. The owning thread's {@code unlock()} leaves it. */
  LOCK_CALL,
  /** By a handle, an annotated call or a multi-lock. Closing its {@link HoldEntry} leaves it. */
  CLOSEABLE,
  /** By work that may leave the owning thread and outlive it, such as a transaction. */
  SHARED
}
