package io.holdfast.internal.engine.state;

/** One call that lengthens one fixed lease. The runtime extends it with the means to answer. */
public class Extension {
  final Lease lease;
  final Waiter holder;

  /** For how long the holder wants to trust the lease, in nanoseconds. */
  final long length;

  public Extension(Lease lease, Waiter holder, long length) {
    this.lease = lease;
    this.holder = holder;
    this.length = length;
  }
}
