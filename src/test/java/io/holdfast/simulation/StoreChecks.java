package io.holdfast.simulation;

import static io.holdfast.simulation.Time.LONG_AGO;
import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.NEVER;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Store;
import java.util.Arrays;

/** Checks that the servers keep no holder that nobody has or wants. */
final class StoreChecks {
  /** How long an undisturbed manager may take to pass a grant to its caller, or to give it back. */
  private static final long PROMPTLY = 100 * MILLI;

  /** The longest pause between the requests of a manager that gets no messages. */
  private static final long POLL = 125 * MILLI;

  /** A manager passes a lock among its own callers for only a few milliseconds. */
  private static final long LONGEST_COHORT = 10 * MILLI;

  private final World world;

  /** For each name, until when any server has had a holder. */
  private final long[] lastHeld;

  private long forcedAt = LONG_AGO;

  StoreChecks(World world) {
    this.world = world;
    lastHeld = new long[world.plan.names().size()];
    Arrays.fill(lastHeld, LONG_AGO);
  }

  /** Until when any of these names has had a holder. */
  long lastHeld(int nameBits) {
    long latest = LONG_AGO;
    for (int name = 0; name < lastHeld.length; name++) {
      latest = (nameBits & 1 << name) == 0 ? latest : Math.max(latest, lastHeld[name]);
    }
    return latest;
  }

  boolean wasForcedSince(long time) {
    return forcedAt >= time;
  }

  /** A server has run a write. {@code heldUntil} is until when it kept the id before that. */
  void ran(Redis server, Operation<?> operation, Object answer, long heldUntil, boolean copy) {
    Lease lease = operation.lease();
    boolean heldBefore = heldUntil > world.now();
    if (operation.term() != null && heldBefore) {
      countShorterTerm(operation, heldUntil);
    }
    switch (operation.type()) {
      case ACQUIRE -> {
        lease.grantedAgain |= copy && !heldBefore && answer instanceof Answer.Granted;
        if (lease.reserved && !copy) {
          world.fail(
              "no key for an unanswered acquire", "one for {} was still on its way", lease.id);
        }
        acquired(lease, answer, copy);
      }
      case RELEASE -> lease.releasedAt = Math.min(lease.releasedAt, world.now());
      case EVICT -> forcedAt = world.now();
      case RENEW -> {
        world.totals.count(Seen.RENEWAL);
        lease.mayLinger |= copy;
        if (!heldBefore && lease.expiryOn(server.index) > world.now()) {
          world.fail("renewal never creates a hold", "it did for {}", lease.id);
        }
      }
      default -> {}
    }
  }

  private void countShorterTerm(Operation<?> operation, long heldUntil) {
    Held held = operation.lease().holder;
    boolean shorter = world.now() + (operation.term().leaseMillis() + 1) * MILLI < heldUntil;
    if (shorter
        && operation.term().fixed()
        && held != null
        && held.isValid()
        && held.extensionsBegun > 0) {
      boolean acquire = operation.type() == Operation.Type.ACQUIRE;
      world.totals.count(acquire ? Seen.ACQUIRE_AFTER_EXTENSION : Seen.SHORTER_EXTENSION);
    }
  }

  private void acquired(Lease lease, Object answer, boolean copy) {
    if (answer instanceof Answer.Queued place && world.plan.reservations()) {
      for (String id : place.holders()) {
        Lease holder = world.ledger.lease(id);
        boolean own = holder.reserved && holder.node == lease.node;
        world.totals.add(Seen.MAKER_QUEUED_BEHIND_RESERVATION, own ? 1 : 0);
      }
    }
    NodeConfig config = lease.node.config;
    long tombstone = Math.max(config.lease(), 2 * config.timeout());
    if (world.plan.isRedlock()) {
      // A majority store does not know holdfast.lease, only the lease of a request that is renewed.
      long known = lease.term.fixed() ? 0 : lease.term.leaseMillis() * MILLI;
      tombstone =
          Math.min(tombstone, Math.max(known, config.timeout() + Store.SESSION_MILLIS * MILLI));
    }
    // A manager cannot know of a copy, and a tombstone lasts only so long.
    lease.mayLinger |= copy || world.now() > lease.releasedAt + tombstone;
    if (lease.releasedAt == NEVER || lease.mayLinger) {
      return;
    }
    if (answer instanceof Answer.Busy) {
      world.totals.count(Seen.TOMBSTONE_HIT);
    } else if (!world.plan.isRedlock()) {
      // A majority store may instead release again when the answer comes.
      world.fail("a released id stays released", "a late acquire brought {} back", lease.id);
    }
  }

  /** A client has given up on a request. A release is retried only until the lease ends. */
  void failed(Operation<?> operation) {
    Lease lease = operation.lease();
    if (operation.type() == Operation.Type.RELEASE) {
      long retried = world.now() - lease.releaseFirstSent;
      lease.mayLinger |= retried >= lease.node.clock.timeFor(lease.term.leaseMillis() * MILLI);
    }
  }

