package io.holdfast.internal.engine;

import io.holdfast.Hold;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import io.holdfast.internal.engine.runtime.Observer.Probe;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One owner's hold on a lock: how often it has been entered, and who is to hear of its loss. It is
 * let go when its last entry leaves. The monitor guards the fields, and nothing is called under it.
 */
abstract sealed class Tenure implements Hold permits SingleHold, MultiHold {
  /** How a hold was entered. */
  enum Door {
    /** By {@code lock()}, so that the owning thread's {@code unlock()} leaves it. */
    LOCK,
    /** By a handle, an annotated call or a multi-lock. */
    GUARD,
    /** By work that may leave the owning thread and outlive it, such as a transaction. */
    SHARE
  }

  record Loss(String name, Reason reason) {
    LockLostException exception() {
      return new LockLostException(name, reason);
    }
  }

  final Engine engine;

  /** Where the owning thread finds this hold, or null for a handle's. */
  final ThreadHolds.@Nullable Key key;

  private int locks;
  private int guards = 1;
  private int shares;
  private int transactions;
  private Probe probe = Probe.NONE;
  private @Nullable List<Runnable> callbacks;

  /** The multi-locks that are in this hold, each by its entry. */
  private @Nullable Map<Entry, Tenure> dependants;

  /** For each entry through {@link Door#SHARE}, whether it lets the owning thread re-enter. */
  private @Nullable Map<Entry, BooleanSupplier> sharers;

  private volatile boolean left;
  private volatile @Nullable Loss loss;

  /** A new hold has one entry, through {@link Door#GUARD}. */
  Tenure(Engine engine, ThreadHolds.@Nullable Key key) {
    this.engine = engine;
    this.key = key;
  }

  /** Nanoseconds for which the grants behind this hold last; zero once one has ended. */
  abstract long nanosLeft();

  /** A loss that the grants know of, even if {@link #lose} has not been called yet. */
  abstract @Nullable Loss findLoss();

  /** Gives up the grants, and then tells {@code done} of any loss that this brought to light. */
  abstract void letGo(boolean unused, Io io, Consumer<@Nullable Loss> done);

  /** Called once, when the hold has just been lost. */
  abstract void onLoss(Loss found);

  /** Starts the hold's life with its owner, who now has its one entry through this door. */
  void open(Door door, Probe observer) {
    Loss early;
    synchronized (this) {
      guards--;
      count(door, 1);
      probe = observer;
      early = loss;
    }
    if (early != null) {
      engine.observations.tell(this::tellObserver);
    }
    engine.threadHolds.add(this);
  }

  /**
   * Whether the owning thread, which asks, still has a part in this hold. A pooled thread may have
   * gone on to its next request, while the last one's transaction keeps the hold.
   */
  boolean isStillOwners() {
    List<BooleanSupplier> others;
    synchronized (this) {
      if (locks + guards > (dependants == null ? 0 : dependants.size())) {
        return true;
      }
      others = ownerChecks(Tenure::isStillOwners);
    }
    return others.stream().anyMatch(BooleanSupplier::getAsBoolean);
  }

