package io.holdfast.simulation;

/** What can go wrong in a run. Each run draws its own subset. */
enum Fault {
  // These strike single requests, replies and messages, in Link and Subscriber.
  LOST_REQUEST,
  LATE_REQUEST,
  REPEATED_REQUEST,
  LOST_REPLY,
  LATE_REPLY,
  /** The client gives up at once on a request that may still arrive. */
  BROKEN_CONNECTION,
  /** The request ran, but too few replicas have it. */
  UNCONFIRMED_WRITE,
  LOST_MESSAGE,
  LATE_MESSAGE,
  REPEATED_MESSAGE,

  // These belong to a Node.
  CLOCK_DRIFT,
  SLOW_CALLBACK,
  MAX_HOLD,

  // Incidents starts these between steps.
  PARTITION,
  /** For a while everything is slow, so that many exchanges are under way at once. */
  CONGESTION,
  PAUSE,
  CRASH,
  SHUTDOWN,
  /** A server comes back without its latest writes, or without any. */
  FAILOVER,
  FORCE_UNLOCK
}
