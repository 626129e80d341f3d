package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.Hold;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.internal.store.Store;
import java.util.ArrayList;
import java.util.List;

/** Follows each hold from its grant to its end: its deadline, its loss and its callbacks. */
final class HoldChecks {
  /** For a few exchanges with a server and the threads between them. */
  private static final long SLACK = 20 * MILLI;

  private final World world;
  private final List<Held> all = new ArrayList<>();

  /** Those about which something can still go wrong. */
  private final List<Held> watched = new ArrayList<>();

  HoldChecks(World world) {
    this.world = world;
  }

  List<Held> watched() {
    return watched;
  }

  /** An acquisition has ended with a hold, which may be lost already. */
  Held received(Call call, Hold hold, boolean ownedByCloser, Held downgradeOf) {
    Held held = new Held(call, hold, ownedByCloser, world.now());
    held.downgradeOf = downgradeOf;
    return watch(held);
  }

  /** A leader's task has started. */
  Held elected(Candidacy candidacy, Hold hold) {
    Held held = new Held(candidacy.waiting, hold, false, world.now());
    held.candidacy = candidacy;
    return watch(held);
  }

  private Held watch(Held held) {
    Call call = held.call;
    Hold hold = held.hold;
    world.calls.end(call);
    held.leftToTimer = world.dice.oneIn(2);
    Wish wish = call.wish;
    for (int i = 0; i < held.leases.length; i++) {
      String name = wish.names().get(i);
      long token = hold.token(name);
      held.leases[i] = world.ledger.find(call, name, token);
      if (held.leases[i] == null) {
        world.fail("tokens come from the store", "{} has token {}", held, token);
        throw new Events.Abandoned();
      }
      world.log(call.who, "holds {} as {} with token {}", name, held.leases[i].id, token);
    }
    count(held);
    // The event that granted this hold may also have ended another one of the same manager.
    for (Held other : watched) {
      if (other.node == held.node
          && other.isValid()
          && (other.call.nameBits & call.nameBits) != 0) {
        observe(other);
      }
    }
    all.add(held);
    watched.add(held);
    hold.onLost(() -> calledBack(held));
    held.validUntil = Time.NEVER;
    observe(held);
    checkTerm(held);
    world.store.received(held);
    world.exclusion.received(held);
    if (held.isValid() && held.downgradeOf == null) {
      world.calls.granted(call);
    }
    return held;
  }

  private void count(Held held) {
    world.totals.count(held.wish.kind());
    world.totals.add(Seen.REDLOCK_GRANT, world.plan.isRedlock() ? 1 : 0);
    world.totals.add(Seen.FIXED_LEASE, held.wish.isRenewed() ? 0 : 1);
    world.totals.add(Seen.HOLD_AT_LEAST, held.wish.atLeast() > 0 ? 1 : 0);
    boolean inCode = !held.call.method.startsWith("enter");
    world.totals.add(Seen.HOLD_AT_LEAST_IN_CODE, inCode && held.wish.atLeast() > 0 ? 1 : 0);
    boolean ownLease = held.wish.renewedLease() > 0;
    world.totals.add(Seen.MULTI_LOCK_WITH_OWN_LEASE, ownLease && held.wish.isMulti() ? 1 : 0);
  }

  /** A fixed lease and {@code holdAtLeast} count from the grant, and not from the call. */
  private void checkTerm(Held held) {
    Wish wish = held.wish;
    long grantedAfter = held.call.wasDisturbed() ? held.call.start : world.now() - SLACK;
    if (wish.atLeast() > 0) {
      // A server counts in whole milliseconds.
      held.takenUntil = grantedAfter + wish.atLeast() - MILLI;
    }
    long least = grantedAfter + wish.fixedLease() * 97 / 100 - SLACK;
    long most = world.now() + held.node.clock.timeFor(wish.fixedLease());
    if (!wish.isRenewed()
        && held.isValid()
        && (held.validUntil < least || held.validUntil > most)) {
      world.fail(
          "a fixed lease counts from the grant", "{} ends at {} ms", held, held.validUntil / MILLI);
    }
  }

