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
  HOLD_AT_LEAST_IN_CODE,
  /** A renewal of a hold with a lease of its own, compared with {@code holdfast.lease}. */
  SHORTER_LEASE_RENEWED,
  LONGER_LEASE_RENEWED,
  MULTI_LOCK_WITH_OWN_LEASE,
  /** A semaphore's holder joins one that has another count. */
  MIXED_COUNTS,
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
  TOMBSTONE_HIT,

  EXTENSION,
  MULTI_LOCK_EXTENSION,
  OVERLAPPING_EXTENSION,
  UNANSWERED_EXTENSION,
  EXTENSION_TOO_LATE,
  EXTENSION_OF_RENEWED_HOLD,
  /** An acquire that ran after its own lease had been extended beyond its term. */
  ACQUIRE_AFTER_EXTENSION,
  SHORTER_EXTENSION,

  RESERVATION,
  RESERVATION_EXTENDED_ELSEWHERE,
  RESERVATION_CANCELLED_ELSEWHERE,
  RESERVATION_AFTER_CRASH,
  RESERVATION_AFTER_CLOSE,
  /** Its maker waits for the lock, and so looks for strays among the holders. */
  MAKER_QUEUED_BEHIND_RESERVATION,
  STALE_KEY_BESIDE_SUCCESSOR,

  LEADER,
  LEADER_AFTER_OUTAGE,
  DEPOSED_LEADER,
  STEP_DOWN,
  CLOSE_BY_TASK,
  OVERDUE_TASK,
  DOUBLED_PAUSE,
  /** A node is granted the lock while its task still runs for an earlier election. */
  ELECTED_BESIDE_OWN_TASK,
  EXCHANGE_OF_REPORTS,
  DEADLOCK_WARNING,
  DEADLOCK_OF_ONE_THREAD,
  DEADLOCK_OF_THREE_OR_MORE,
  DEADLOCK_BEHIND_WRITER,
  /** The writer blocks no thread, has only just come, or is on a node without detection. */
  DEADLOCK_BEHIND_UNREPORTED_WRITER,
  DEADLOCK_ON_SEMAPHORE,
  /** Through a member that a multi-lock has taken while it waits for the next. */
  DEADLOCK_ON_MEMBER,
  DEADLOCK_UNDER_REDLOCK,
  DEADLOCK_LISTED,
  /** One that lasted 3 s with no fault, and so had to be found. */
  LASTING_DEADLOCK,
  WARNING_AFTER_CIRCLE_ENDED,
  WAIT_RAN_OUT_IN_DEADLOCK,
  TIMED_VICTIM,
  UNTIMED_VICTIM,
  TRY_SPARED_IN_DEADLOCK,
  // A long wait has ended in one of these, which must not be reported.
  CIRCLE_THROUGH_HANDLE,
  CIRCLE_THROUGH_FIXED_LEASE,
  CIRCLE_WITH_DETECTION_OFF,
  CIRCLE_WITH_PERMIT_OUTSIDE,
  /** A thread asks for the lock of another that has just stopped waiting for one of its own. */
  WAITS_THAT_JUST_MISS
}
