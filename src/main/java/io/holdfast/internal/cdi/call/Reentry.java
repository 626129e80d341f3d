package io.holdfast.internal.cdi.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.LockBusyException;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a thread or a transaction from entering its own hold again while a body runs under that
 * hold on another thread. The lock itself would let it in, since it is the owner.
 */
final class Reentry {
  /** What a call may go ahead with: the rest of its wait, and the calls whose turn it has. */
  record Admission(Duration waitTime, List<Call> lenders) {}

  /** Calls that their caller has left while a body may still run, each until it has let go. */
  private final Map<Call, CountDownLatch> unattended = new ConcurrentHashMap<>();

  @SuppressWarnings("ThreadLocalUsage") // Each application has its own calls.
  private final ThreadLocal<@Nullable Call> innermost = new ThreadLocal<>();

  /** Sets this thread's innermost synchronous call, and returns the one to put back afterwards. */
  @Nullable Call bind(@Nullable Call call) {
    Call outer = innermost.get();
    innermost.set(call);
    return outer;
  }

  /** Has the call's thread and transaction wait for {@link #remove}, or for a loss of the lock. */
  void add(Call call) {
    CountDownLatch over = new CountDownLatch(1);
    if (unattended.putIfAbsent(call, over) == null) {
      call.hold.onLost(over::countDown);
    }
  }

  void remove(Call call) {
    CountDownLatch over = unattended.isEmpty() ? null : unattended.remove(call);
    if (over != null) {
      over.countDown();
    }
  }

  /**
   * Waits until no body of this thread's or this transaction's calls is in the way.
   *
   * @return null if none could be, which is the usual case
   * @throws LockBusyException if the wait ends first
   */
  @Nullable Admission admit(
      Lockable lock,
      boolean asynchronous,
      Duration wait,
      @Nullable TransactionHolds transactionHolds)
      throws InterruptedException {
    Call enclosing = asynchronous ? null : innermost.get();
    if (enclosing == null && unattended.isEmpty()) {
      return null;
    }
    long start = System.nanoTime();
    long maxWait = NANOSECONDS.convert(wait);
    boolean waited = false;
    for (Map.Entry<Call, CountDownLatch> entry : unattended.entrySet()) {
      Call call = entry.getKey();
      if (call.belongsTo(Thread.currentThread(), transactionHolds) && call.excludes(lock)) {
        waited = true;
        if (!entry.getValue().await(maxWait - (System.nanoTime() - start), NANOSECONDS)) {
          throw busy(call, lock, start);
        }
      }
    }
    // From an interceptor or a fallback of an enclosing call, whose body may run or start any time.
    List<Call> lenders = new ArrayList<>(0);
    try {
      for (Call call = enclosing; call != null; call = call.outer) {
        if (!call.turnIsHere && call.excludes(lock) && call.hold.isValid()) {
          waited = true;
          if (!call.turns.borrow(maxWait - (System.nanoTime() - start))) {
            throw busy(call, lock, start);
          }
          lenders.add(call);
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      giveBack(lenders);
      throw e;
    }
    return waited ? new Admission(wait.minusNanos(System.nanoTime() - start), lenders) : null;
  }

  /**
   * Whether an interceptor proceeds from inside the body of a nested call, which has this call's
   * turn. Waiting for the turn there would be waiting for itself.
   */
  boolean hasLentTurnToThisBody(Call lender) {
    for (Call call = innermost.get(); call != null && call.turnIsHere; call = call.outer) {
      if (call.equals(lender)) {
        return true;
      }
    }
    return false;
  }

  static void giveBack(List<Call> lenders) {
    for (Call lender : lenders) {
      lender.turns.finish();
    }
  }

  private static LockBusyException busy(Call holder, Lockable lock, long start) {
    String name = holder.excluded(lock).orElseThrow().name();
    return new LockBusyException(
        name,
        ("The lock '%s' is still busy after %d ms: this thread or its transaction called %s, whose"
                + " body an interceptor has left running on another thread")
            .formatted(
                Text.printable(name),
                NANOSECONDS.toMillis(System.nanoTime() - start),
                holder.plan.site()));
  }
}
