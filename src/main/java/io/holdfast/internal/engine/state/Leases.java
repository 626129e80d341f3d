package io.holdfast.internal.engine.state;

import static java.util.Objects.requireNonNull;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A name's leases in this manager: their renewal, their loss and their release. */
final class Leases {
  /** How soon a lease is renewed that came by a message, or has passed to another caller. */
  private static final long SOON = 25 * Timing.MILLI;

  private static final long LONGEST_BACK_OFF = 500 * Timing.MILLI;

  private final Context context;
  private final Releases releases;

  /** Those that are live or lapsing. */
  private final Map<String, Lease> byId = new HashMap<>(2);

  /** The lease that the local queue waits behind, and that may pass from caller to caller. */
  private @Nullable Lease cohort;

  Leases(Context context, Releases releases) {
    this.context = context;
    this.releases = releases;
  }

  void add(Lease lease, boolean byMessage) {
    byId.put(lease.id(), lease);
    Lease earlier = lease.options.isPlain() ? cohortLease() : null;
    if (earlier != null && earlier.firstToken < lease.firstToken) {
      // The store would not have granted the new one otherwise.
      lose(earlier, Reason.REMOVED);
    }
    if (lease.options.isPlain() && cohort == null) {
      cohort = lease;
    } else {
      lease.stopPassing();
    }
    // A lease from a hand-off lasts only a few seconds until it is first renewed.
    planRenewal(lease, byMessage);
  }

  void giveTo(Lease lease, Waiter waiter) {
    long token = lease.giveTo(waiter, context.now());
    if (token == lease.firstToken + 1) {
      // The store still names the first holder's thread. A renewal corrects that.
      planRenewal(lease, true);
    }
    context.effects.granted(waiter, lease, token);
  }

  @Nullable Lease get(String id) {
    return byId.get(id);
  }

  @Nullable Lease cohortLease() {
    return cohort != null && isLive(cohort) ? cohort : null;
  }

  /**
   * Returns the id of the writer's lease, if it still has it. The reader will get a newer token
   * than the rest of that lease's block, so the lease must not be passed on afterwards.
   */
  @Nullable String downgrade(Waiter writer) {
    for (Lease lease : byId.values()) {
      if (writer.equals(lease.holder())) {
        lease.stopPassing();
        return lease.id();
      }
    }
    return null;
  }

  /** Also ends the lease if its deadline has passed. */
  boolean isLive(Lease lease) {
    if (lease.isLive() && context.now() - lease.deadline() >= 0) {
      lose(lease, lease.renewal.isOverdue() ? Reason.UNREACHABLE : Reason.EXPIRED);
    }
    return lease.isLive();
  }

  /** The holder is done. If {@code neverDelivered}, no caller ever had the hold. */
  void letGo(Lease lease, Waiter holder, boolean neverDelivered, boolean wantedLocally) {
    if (isLive(lease) && wantedLocally && lease.windowLeft(context.now()) > 0) {
      lease.offer();
      context.effects.released(holder, null);
    } else if (lease.isLive()
        || (!lease.isReleased() && (neverDelivered || lease.loss() == Reason.SHUTDOWN))) {
      release(lease, neverDelivered, holder);
    } else if (neverDelivered && lease.renewal.term().atLeastMillis() > 0) {
      // The release that followed its loss has left the minimum hold in place.
      releases.start(lease.id(), lease.renewal.term(), true, false, holder, lease);
    } else {
      context.effects.released(holder, lease.loss());
    }
  }

  /** The local queue is empty, so nobody is left to take an offer. */
  void withdrawOffer() {
    Lease lease = cohortLease();
    if (lease != null && lease.isUnclaimed()) {
      release(lease, false, null);
    }
  }

  void lose(Lease lease, Reason reason) {
    if (!lease.isLive()) {
      return;
    }
    Waiter holder = lease.holder();
    lease.setLoss(reason);
    if (holder != null) {
      context.effects.lost(holder, reason);
    }
    if (holder == null || reason == Reason.REMOVED) {
      release(lease, false, null);
    } else if (reason == Reason.SHUTDOWN) {
      end(lease, Lease.State.LOST);
    } else {
      end(lease, Lease.State.LAPSING);
      long margin = Timing.margin(lease.renewal.term().leaseMillis() * Timing.MILLI);
      lease.setTimer(context.after(2 * margin, () -> lapse(lease)));
    }
  }

  /** The lease is over in the store too, unless a request whose answer we missed extended it. */
  private void lapse(Lease lease) {
    if (!lease.options.fixed() || lease.needsTombstone || lease.renewal.hasSentExtension()) {
      release(lease, false, null);
    } else {
      end(lease, Lease.State.LOST);
    }
  }

