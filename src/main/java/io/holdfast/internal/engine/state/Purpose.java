package io.holdfast.internal.engine.state;

/** What a lease is taken for. */
public sealed interface Purpose {
  Purpose HOLD = new Hold();
  Purpose LEADERSHIP = new Leadership();

  /** For a thread, a handle or a transaction. */
  record Hold() implements Purpose {}

  /** For a leader's task. No maximum hold applies, and a shutdown never releases it early. */
  record Leadership() implements Purpose {}

  /**
   * For whoever has a key. The manager forgets the lease as soon as it is granted.
   *
   * @param id derived from the key, and so not one of this manager's ids
   */
  record Reservation(String id) implements Purpose {}
}
