package io.holdfast.simulation;

/** The kinds of lock that callers ask for. Each run draws its own subset. */
enum Kind {
  PLAIN,
  FAIR,
  READ,
  SEMAPHORE,
  MULTI
}
