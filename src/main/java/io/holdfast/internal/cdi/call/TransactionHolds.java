package io.holdfast.internal.cdi.call;

import io.holdfast.LockLostException;
import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.HashMap;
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
  private record Kept(Guard guard, int limit) {
    boolean covers(int wanted) {
      return limit == wanted || (limit == Request.EXCLUSIVE && wanted == Request.SHARED);
    }
  }

  private final List<Guard> guards = new ArrayList<>();
  private final Map<String, Kept> byName = new HashMap<>();
  private final List<Call> running = new ArrayList<>();
  private boolean ended;
  private boolean passed;
  private @Nullable LockLostException veto;

  /**
   * Keeps the call's hold, and tells whether the check at commit is still to come.
   *
   * @param servesTransaction whether the thread that asks still works for this transaction
   */
  synchronized boolean add(Call call, BooleanSupplier servesTransaction) {
    if (ended) {
      return false;
    }
    int limit = call.plan.options().limit();
    for (Guard guard : call.guards) {
      if (guard.names().stream().anyMatch(name -> !keeps(name, limit))) {
        Kept kept = new Kept(guard.share(servesTransaction), limit);
        guards.add(kept.guard());
        guard.names().stream().filter(n -> !keeps(n, limit)).forEach(n -> byName.put(n, kept));
      }
    }
    return !passed && running.add(call);
  }

  synchronized void leave(Call call) {
    running.remove(call);
  }

  /**
   * New entries into the holds that cover any of the names; the other names go to {@code missing}.
   * An asynchronous method may follow an earlier call, but never joins one that is still running.
   *
   * @throws LockLostException if one of those holds is lost, as the transaction then cannot commit
   */
  synchronized List<Guard> reenter(Plan plan, List<String> names, List<String> missing) {
    Set<Guard> covering = new LinkedHashSet<>();
    for (String name : names) {
      Kept kept = byName.get(name);
      if (kept == null
          || !kept.covers(plan.options().limit())
          || (plan.returns().asynchronous() && inUse(name))) {
        missing.add(name);
      } else {
        covering.add(kept.guard());
      }
    }
    covering.forEach(Guard::ensureValid);
    List<Guard> entries = new ArrayList<>();
    Thread caller = plan.returns().asynchronous() ? null : Thread.currentThread();
    covering.forEach(
        guard -> entries.add(guard.share(() -> Thread.currentThread().equals(caller))));
    return entries;
  }

  /** The last step before the commit, which throwing turns into a rollback. */
  synchronized void check() {
    try {
      guards.forEach(Guard::ensureValid);
      passed = !ended;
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
      byName.clear();
    }
    if (Vertx.onEventLoop()) {
      Futures.forget(JoinedHold.closeAllAsync(kept));
    } else if (kept.size() > 1) {
      // Side by side, so that an outage costs one timeout and not one each.
      Futures.await(JoinedHold.closeAllAsync(kept).exceptionally(lost -> null));
    } else {
      JoinedHold.closeAll(kept);
    }
  }

  private boolean keeps(String name, int limit) {
    Kept kept = byName.get(name);
    return kept != null && kept.covers(limit) && kept.guard().isValid();
  }

  private boolean inUse(String name) {
    return running.stream().anyMatch(call -> call.names.contains(name));
  }
}