  void received(Held held) {
    world.totals.add(Seen.LARGE_MULTI_LOCK, held.leases.length > Plan.FILLERS.size() ? 1 : 0);
    for (Lease lease : held.leases) {
      Held before = lease.holder;
      lease.holder = held;
      if (before == null) {
        lease.firstReceivedAt = world.now();
        world.totals.add(Seen.HAND_OFF, lease.handed ? 1 : 0);
        continue;
      }
      world.totals.count(Seen.LOCAL_PASS);
      if (Math.min(before.releasedAt, before.lostAt) - lease.firstReceivedAt > LONGEST_COHORT) {
        world.fail("no waiter starves", "{} was passed on locally after a long hold", lease.id);
      }
    }
  }

  /** The store's deadline is later than the holder's, by the margin and the request's way. */
  void lost(Held held) {
    for (Lease lease : held.leases) {
      long margin = lease.term.leaseMillis() * MILLI / 30 + 30 * MILLI;
      long way = lease.term.fixed() ? held.node.config.timeout() : 0;
      want(lease, world.now() + margin + way);
    }
  }

  void releasing(Held held) {
    for (Lease lease : held.leases) {
      want(lease, world.now());
    }
  }

  private static void want(Lease lease, long until) {
    lease.wantedUntil = Math.max(lease.wantedUntil, until);
  }

  /** When an undisturbed release returns, the lock is free or passed on to a local caller. */
  void released(Held held, Call call) {
    if (held.isLost() || held.wish.atLeast() > 0 || call.wasDisturbed()) {
      return;
    }
    for (Lease lease : held.leases) {
      boolean passed =
          held.wish.isExclusive() && call.start - lease.firstReceivedAt <= LONGEST_COHORT;
      if (lease.heldUntil() > world.now() && !passed && !lease.mayLinger) {
        world.fail("a release frees the lock", "{} returned, and {} still holds", call, lease.id);
      }
    }
  }

  /** A call that was taking members, or whose thread could not run, had reason to keep them. */
  void ended(Call call) {
    if (mayKeepGrants(call)) {
      wantAll(call);
    }
  }

  private boolean mayKeepGrants(Call call) {
    return call.wish != null
        && (call.wish.isMulti() || call.stalledUntil() + PROMPTLY >= world.now());
  }

  private void wantAll(Call call) {
    for (int server = 0; server < world.plan.servers(); server++) {
      for (String name : call.wish.names()) {
        for (Lease lease : world.ledger.holders(server, name)) {
          if (lease.node == call.node) {
            want(lease, world.now());
          }
        }
      }
    }
  }

  void timePassed() {
    long now = world.now();
    for (int server = 0; server < world.plan.servers(); server++) {
      for (int name = 0; name < lastHeld.length; name++) {
        for (Lease lease : world.ledger.holders(server, name)) {
          long heldAt = Math.min(now, lease.expiryOn(server));
          lastHeld[name] = Math.max(lastHeld[name], heldAt);
          if (heldAt - lease.storedSince(server) > PROMPTLY) {
            requireWanted(lease, name, heldAt);
          }
        }
      }
    }
  }

  private void requireWanted(Lease lease, int name, long heldAt) {
    Held held = lease.holder;
    boolean inUse = held != null && (held.isValid() || (held.lostToShutdown && !held.isReleased()));
    // A fixed lease that runs out is not released. A Redlock server that had only queued it, and
    // hands the lock to it later, keeps it for a waiter's session.
    boolean lateHandOff =
        world.plan.isRedlock()
            && held != null
            && held.isLost()
            && lease.term.fixed()
            && lease.heldUntil() < heldAt;
    if (inUse || lease.reserved || lease.mayLinger || lateHandOff) {
      return;
    }
    Node node = lease.node;
    long due = Math.max(lease.wantedUntil + PROMPTLY, node.recoveredAt());
    if (held != null && held.wish.atLeast() > 0) {
      due =
          Math.max(
              due, Math.max(held.receivedAt, node.disturbedUntil()) + held.wish.atLeast() + MILLI);
    }
    // A minimum hold lasts through a shutdown, also one that comes before the caller has the hold.
    if (held == null && lease.releasedAt != NEVER && lease.releaseFirstSent >= node.closingSince) {
      due = Math.max(due, lease.releasedAt + (lease.term.atLeastMillis() + 1) * MILLI);
    }
    for (int server = 0; server < world.plan.servers(); server++) {
      due = Math.max(due, lease.storedSince(server) + PROMPTLY + (node.config.polls() ? POLL : 0));
    }
    // A manager that closes gives up on the releases that it has been retrying.
    if (heldAt <= due || node.recoveredAt() >= node.closingSince) {
      return;
    }
    for (Call call : world.calls.open()) {
      if (call.node == node && (call.nameBits & 1 << name) != 0 && mayKeepGrants(call)) {
        return;
      }
    }
    world.fail("nothing is left held", "{} holds {}, and no caller has it", lease.id, lease.name);
  }
}
