package io.holdfast.simulation;

import io.holdfast.Reservation;
import java.util.ArrayList;
import java.util.List;

/** A reservation whose key has been given out, as the checks know it. */
final class Reserved {
  /** A call that asked for it to last so long. */
  static final class Ask {
    final Node node;
    final long length;
    long endedAt = Time.NEVER;

    Ask(Node node, long length) {
      this.node = node;
      this.length = length;
    }
  }

  /** The call that made it. */
  final Call call;

  final Lease lease;
  final String key;
  final long token;
  final List<Ask> asks = new ArrayList<>();

  /** The latest end that any node has been told. */
  long validUntil = Time.LONG_AGO;

  int cancelsBegun;

  /** When a cancellation first returned. */
  long cancelledAt = Time.NEVER;

  Reserved(Call call, Lease lease, Reservation reservation) {
    this.call = call;
    this.lease = lease;
    key = reservation.key();
    token = reservation.token();
  }

  boolean isValid(long now) {
    return cancelsBegun == 0 && now < validUntil;
  }

  /** Whether a failover or a copy of its acquire may have ended it, or begun it again. */
  boolean isUnsound() {
    return lease.wasBetrayed() || lease.broughtBack || lease.grantedAgain;
  }

  @Override
  public String toString() {
    return call.who
        + "'s reservation of "
        + lease.name
        + " from "
        + call.start / Time.MILLI
        + " ms";
  }
}
