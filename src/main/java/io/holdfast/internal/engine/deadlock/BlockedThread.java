package io.holdfast.internal.engine.deadlock;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.HeldLock;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Container;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A thread of this manager that has long waited for one lock name, and what it holds meanwhile.
 * Once made, it is used on the detector's thread alone.
 */
final class BlockedThread {
  private static final int LONGEST_THREAD_NAME = 256;

  /** The store's clock may drift or jump this far from ours before a wait's times are set anew. */
  private static final long MOST_DRIFT_MILLIS = 500;

  /** A hold, and those of its locks that are in this manager's store. */
  private record Kept(Held hold, List<HeldLock> locks) {}

  /** The times of a {@link ReportedWait}. They are kept, so that all managers compare the same. */
  private record Times(long firstSeen, long arrived, long ends) {}

  final String id;
  final Thread thread = Thread.currentThread();
  final Acquisition call;
  private final Engine engine;
  private final long since;
  private final boolean refusable;
  private final List<Kept> kept = new ArrayList<>();
  private @Nullable Times times;
  private boolean logged;

  /** Must be made on the thread itself, which alone can ask for its transactions. */
  BlockedThread(String id, Engine engine, Acquisition call, long since, boolean refusable) {
    this.since = since;
    this.id = id;
    this.engine = engine;
    this.call = call;
    this.refusable = refusable;
    Container container = engine.host.container();
    if (container != null) {
      container.keptByTransactions().forEach(hold -> keeps((Held) hold));
    }
  }

  void keeps(Held hold) {
    List<HeldLock> locks =
        hold.locks().stream().filter(lock -> sharesLocks(lock.engine())).toList();
    if (!locks.isEmpty()) {
      kept.add(new Kept(hold, locks));
    }
  }

  private boolean sharesLocks(Engine other) {
    return other.equals(engine)
        || (other.address().equals(engine.address())
            && other.services.settings().prefix().equals(engine.services.settings().prefix()));
  }

  boolean holdsAnything() {
    return !kept.isEmpty();
  }

  boolean mayHoldUpReader(Wanted wanted) {
    return call.options().limit() == Request.EXCLUSIVE && wanted.byReader(call.name());
  }

  /**
   * The store's clock has shown this time since the wait was seen, in an exchange that lasted from
   * {@code sent} until {@code now} by ours.
   */
  void seenBy(long storeTime, long sent, long now) {
    long arrived = storeTime - (now - since) / Timing.MILLI;
    long latest = storeTime - (sent - since) / Timing.MILLI;
    if (times == null
        || times.arrived() < arrived - MOST_DRIFT_MILLIS
        || times.arrived() > latest + MOST_DRIFT_MILLIS) {
      Wait wait = call.callWait();
      long ends =
          wait.isUntimed() ? Long.MAX_VALUE : storeTime + (wait.deadline() - now) / Timing.MILLI;
      times = new Times(storeTime, arrived, ends);
    }
  }

  /** Whether its time is up. The call then asks the store once more, and leaves the queue. */
  boolean isOverAt(long storeTime) {
    return call.callWait().isOver(engine.services.now())
        || (times != null && times.ends() <= storeTime);
  }

  /**
   * The wait as it is now, or null if it is new, has ended, or is in nobody's way.
   *
   * @param lastSeen a time that the store's clock has shown already
   */
  @Nullable ReportedWait report(Wanted wanted, long lastSeen) {
    List<ReportedWait.Hold> holds = wantedHolds(wanted);
    if (times == null || (holds.isEmpty() && !mayHoldUpReader(wanted))) {
      return null;
    }
    String name = call.callWait().thread();
    ReportedWait wait =
        new ReportedWait(
            id,
            new Owner(
                engine.services.settings().node(),
                name.substring(0, Math.min(name.length(), LONGEST_THREAD_NAME))),
            call.name(),
            call.options().limit(),
            requireNonNullElse(call.idInStore(), ""),
            times.firstSeen(),
            lastSeen,
            times.arrived(),
            times.ends(),
            refusable,
            call.hasLocalSuccessor(),
            holds);
    // Checked last, so that the thread was still blocked when its holds were found.
    return call.isDone() || (holds.isEmpty() && !wait.isQueuedWriter()) ? null : wait;
  }

  private List<ReportedWait.Hold> wantedHolds(Wanted wanted) {
    Map<String, ReportedWait.Hold> byId = new TreeMap<>();
    for (Kept one : kept) {
      List<HeldLock> locks =
          one.locks().stream().filter(lock -> wanted.byAnyone(lock.name())).toList();
      if (!locks.isEmpty() && lastsWhileBlocked(one.hold())) {
        for (HeldLock lock : locks) {
          String lease = lock.acquisition().lease().id();
          byId.put(
              lease, new ReportedWait.Hold(lock.name(), lease, lock.limit() == Request.EXCLUSIVE));
        }
      }
    }
    return List.copyOf(byId.values());
  }

  /** A transaction can time out, and a multi-lock gives up all its members when one runs out. */
  private static boolean lastsWhileBlocked(Held hold) {
    boolean closed = hold instanceof Guard entry && !entry.isOpen();
    return !closed
        && hold.isValid()
        && hold.locks().stream().allMatch(lock -> lock.acquisition().isRenewing());
  }

  /** Returns true the first time only. */
  boolean markLogged() {
    boolean first = !logged;
    logged = true;
    return first;
  }
}
