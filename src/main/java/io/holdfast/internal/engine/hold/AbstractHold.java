package io.holdfast.internal.engine.hold;

import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Store.Io;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One owner's hold on a lock: how often it has been entered, and who is to hear of its loss. It is
 * released when its last entry is left. The monitor guards the fields; nothing is called under it.
 */
public abstract class AbstractHold implements Held {
  record Loss(String name, Reason reason) {
    LockLostException exception() {
      return new LockLostException(name, reason);
    }
  }

  /** No {@link Reason} stands for a release, and the message for each would mislead here. */
  private static final class AlreadyReleased extends LockLostException {
    private static final long serialVersionUID = 1L;

    AlreadyReleased(String name) {
      super(name, Reason.REMOVED);
    }

    @Override
    public String getMessage() {
      return Reports.lock(lockName()) + " is no longer held: its owner has already released it";
    }
  }

  final Services services;

  /** Where the owning thread finds this hold, or null for a handle's. */
  final ThreadHolds.@Nullable Key key;

  private final ThreadHolds threadHolds;
  private int locks;
  private int closeables = 1;
  private int shares;
  private int transactions;
  private Probe probe = Probe.NONE;
  private @Nullable List<Runnable> callbacks;

  /** The multi-locks that are in this hold, each by its entry. */
  private @Nullable Map<HoldEntry, AbstractHold> multiLocks;

  /** For each entry of {@link EntryKind#SHARED}, whether it lets the owning thread re-enter. */
  private @Nullable Map<HoldEntry, BooleanSupplier> sharers;

  private volatile boolean left;
  private volatile @Nullable Loss loss;

  /** A new hold has one entry, of {@link EntryKind#CLOSEABLE}. */
  AbstractHold(Services services, ThreadHolds threadHolds, ThreadHolds.@Nullable Key key) {
    this.services = services;
    this.threadHolds = threadHolds;
    this.key = key;
  }

  /** Nanoseconds for which the leases behind this hold last; zero once one has ended. */
  abstract long nanosLeft();

  /** A loss that the leases know of, even if {@link #lose} has not been called yet. */
  abstract @Nullable Loss findLoss();

  /** Gives up the leases. Completes with any loss that this brought to light. */
  abstract CompletableFuture<@Nullable Loss> release(boolean neverDelivered, Io io);

  /** Called once, when the hold has just been lost. */
  abstract void onLoss(Loss found);

  /** Starts the hold's life with its owner, whose one entry is of this kind. */
  void open(EntryKind kind, Probe observer) {
    Loss early;
    synchronized (this) {
      closeables--;
      count(kind, 1);
      probe = observer;
      early = loss;
    }
    if (early != null) {
      services.observations().tell(this::tellObserver);
    }
    threadHolds.add(this);
  }

  /**
   * Whether the owning thread, which asks, still has a part in this hold. A pooled thread may have
   * gone on to its next request, while the last one's transaction keeps the hold.
   */
  boolean isStillOwners() {
    List<BooleanSupplier> others;
    synchronized (this) {
      if (hasOwnersEntry()) {
        return true;
      }
      others = ownerChecks(AbstractHold::isStillOwners);
    }
    return others.stream().anyMatch(BooleanSupplier::getAsBoolean);
  }

  /** Whether the owning thread has an entry of its own, apart from those of its multi-locks. */
  synchronized boolean hasOwnersEntry() {
    return locks + closeables > (multiLocks == null ? 0 : multiLocks.size());
  }

  /** Whether no body or transaction has this hold on another thread. Only the owner may ask. */
  boolean isOwnersAlone() {
    return ownerChecks(AbstractHold::isOwnersAlone).stream()
        .allMatch(BooleanSupplier::getAsBoolean);
  }

  /**
   * One check for each body, transaction and multi-lock that shares this hold. They may call the
   * container, so they are run outside the monitor.
   */
  private synchronized List<BooleanSupplier> ownerChecks(Predicate<AbstractHold> ofMultiLock) {
    List<BooleanSupplier> checks = new ArrayList<>(0);
    if (sharers != null) {
      checks.addAll(sharers.values());
    }
    if (multiLocks != null) {
      multiLocks.values().forEach(multi -> checks.add(() -> ofMultiLock.test(multi)));
    }
    return checks;
  }

  /** Enters a hold that is still valid. */
  boolean reenter(EntryKind kind, LockOptions wanted) {
    return isValid() && !isLeftOverFor(wanted) && enter(kind);
  }

  /**
   * Whether only lost multi-locks are in this hold, and it is of no use to the caller: another
   * thread is about to leave it, or the caller counts on a term of its own to end it.
   */
  private boolean isLeftOverFor(LockOptions wanted) {
    List<AbstractHold> users;
    synchronized (this) {
      if (multiLocks == null || multiLocks.size() < entries()) {
        return false;
      }
      users = List.copyOf(multiLocks.values());
    }
    return users.stream()
        .allMatch(
            multi -> wanted.isRenewedUntilRelease() ? multi.isGivingUpMembers() : !multi.isValid());
  }

  /** A multi-lock that is lost to a shutdown keeps its members for a lease, unless unlocked. */
  private boolean isGivingUpMembers() {
    if (isValid()) {
      return false;
    }
    Loss found = loss();
    return found == null || left || found.reason() != Reason.SHUTDOWN;
  }

