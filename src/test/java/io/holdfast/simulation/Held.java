package io.holdfast.simulation;

import io.holdfast.Hold;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A hold that a caller has received, as the checks know it. */
final class Held {
  final Call call;
  final Node node;
  final Wish wish;

  /** Whether it belongs to the simulation's own thread, which also closes the managers. */
  final boolean ownedByCloser;

  final long receivedAt;

  /** One for each of the wish's names. */
  final Lease[] leases;

  Hold hold;

  /** The write hold that this read hold was taken under, or null. */
  Held downgradeOf;

  /** Null unless it is a leader's. */
  Candidacy candidacy;

  /** The lengths of the extensions that are under way. */
  final List<Long> extensions = new ArrayList<>(0);

  int extensionsBegun;

  /** When it ends unless renewed, by the last {@code remaining()}. */
  long validUntil;

  /** The same moment on the node's own clock. */
  long deadline;

  /** Until when {@code holdAtLeast} keeps the lock taken. */
  long takenUntil = Time.LONG_AGO;

  long lostAt = Time.NEVER;
  boolean lostToShutdown;
  long releasedAt = Time.NEVER;

  /** Whether its owner has been told of a loss by {@code unlock()} or {@code close()}. */
  boolean lossThrown;

  int lossCallbacks;

  /** Asking an expired hold makes the engine notice, which would hide a timer that never fires. */
  boolean leftToTimer;

  Held(Call call, Hold hold, boolean ownedByCloser, long now) {
    this.call = call;
    this.hold = hold;
    this.ownedByCloser = ownedByCloser;
    node = call.node;
    wish = call.wish;
    receivedAt = now;
    leases = new Lease[wish.names().size()];
  }

  long renewedLease() {
    return wish.renewedLease() > 0 ? wish.renewedLease() : node.config.lease();
  }

  /** {@link Time#NEVER} if there is none. */
  long maxHold() {
    return candidacy == null ? node.config.maxHold() : Time.NEVER;
  }

  boolean isValid() {
    return !isLost() && !isReleased();
  }

  boolean isLost() {
    return lostAt != Time.NEVER;
  }

  boolean isReleased() {
    return releasedAt != Time.NEVER;
  }

  /** Until when the store keeps all of its names. */
  long heldUntil() {
    long least = Time.NEVER;
    for (Lease lease : leases) {
      least = Math.min(least, lease.heldUntil());
    }
    return least;
  }

  /** As {@link #heldUntil}, had no server broken a promise. */
  long promisedUntil() {
    long least = Time.NEVER;
    for (Lease lease : leases) {
      least = Math.min(least, lease.promisedUntil());
    }
    return least;
  }

  boolean wasBetrayed() {
    for (Lease lease : leases) {
      if (lease.wasBetrayed()) {
        return true;
      }
    }
    return false;
  }

  /** Whether its manager may have cause to think that the store no longer has it. */
  boolean mayBeRemoved() {
    return wasBetrayed() || Stream.of(leases).anyMatch(lease -> lease.forcedByOwnManager);
  }

  /** Null if it is not one of this hold's names. */
  Lease leaseOf(String name) {
    int index = wish.names().indexOf(name);
    return index < 0 ? null : leases[index];
  }

  @Override
  public String toString() {
    return call.who + "'s hold on " + wish.names() + " from " + receivedAt / Time.MILLI + " ms";
  }
}
