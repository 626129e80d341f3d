package io.holdfast.simulation;

/** What is counted besides grants and faults, to show that the runs get that far. */
enum Seen {
  STEP,
  FAULT_FREE_RUN,
  CLOCK_OVERFLOW,
  REDLOCK_GRANT,
  LARGE_MULTI_LOCK,
  FIXED_LEASE,
  HOLD_AT_LEAST,
  LOCAL_PASS,
  HAND_OFF,
  RENEWAL,
  BLOCKING_CALL,
  REENTRY,
  DOWNGRADE,
  REFUSED_UPGRADE,
  BUSY,
  UNAVAILABLE,
  CANCELLATION,
  INTERRUPT,
  LOSS_BY_EXPIRY,
  LOSS_BY_REMOVAL,
  LOSS_BY_SHUTDOWN,
  /** A grant beside a valid hold that the store had forgotten or that was forced open. */
  EXCUSED_OVERLAP,
  /** A late acquire that found its id released. */
  TOMBSTONE_HIT
}
