package io.holdfast.internal.cdi.call;

import io.holdfast.internal.cdi.plan.Plan;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls in progress for one {@code Uni}. Each subscription is a call with a hold of its own,
 * but all share one invocation and its context data, and a read lock or a semaphore admits several.
 */
final class Subscriptions {
  final Plan plan;

  /** Guarded by the monitor. */
  private final Set<Call> open = new LinkedHashSet<>();

  Subscriptions(Plan plan) {
    this.plan = plan;
  }

  synchronized void add(Call call) {
    open.add(call);
  }

  synchronized void remove(Call call) {
    open.remove(call);
  }

  /** The call whose interceptors this thread is inside, if any. */
  synchronized @Nullable Call onThisThread() {
    return open.stream().filter(Call::isOnItsThread).findFirst().orElse(null);
  }

  /**
   * A call for an attempt to run under, or null if all have ended. An attempt that has changed
   * threads no longer shows which call it came from. They all hold the same lock, so they take
   * attempts in rotation, idle calls first.
   */
  synchronized @Nullable Call choose() {
    Call call =
        open.stream()
            .filter(each -> each.turns.isIdle())
            .findFirst()
            .or(() -> open.stream().findFirst())
            .orElse(null);
    if (call != null) {
      open.remove(call);
      open.add(call);
    }
    return call;
  }
}
