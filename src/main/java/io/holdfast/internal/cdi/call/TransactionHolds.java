package io.holdfast.internal.cdi.call;

import io.holdfast.LockLostException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.HeldLock;
import io.holdfast.internal.engine.hold.LockId;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.SingleLock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The holds that one transaction keeps until it ends.
 *
 * <p>It has entries of its own into them, apart from those of the calls, because either may end
 * first: a timeout ends the transaction on another thread while its method still runs. The monitor
 * guards every field, and is never held while waiting for Redis.
 */
final class TransactionHolds {
  private record Kept(Guard guard, HeldLock lock) {}

  private final List<Guard> guards = new ArrayList<>();
  private final Map<LockId, Kept> byLock = new HashMap<>();
  private final List<Call> running = new ArrayList<>();
  private final List<Runnable> atEnd = new ArrayList<>(0);
  private boolean ended;
  private boolean passed;
  private @Nullable LockLostException veto;

  /**
   * Keeps the holds behind these entries, and tells whether the check at commit is still to come.
   *
   * @param servesTransaction whether the thread that asks still works for this transaction
   */
  synchronized boolean keep(List<Guard> entries, BooleanSupplier servesTransaction) {
    if (ended) {
      return false;
    }
    // Asked once for each guard, since a multi-lock's asks all its members.
    Map<Guard, Boolean> valid = new HashMap<>();
    for (Guard entry : entries) {
      List<HeldLock> added = entry.locks().stream().filter(lock -> !keeps(lock, valid)).toList();
      if (!added.isEmpty()) {
        Guard own = entry.share(servesTransaction);
        guards.add(own);
        added.forEach(lock -> byLock.put(lock.id(), new Kept(own, lock)));
      }
    }
    return !passed;
  }

  /** As {@link #keep}, for a call that runs until it {@linkplain #leave leaves}. */
  synchronized boolean add(Call call, BooleanSupplier servesTransaction) {
    return keep(call.guards, servesTransaction) && running.add(call);
  }

  /** Has a quick action run when the transaction ends, before its locks are released. */
  synchronized void onEnd(Runnable action) {
    if (ended) {
      action.run();
    } else {
      atEnd.add(action);
    }
  }

  /** Its entries, which are closed once it has ended. */
  synchronized List<Guard> guards() {
    return List.copyOf(guards);
  }

  /** The calls that have not left, outermost first. */
  synchronized List<Call> running() {
    return List.copyOf(running);
  }

  synchronized void leave(Call call) {
    running.remove(call);
  }

  /**
   * New entries into the holds that cover any member of the lock; the others go to {@code missing}.
   * An asynchronous method may follow an earlier call, but never joins one that is still running.
   *
   * @throws LockLostException if one of those holds is lost, as the transaction then cannot commit
   */
  synchronized List<Guard> reenter(Lockable lock, boolean asynchronous, List<SingleLock> missing) {
    Set<Guard> covering = new LinkedHashSet<>();
    Set<LockId> inUse = asynchronous ? inUse() : Set.of();
    for (SingleLock member : lock.members()) {
      Kept kept = byLock.get(member.id());
      if (kept == null
          || !kept.lock().covers(member.options().limit())
          || inUse.contains(member.id())) {
        missing.add(member);
      } else {
        covering.add(kept.guard());
      }
    }
    covering.forEach(Guard::ensureValid);
    List<Guard> entries = new ArrayList<>();
    Thread caller = asynchronous ? null : Thread.currentThread();
    covering.forEach(
        guard -> entries.add(guard.share(() -> Thread.currentThread().equals(caller))));
    return entries;
  }

  /** The last step before the commit, which throwing turns into a rollback. */
  synchronized void check() {
    try {
      guards.forEach(Guard::ensureValid);
      if (ended) {
        throw new IllegalStateException(
            "This transaction cannot commit: its locks were released when it was not resumed");
      }
      passed = true;
    } catch (LockLostException lost) {
      veto = lost;
      throw lost;
    }
  }

  /** Whether every hold was valid at the commit. */
  synchronized boolean passed() {
    return passed;
  }

  /** The loss that stopped the commit, if one did. */
  synchronized @Nullable LockLostException veto() {
    return veto;
  }

  /** Lets go of everything. A loss is not thrown here, where it could change nothing. */
  void release() {
    List<Guard> kept;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      kept = List.copyOf(guards); // They stay listed, so that any later commit fails its check.
      byLock.clear();
      atEnd.forEach(Runnable::run);
    }
    if (Vertx.onEventLoop()) {
      Futures.forget(Guards.closeAllAsync(kept));
    } else if (kept.size() > 1) {
      // Side by side, so that an outage costs one timeout and not one each.
      Futures.await(Guards.closeAllAsync(kept).exceptionally(lost -> null));
    } else {
      Guards.closeAll(kept);
    }
  }

  private boolean keeps(HeldLock lock, Map<Guard, Boolean> valid) {
    Kept kept = byLock.get(lock.id());
    return kept != null
        && kept.lock().covers(lock.limit())
        && valid.computeIfAbsent(kept.guard(), Guard::isValid);
  }

  private Set<LockId> inUse() {
    Set<LockId> ids = new HashSet<>();
    running.forEach(call -> call.lock.members().forEach(member -> ids.add(member.id())));
    return ids;
  }
}