  void release(Lease lease, boolean neverDelivered, @Nullable Waiter caller) {
    end(lease, Lease.State.RELEASED);
    releases.start(
        lease.id(),
        lease.renewal.longestTerm(),
        neverDelivered,
        lease.needsTombstone,
        caller,
        lease);
  }

  private void end(Lease lease, Lease.State next) {
    lease.become(next);
    lease.setTimer(Timer.NONE);
    context.effects.closeId(lease.id());
    if (next != Lease.State.LAPSING) {
      byId.remove(lease.id());
    }
    if (lease.equals(cohort)) {
      cohort = null;
    }
  }

  /**
   * Replaces the renewed term of a multi-lock's member with its own. That may shorten the lease in
   * the store before it does here, so no caller may have the hold until the store has confirmed it.
   */
  void startTerm(Lease lease, Waiter holder, LockOptions options) {
    if (isLive(lease)) {
      lease.stopPassing();
      lease.renewal.startTerm(context.timing.term(options));
      readyToRenew(lease, holder);
      wakeIn(lease, 0);
    }
  }

  private void readyToRenew(Lease lease, Waiter holder) {
    Traffic traffic = lease.renewal.term().fixed() ? Traffic.EXTENSION : Traffic.RENEWAL;
    context.effects.readyToRenew(lease.id(), traffic, holder);
  }

  /** Returns what to send, or null if the lease is not to be renewed after all. */
  Renewal.@Nullable Sent nextRenewal(Lease lease, Waiter holder, boolean threadEnded) {
    if (!isLive(lease) || !lease.renewal.is(Renewal.State.READY)) {
      return null;
    }
    boolean tooLong =
        !lease.options.isLeadership()
            && context.now() - lease.heldSince() >= context.timing.maxHold();
    if (holder.equals(lease.holder()) && (threadEnded || tooLong) && !lease.renewal.startsTerm()) {
      lease.renewal.stop();
      lease.stopPassing();
      context.effects.renewalStopped(holder, threadEnded);
      return null;
    }
    Owner owner = context.owner(Objects.requireNonNullElse(lease.holder(), holder));
    return lease.renewal.send(lease.id(), lease.firstToken, owner, context.now());
  }

  void renewalAnswered(
      Lease lease, Renewal.Sent sent, boolean held, @Nullable StoreException failure) {
    if (!isLive(lease) || !lease.renewal.awaits(sent)) {
      return;
    }
    Waiter holder = lease.holder();
    if (failure != null) {
      long longest = Math.min(LONGEST_BACK_OFF, renewedLease(lease) / 20);
      int failures = lease.renewal.failed();
      wakeIn(lease, context.backOff(failures, longest));
      if (holder != null) {
        context.effects.renewalFailed(holder, sent.time(), failures, failure);
      }
    } else if (held) {
      boolean startedTerm = lease.renewal.startsTerm();
      lease.renewal.confirmed();
      lease.confirm(sent.time(), sent.term());
      planRenewal(lease, false);
      if (startedTerm && holder != null) {
        context.effects.termStarted(holder);
      }
    } else {
      lose(lease, Reason.REMOVED);
    }
  }

  private long renewedLease(Lease lease) {
    Term term = lease.renewal.term();
    return term.fixed() ? context.timing.lease() : term.leaseMillis() * Timing.MILLI;
  }

  /** The store has confirmed an extension of a live lease. */
  void extendTo(Lease lease, long deadline, Term term) {
    lease.extendTo(deadline, term);
    wakeIn(lease, 0);
  }

  private void planRenewal(Lease lease, boolean soon) {
    long third = (lease.deadline() - context.now()) / 3;
    wakeIn(lease, soon ? Math.min(third, SOON) : third);
  }

  /** Sets the lease's one timer: for the next renewal if one is scheduled, or for the deadline. */
  private void wakeIn(Lease lease, long nanos) {
    long left = lease.deadline() - context.now();
    boolean renews = lease.renewal.is(Renewal.State.SCHEDULED);
    long time = context.now() + (renews ? Math.min(nanos, left) : left);
    lease.setTimer(context.effects.setLeaseTimer(time, () -> wake(lease)));
  }

  private void wake(Lease lease) {
    if (!isLive(lease)) {
      return;
    }
    Waiter holder = lease.holder();
    if (holder == null) {
      // The offer was not taken in time. Whoever took it now would get a lease that is running out.
      release(lease, false, null);
      return;
    }
    if (lease.renewal.is(Renewal.State.SCHEDULED)) {
      lease.renewal.due();
      readyToRenew(lease, holder);
    }
    wakeIn(lease, SOON);
  }

  List<Waiter> holders() {
    return byId.values().stream()
        .filter(lease -> lease.isLive() && !lease.isUnclaimed())
        .map(lease -> requireNonNull(lease.holder()))
        .toList();
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }
}