  synchronized boolean share(HoldEntry entry, BooleanSupplier ownerMayReenter) {
    if (!left) {
      sharers = sharers == null ? new HashMap<>(2) : sharers;
      sharers.put(entry, ownerMayReenter);
    }
    return enter(EntryKind.SHARED);
  }

  private synchronized boolean enter(EntryKind kind) {
    if (!left) {
      count(kind, 1);
    }
    return !left;
  }

  /** Leaves an entry that {@code lock()} made, and throws if the hold was lost. */
  public void unlock() {
    finish(leave(EntryKind.LOCK_CALL, null, false, Io.CALLER));
  }

  /** Waits until an entry has been left, and throws if the hold was lost. */
  void finish(CompletableFuture<@Nullable Loss> leaving) {
    Loss found = services.threads().await(leaving);
    tellObserver();
    if (found != null) {
      throw found.exception();
    }
  }

  /**
   * Leaves one entry. If that was the last, completes with any loss once the hold is released. A
   * caller that may block must {@link #finish} afterwards.
   */
  CompletableFuture<@Nullable Loss> leave(
      EntryKind kind, @Nullable HoldEntry entry, boolean neverDelivered, Io io) {
    synchronized (this) {
      count(kind, -1);
      if (multiLocks != null) {
        multiLocks.remove(entry);
      }
      if (sharers != null) {
        sharers.remove(entry);
      }
      left = locks + closeables + shares == 0;
      if (!left) {
        return CompletableFuture.completedFuture(null);
      }
    }
    threadHolds.remove(this);
    return release(neverDelivered, io)
        .thenApply(
            found -> {
              if (found != null) {
                lose(found);
              } else if (io != Io.CALLER) {
                services.observations().tell(this::tellObserver);
              }
              return loss;
            });
  }

  /** Gives back a new hold that no caller received. */
  void discard() {
    Futures.logFailure(leave(EntryKind.CLOSEABLE, null, true, Io.BACKGROUND));
  }

  void lose(Loss found) {
    List<Runnable> toCall;
    List<AbstractHold> toLose;
    synchronized (this) {
      if (loss != null) {
        return;
      }
      loss = found;
      toCall = Objects.requireNonNullElse(callbacks, List.of());
      toLose = multiLocks == null ? List.of() : List.copyOf(multiLocks.values());
      callbacks = null;
      multiLocks = null;
    }
    threadHolds.lost(this);
    toCall.forEach(services.threads()::callBack);
    toLose.forEach(multiLock -> multiLock.lose(found));
    services.observations().tell(this::tellObserver);
    onLoss(found);
  }

  /** Has a multi-lock's hold be lost along with this one, until its entry is left. */
  void addMultiLock(HoldEntry entry, AbstractHold multiLock) {
    Loss early;
    synchronized (this) {
      early = loss;
      if (early == null && entry.isOpen()) {
        multiLocks = multiLocks == null ? new HashMap<>(2) : multiLocks;
        multiLocks.put(entry, multiLock);
      }
    }
    if (early != null) {
      multiLock.lose(early);
    }
  }

  @Nullable Loss loss() {
    if (loss == null && !left && nanosLeft() == 0) {
      Loss found = findLoss();
      if (found != null && !left) {
        lose(found);
      }
    }
    return loss;
  }

  boolean isLost() {
    return loss != null;
  }

  boolean hasLeft() {
    return left;
  }

  synchronized int lockCalls() {
    return locks;
  }

  private synchronized int entries() {
    return locks + closeables + shares;
  }

  public synchronized int holdCount() {
    return Math.max(1, locks + closeables);
  }

  /** Whether nobody is left who could let go. */
  public synchronized boolean isOrphaned() {
    return key != null && transactions == 0 && !key.thread().isAlive();
  }

  /** A transaction has begun or ceased to share this hold, or a multi-lock that it is part of. */
  void onShare(int change) {
    synchronized (this) {
      transactions += change;
    }
  }

  @Override
  public boolean isValid() {
    return validNanos() > 0;
  }

  @Override
  public Duration remaining() {
    return Duration.ofNanos(validNanos());
  }

  private long validNanos() {
    long nanos = left || loss != null ? 0 : nanosLeft();
    // Read again, because by now the lease may have passed to the next holder.
    return left ? 0 : nanos;
  }

  @Override
  public void ensureValid() {
    if (!isValid()) {
      Loss found = loss();
      if (found != null) {
        throw found.exception();
      }
      LockLostException released = new AlreadyReleased(names().get(0));
      released.initCause(new IllegalStateException("Its owner has already released the hold"));
      throw released;
    }
  }

  @Override
  public void onLost(Runnable callback) {
    Objects.requireNonNull(callback, "callback");
    loss();
    synchronized (this) {
      if (loss == null) {
        callbacks = callbacks == null ? new ArrayList<>(1) : callbacks;
        callbacks.add(callback);
        return;
      }
    }
    services.threads().runCallback(callback);
  }

  /** Tells the observer, once, if the hold has ended. Not for the watchdog or an I/O thread. */
  void tellObserver() {
    Loss found = loss;
    if (found != null) {
      takeProbe().lost(found.reason());
    } else if (left) {
      takeProbe().released();
    }
  }

  private synchronized Probe takeProbe() {
    Probe taken = probe;
    probe = Probe.NONE;
    return taken;
  }

  private void count(EntryKind kind, int change) {
    switch (kind) {
      case LOCK_CALL -> locks = Math.addExact(locks, change);
      case CLOSEABLE -> closeables += change;
      case SHARED -> shares += change;
    }
  }
}
