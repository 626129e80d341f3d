package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.LockBusyException;
import io.holdfast.LockDeadlockException;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** Checks that every call ends in time, fails only for a reason, and is served in its turn. */
final class CallChecks {
  /** For the few threads that a result passes through. */
  private static final long SLACK = MILLI;

  /** By then an undisturbed request has reached the server. */
  private static final long QUEUED_AFTER = 5 * MILLI;

  /** A waiter asks again at least once a second. */
  private static final long LONGEST_IDLE = 1_100 * MILLI;

  private final World world;
  private final List<Call> open = new ArrayList<>();

  CallChecks(World world) {
    this.world = world;
  }

  Call beginAcquire(Node node, String who, String method, Wish wish) {
    world.log(
        who,
        "calls {} for {} {}: limit {}, wait {} ms, fixed {} ms, renewed {} ms, at least {} ms",
        method,
        wish.kind(),
        wish.names(),
        wish.limit(),
        wish.isTimed() ? (Object) (wish.maxWait() / MILLI) : "unlimited",
        wish.fixedLease() / MILLI,
        wish.renewedLease() / MILLI,
        wish.atLeast() / MILLI);
    if (world.plan.isRedlock() && wish.limit() == Request.SHARED) {
      // For Ledger.find. Naming a thread is slow, so it is done only where it is needed.
      Thread.currentThread().setName(who);
    }
    return add(new Call(world, node, who, method, wish, node.config.timeout()));
  }

  /** Begins a call that is no acquisition, and may take so long on its node's clock. */
  Call begin(Node node, String who, String method, long limit) {
    world.log(who, "calls {}", method);
    return add(new Call(world, node, who, method, null, limit));
  }

  private Call add(Call call) {
    open.add(call);
    return call;
  }

  void end(Call call) {
    open.remove(call);
    world.store.ended(call);
  }

  void crashed(Node node) {
    open.removeIf(call -> call.node == node);
  }

  List<Call> open() {
    return open;
  }

  void timePassed() {
    long now = world.now();
    for (int i = 0; i < open.size(); i++) {
      Call call = open.get(i);
      if (now > call.dueAt() + SLACK) {
        world.fail("every call ends", "{} was due at {} ms", call, call.dueAt() / MILLI);
      }
      if (call.wish != null && now - call.start > LONGEST_IDLE) {
        requireObstacle(call);
      }
    }
  }

  private void requireObstacle(Call call) {
    long since = Math.max(call.node.recoveredAt(), call.stalledUntil());
    since = Math.max(since, world.store.lastHeld(call.nameBits));
    if (world.now() - since > LONGEST_IDLE) {
      world.fail(
          "a free lock is granted", "{} waits, though free since {} ms", call, since / MILLI);
    }
  }

  /** An acquisition has ended with a hold that is valid. */
  void granted(Call call) {
    boolean queues = call.wish.kind() != Kind.PLAIN && !call.wish.isMulti();
    for (Call earlier : open) {
      if (queues && isSurelyQueued(earlier, call.start) && earlier.nameBits == call.nameBits) {
        world.fail("fair order", "{} was served before {}", call, earlier);
      }
    }
  }

  /**
   * Whether this is a fair caller or a semaphore's, and has been queued since before the given
   * time.
   */
  private boolean isSurelyQueued(Call call, long time) {
    return call.wish != null
        && (call.wish.kind() == Kind.FAIR || awaitsPermit(call))
        && call.start + QUEUED_AFTER < time
        && call.waitEnd > world.now()
        && !(call.interrupted || call.interruptDue)
        && call.node.isRunning()
        && !world.deadlocks.mayBeRefused(call)
        && !call.wasDisturbed()
        && !world.store.wasForcedSince(call.start);
  }

  /** Several permits can be granted at once, and reach their callers in any order. */
  private boolean awaitsPermit(Call call) {
    return call.wish.kind() == Kind.SEMAPHORE
        && Stream.of(world.ledger.holders(0, Plan.SEMAPHORE))
            .noneMatch(lease -> lease.node == call.node && lease.holder == null);
  }

  /** An acquisition has ended without a hold. A null failure is a {@code try…} method's refusal. */
  void failed(Call call, Throwable failure) {
    end(call);
    if (failure instanceof LockDeadlockException && world.plan.nests()) {
      // DeadlockChecks has seen it.
      world.log(call.who, "{} ends in a deadlock", call.method);
    } else if (failure == null || failure instanceof LockBusyException) {
      note(call, Seen.BUSY);
      if (world.now() < call.waitEnd - 1) {
        world.fail("busy only after the wait", "{} was refused early", call);
      }
    } else if (failure instanceof LockUnavailableException) {
      note(call, Seen.UNAVAILABLE);
      world.reservations.shown(failure.getMessage());
      requireOutage(call, failure);
    } else if (failure instanceof CancellationException && call.cancelled) {
      note(call, Seen.CANCELLATION);
    } else if (failure instanceof InterruptedException && call.interrupted) {
      note(call, Seen.INTERRUPT);
    } else {
      world.fail("no exception escapes", call + " threw " + failure, failure);
    }
  }

  private void note(Call call, Seen outcome) {
    world.log(call.who, "{} ends: {}", call.method, outcome);
    world.totals.count(outcome);
  }

  private void requireOutage(Call call, Throwable failure) {
    Node node = call.node;
    if (!node.isRunning()) {
      return;
    }
    // A multi-lock gives up if it keeps losing members while it gathers the rest.
    boolean losesMembers =
        call.wish.isMulti() && (node.config.hasMaxHold() || world.store.wasForcedSince(call.start));
    if (!losesMembers && (world.plan.faults().isEmpty() || !call.wasDisturbed())) {
      world.fail("unavailable only in an outage", call + " met no fault", failure);
    }
    long ridesUntil =
        call.wish.isTimed() ? call.waitEnd : call.start + node.clock.timeFor(node.config.lease());
    if (!call.wish.isMulti() && world.now() < ridesUntil - 1) {
      world.fail("a wait rides out an outage", call + " gave up early", failure);
    }
  }

  @Override
  public String toString() {
    return open.toString();
  }
}