  /** Asks the engine how long a hold that was valid lasts now. */
  private void observe(Held held) {
    long remaining = held.hold.remaining().toNanos();
    if (remaining == 0) {
      lost(held, world.now(), reasonOf(held));
      return;
    }
    long deadline = held.node.nanoTime() + remaining;
    if (held.validUntil != Time.NEVER) {
      if (deadline == held.deadline) {
        return;
      } else if (!held.wish.isRenewed()) {
        requireExtension(held, deadline, remaining);
      } else {
        renewed(held, remaining);
      }
    }
    held.deadline = deadline;
    held.validUntil = world.now() + held.node.clock.timeFor(remaining);
    long longest = held.node.clock.timeFor(held.maxHold() + held.renewedLease());
    if (held.wish.isRenewed() && held.validUntil > held.receivedAt + longest) {
      world.fail("renewal stops at max-hold", "{} is still renewed", held);
    } else if (held.wish.isRenewed() && remaining > held.renewedLease()) {
      world.fail("a renewed lease has its own length", "{} has {} ms", held, remaining / MILLI);
    }
  }

  private void requireExtension(Held held, long deadline, long remaining) {
    if (deadline - held.deadline < 0) {
      world.fail("a fixed lease is never shortened", "{} has an earlier deadline", held);
    } else if (held.extensions.stream().noneMatch(length -> length >= remaining)) {
      world.fail("only extend() lengthens a fixed lease", "{} has a later deadline", held);
    }
  }

  private void renewed(Held held, long remaining) {
    long lease = held.renewedLease();
    long usual = held.node.config.lease();
    world.totals.add(Seen.SHORTER_LEASE_RENEWED, lease < usual ? 1 : 0);
    world.totals.add(Seen.LONGER_LEASE_RENEWED, lease > usual ? 1 : 0);
    // The members of a multi-lock are renewed at different times.
    boolean prompt = !held.wish.isMulti() && !held.node.wasDisturbedSince(world.now() - SLACK);
    if (prompt && remaining < lease * 97 / 100 - SLACK) {
      world.fail("a renewed lease has its own length", "{} has {} ms", held, remaining / MILLI);
    }
  }

  private Reason reasonOf(Held held) {
    try {
      held.hold.ensureValid();
    } catch (LockLostException lost) {
      return lost.reason();
    }
    world.fail("a lost hold never comes back", "{} has no time left, but is valid", held);
    return Reason.EXPIRED;
  }

  private void lost(Held held, long time, Reason reason) {
    held.lostAt = time;
    held.lostToShutdown = reason == Reason.SHUTDOWN;
    world.log(held.call.who, "has lost {}: {}", held.wish.names(), reason);
    world.store.lost(held);
    Node node = held.node;
    boolean explained;
    if (reason == Reason.SHUTDOWN && held.candidacy != null) {
      explained = !held.candidacy.isOpen();
    } else if (reason == Reason.SHUTDOWN) {
      world.totals.count(Seen.LOSS_BY_SHUTDOWN);
      // The holds of the thread that is closing get no grace.
      long grace = held.ownedByCloser ? 0 : node.clock.timeFor(node.config.grace());
      explained = node.closingSince <= time && time >= node.stoppingSince + grace - 1;
    } else if (reason == Reason.REMOVED) {
      world.totals.count(Seen.LOSS_BY_REMOVAL);
      explained = held.mayBeRemoved();
    } else {
      world.totals.count(Seen.LOSS_BY_EXPIRY);
      explained = mayExpire(held, time);
    }
    if (!explained) {
      world.fail("no loss without a cause", "{} was lost: {}", held, reason);
    }
  }

  private boolean mayExpire(Held held, long time) {
    if (time - held.call.start > held.maxHold()) {
      world.totals.count(Fault.MAX_HOLD);
      return true;
    }
    // A renewal is overdue by then, and would have been tried several times.
    long lastChance = time - Math.min(held.renewedLease(), Store.SESSION_MILLIS * MILLI) / 4;
    return !held.wish.isRenewed()
        || held.wasBetrayed()
        || held.node.wasDisturbedSince(lastChance)
        || (time == held.receivedAt && held.call.wasDisturbed());
  }

  private void calledBack(Held held) {
    world.log(held.call.who, "is told of the loss of {}", held.wish.names());
    // The engine releases a leader's hold, so only this tells of a loss that the release found.
    held.lossThrown |= held.candidacy != null && held.isReleased() && held.wasBetrayed();
    if (++held.lossCallbacks > 1) {
      world.fail("loss callbacks run once", "those of {} ran again", held);
    } else if (held.hold.isValid()) {
      world.fail("a lost hold never comes back", "{} is valid in its loss callback", held);
    }
  }

  /** The owner is about to give up its last entry. */
  void releasing(Held held) {
    if (held.isValid()) {
      observe(held);
    }
    held.releasedAt = world.now();
    world.store.releasing(held);
  }