  /** Whether no body or transaction has this hold on another thread. Only the owner may ask. */
  boolean isOwnersAlone() {
    return ownerChecks(Tenure::isOwnersAlone).stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  /**
   * One check for each body, transaction and multi-lock that shares this hold. They may call the
   * container, so they are run outside the monitor.
   */
  private synchronized List<BooleanSupplier> ownerChecks(Predicate<Tenure> ofMultiLock) {
    List<BooleanSupplier> checks = new ArrayList<>(0);
    if (sharers != null) {
      checks.addAll(sharers.values());
    }
    if (dependants != null) {
      dependants.values().forEach(multi -> checks.add(() -> ofMultiLock.test(multi)));
    }
    return checks;
  }

  /** Enters a hold that is still valid. */
  boolean reenter(Door door, LockOptions wanted) {
    return isValid() && !isLeftOverFor(wanted) && enter(door);
  }

  /**
   * Whether only lost multi-locks are in this hold, and it is of no use to the caller: another
   * thread is about to leave it, or the caller counts on a term of its own to end it.
   */
  private boolean isLeftOverFor(LockOptions wanted) {
    List<Tenure> tied;
    synchronized (this) {
      if (dependants == null || dependants.size() < entries()) {
        return false;
      }
      tied = List.copyOf(dependants.values());
    }
    return tied.stream()
        .allMatch(multi -> wanted.openEnded() ? multi.isGivingUpMembers() : !multi.isValid());
  }

  /** A multi-lock that is lost to a shutdown keeps its members for a lease, unless unlocked. */
  private boolean isGivingUpMembers() {
    if (isValid()) {
      return false;
    }
    Loss found = loss();
    return found == null || left || found.reason() != Reason.SHUTDOWN;
  }

  synchronized boolean share(Entry entry, BooleanSupplier ownerMayReenter) {
    if (!left) {
      sharers = sharers == null ? new HashMap<>(2) : sharers;
      sharers.put(entry, ownerMayReenter);
    }
    return enter(Door.SHARE);
  }

  private synchronized boolean enter(Door door) {
    if (!left) {
      count(door, 1);
    }
    return !left;
  }

  /**
   * Leaves one entry. If that was the last, completes with any loss once the hold is let go. With
   * {@link Io#CALLER}, it is for the caller to {@link #tellObserver} afterwards.
   */
  CompletableFuture<@Nullable Loss> leave(Door door, @Nullable Entry entry, boolean unused, Io io) {
    synchronized (this) {
      count(door, -1);
      if (dependants != null) {
        dependants.remove(entry);
      }
      if (sharers != null) {
        sharers.remove(entry);
      }
      left = locks + guards + shares == 0;
      if (!left) {
        return CompletableFuture.completedFuture(null);
      }
    }
    engine.threadHolds.remove(this);
    CompletableFuture<@Nullable Loss> result = new CompletableFuture<>();
    letGo(
        unused,
        io,
        found -> {
          if (found != null) {
            lose(found.name(), found.reason());
          } else if (io == Io.BACKGROUND) {
            engine.observations.tell(this::tellObserver);
          }
          result.complete(loss);
        });
    return result;
  }

  /** Gives back a new hold that no caller received. */
  void discard() {
    leave(Door.GUARD, null, true, Io.BACKGROUND);
  }

  void lose(String name, Reason reason) {
    Loss found = new Loss(name, reason);
    List<Runnable> toCall;
    List<Tenure> toLose;
    synchronized (this) {
      if (loss != null) {
        return;
      }
      loss = found;
      toCall = Objects.requireNonNullElse(callbacks, List.of());
      toLose = dependants == null ? List.of() : List.copyOf(dependants.values());
      callbacks = null;
      dependants = null;
    }
    engine.threadHolds.lost(this);
    toCall.forEach(engine.threads::callBack);
    toLose.forEach(dependant -> dependant.lose(name, reason));
    engine.observations.tell(this::tellObserver);
    onLoss(found);
  }

  /** Has a multi-lock's hold be lost along with this one, until its entry is left. */
  void tie(Entry entry, Tenure dependant) {
    Loss early;
    synchronized (this) {
      early = loss;
      if (early == null && entry.isOpen()) {
        dependants = dependants == null ? new HashMap<>(2) : dependants;
        dependants.put(entry, dependant);
      }
    }
    if (early != null) {
      dependant.lose(early.name(), early.reason());
    }
  }

  @Nullable Loss loss() {
    if (loss == null && !left && nanosLeft() == 0) {
      Loss found = findLoss();
      if (found != null && !left) {
        lose(found.name(), found.reason());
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

  synchronized int locks() {
    return locks;
  }

  private synchronized int entries() {
    return locks + guards + shares;
  }

  synchronized int holdCount() {
    return Math.max(1, locks + guards);
  }

  @Nullable Thread owner() {
    return key == null ? null : key.thread();
  }

  /** Whether nobody is left who could let go. */
  synchronized boolean isOrphaned() {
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
    // Read again, because by now the grant may have passed to the next holder.
    return left ? 0 : nanos;
  }

  @Override
  public void ensureValid() {
    if (!isValid()) {
      Loss found = loss();
      if (found != null) {
        throw found.exception();
      }
      LockLostException released = new LockLostException(names().get(0), Reason.REMOVED);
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
    engine.threads.runLogged(callback);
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

  private void count(Door door, int change) {
    switch (door) {
      case LOCK -> locks = Math.addExact(locks, change);
      case GUARD -> guards += change;
      case SHARE -> shares += change;
    }
  }
}
