package io.holdfast.simulation;

import io.holdfast.internal.store.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that valid holds exclude each other, and that tokens rise. The one excuse is for a hold
 * whose own record a failover or {@code forceUnlock()} has taken away.
 */
final class ExclusionChecks {
  private static final long TOKEN_LIMIT = 1L << 53;

  private final World world;
  private final Map<String, Long> highestToken = new HashMap<>();

  ExclusionChecks(World world) {
    this.world = world;
  }

  void received(Held held) {
    for (Lease lease : held.leases) {
      checkToken(
          held, lease, held.hold.token(lease.name), held.wish.isExclusive() && held.isValid());
    }
    if (held.isValid() && checkAgainst(held, world.holds.watched().size())) {
      world.totals.count(Seen.EXCUSED_OVERLAP);
    }
  }

  void reserved(Reserved reserved) {
    boolean alone = reserved.call.wish.isExclusive() && reserved.isValid(world.now());
    checkToken(reserved, reserved.lease, reserved.token, alone);
  }

  private void checkToken(Object owner, Lease lease, long token, boolean exclusiveAndValid) {
    long highest = highestToken.getOrDefault(lease.name, 0L);
    // A hold can be overtaken if it reaches its caller too late, or if the store lost its record
    // or the end of it.
    boolean mustRise = exclusiveAndValid && !lease.wasBetrayed() && !lease.broughtBack;
    if (token <= 0 || token >= TOKEN_LIMIT || (mustRise && token <= highest)) {
      world.fail("tokens rise", "{} has token {} after {}", owner, token, highest);
    }
    highestToken.put(lease.name, Math.max(highest, token));
  }

  /** A server has a new holder of the semaphore, after these others. Reservations count too. */
  void admitted(Lease lease, List<Lease> others) {
    if (others.size() >= lease.limit) {
      world.fail("exclusion", "{} is holder {} of {}", lease.id, others.size() + 1, lease.limit);
    } else if (others.stream().anyMatch(other -> other.limit != lease.limit)) {
      world.totals.count(Seen.MIXED_COUNTS);
    }
  }

  /** Compares a valid reservation with the holds, its maker's too, and with the others. */
  void check(Reserved reserved) {
    for (Held held : world.holds.watched()) {
      if (held.isValid()) {
        requireApart(reserved, held, held.wish, held.leaseOf(reserved.lease.name));
      }
    }
    for (Reserved other : world.reservations.all()) {
      if (other != reserved && other.isValid(world.now())) {
        requireApart(reserved, other, other.call.wish, other.lease);
      }
    }
  }

  private void requireApart(Reserved reserved, Object other, Wish wish, Lease lease) {
    boolean meet = lease != null && lease.name.equals(reserved.lease.name);
    boolean rivals = reserved.call.wish.isExclusive() || wish.isExclusive();
    if (meet && rivals && !isTakenAway(lease) && !isTakenAway(reserved.lease)) {
      world.fail("exclusion", "{} is valid beside {}", reserved, other);
    }
  }

  void check() {
    List<Held> holds = world.holds.watched();
    for (int i = 1; i < holds.size(); i++) {
      if (holds.get(i).isValid()) {
        checkAgainst(holds.get(i), i);
      }
    }
  }

  /** Compares a hold with the first so many, and returns whether an overlap had to be excused. */
  private boolean checkAgainst(Held held, int count) {
    boolean excused = false;
    int sharers = 1;
    for (int i = 0; i < count; i++) {
      Held other = world.holds.watched().get(i);
      boolean meet = (other.call.nameBits & held.call.nameBits) != 0;
      if (!meet || other == held || other == held.downgradeOf || !other.isValid()) {
        continue;
      }
      boolean rivals = held.wish.isExclusive() || other.wish.isExclusive();
      if (isExcused(held, other)) {
        excused |= rivals;
      } else if (rivals) {
        world.fail("exclusion", "{} is valid beside {}", held, other);
      } else if (isCounted(held, other) && ++sharers > held.wish.limit()) {
        world.fail("exclusion", "{} is holder {} of {}", held, sharers, held.wish.limit());
      }
    }
    return excused;
  }

  /** With mixed counts, one who came later with a greater count may go beyond this hold's. */
  private boolean isCounted(Held held, Held other) {
    return held.wish.limit() != Request.SHARED
        && (!world.plan.mixedCounts() || cameBefore(other, held));
  }

  private static boolean cameBefore(Held first, Held second) {
    return first.hold.token() < second.hold.token()
        && !first.wasBetrayed()
        && !second.wasBetrayed();
  }

  private boolean isExcused(Held held, Held other) {
    for (Lease mine : held.leases) {
      Lease theirs = other.leaseOf(mine.name);
      if (theirs != null && (theirs == mine || !(isTakenAway(mine) || isTakenAway(theirs)))) {
        return false;
      }
    }
    return true;
  }

  private boolean isTakenAway(Lease lease) {
    return lease.wasBetrayed() && lease.heldUntil() <= world.now();
  }
}