  /** The release has ended, with a null failure if it went well. */
  void released(Held held, Call call, Throwable failure) {
    world.calls.end(call);
    held.lossThrown = failure instanceof LockLostException;
    world.log(call.who, held.lossThrown ? "{} reports the loss" : "{} returns", call.method);
    if (failure != null && !held.lossThrown) {
      world.fail("no exception escapes", call + " threw " + failure, failure);
    } else if (held.isLost() && !held.lossThrown) {
      world.fail("a release reports a loss", "{} was lost, but {} did not throw", held, call);
    } else if (!held.isLost() && held.lossThrown && !held.wasBetrayed() && !call.wasDisturbed()) {
      world.fail("no loss without a cause", call + " threw for " + held, failure);
    } else if (held.hold.isValid()) {
      world.fail("a released hold is not valid", "{} is", held);
    }
    world.store.released(held, call);
  }

  void timePassed() {
    long now = world.now();
    for (int i = watched.size() - 1; i >= 0; i--) {
      Held held = watched.get(i);
      Node node = held.node;
      if (node.hasCrashed()) {
        held.releasedAt = Math.min(held.releasedAt, now);
      } else if (held.isValid()) {
        requireLossNoticed(held, Math.min(now, held.validUntil));
        if (node.nanoTime() - held.deadline >= 0) {
          lost(held, Math.min(now, held.validUntil), Reason.EXPIRED);
        }
      }
      boolean owesCallback = held.isLost() && held.lossCallbacks == 0 && !node.hasCrashed();
      if (owesCallback && now > Math.max(held.lostAt, node.stalledUntil()) + SLACK) {
        world.fail("loss callbacks run once", "those of {} have not run", held);
      }
      if (held.isReleased() && !owesCallback && now > held.takenUntil) {
        watched.remove(i);
      }
    }
  }

  private void requireLossNoticed(Held held, long validAt) {
    long since = Math.max(held.heldUntil(), held.node.disturbedUntil());
    long nextRenewal = since + held.node.clock.timeFor(held.renewedLease() / 3) + SLACK;
    // A lease that passes to another caller is renewed shortly afterwards instead.
    nextRenewal = Math.max(nextRenewal, held.receivedAt + 3 * SLACK);
    if (validAt > nextRenewal && held.wish.isRenewed() && held.maxHold() == Time.NEVER) {
      world.fail(
          "a removal is noticed by the next renewal",
          "{} is gone since {} ms",
          held,
          held.heldUntil() / MILLI);
    }
  }

  /** Only the node that has run is asked, since nothing can have changed on the others. */
  void check(Node stepped) {
    for (int i = 0; i < watched.size(); i++) {
      Held held = watched.get(i);
      if (held.node == stepped && !stepped.hasCrashed()) {
        checkOnNode(held);
      }
      long promised = held.promisedUntil();
      if (held.isValid() && held.validUntil > promised) {
        world.fail(
            "a hold never outlasts its record",
            "{} is valid until {} us, but stored until {} us",
            held,
            held.validUntil / Time.MICRO,
            promised / Time.MICRO);
      } else if (held.takenUntil > promised) {
        world.fail("holdAtLeast is kept", "{} is free from {} ms", held, promised / MILLI);
      } else if (isLeftToExpire(held) && held.validUntil > promised) {
        world.fail("shutdown frees nothing under running code", "{} was released", held);
      }
    }
  }

  private void checkOnNode(Held held) {
    if (held.isValid()) {
      observe(held);
      if (held.isValid() && held.node.closed) {
        world.fail("no hold outlives its manager", "{} is still valid", held);
      }
    } else if (held.isLost()
        && (held.lossCallbacks > 0 || !held.leftToTimer)
        && held.hold.isValid()) {
      world.fail("a lost hold never comes back", "{} is valid again", held);
    }
  }

  private static boolean isLeftToExpire(Held held) {
    return held.lostToShutdown
        && held.validUntil != Time.NEVER
        && !held.isReleased()
        && !held.ownedByCloser
        && (held.candidacy != null ? !held.mayBeRemoved() : !held.node.config.releaseAll());
  }

  /** Every callback has had time to run. */
  void checkAtEnd() {
    for (Held held : all) {
      int expected = held.isLost() || held.lossThrown ? 1 : 0;
      if (held.lossCallbacks != expected && !held.node.hasCrashed()) {
        world.fail("loss callbacks run once", "those of {} ran {} times", held, held.lossCallbacks);
      }
    }
  }
}
