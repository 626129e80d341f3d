package io.holdfast.internal.engine.hold;

import io.holdfast.LockBusyException;
import io.holdfast.LockUnavailableException;
import io.holdfast.Reservation;
import io.holdfast.internal.concurrent.CallerThread;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.HoldListener;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.text.Sha256;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes, extends and cancels one lock's reservations. To the store a reservation is a holder with a
 * fixed lease, whose id is a hash of its key. So any node can find it from the key, and none takes
 * it for one of its own holders.
 */
public final class Reservations {
  private static final int KEY_BYTES = 16;

  private final SingleLock lock;
  private final Engine engine;
  private final Services services;

  /** Throws {@link UnsupportedOperationException} if this lock cannot be reserved. */
  public Reservations(Lockable lockable) {
    if (!(lockable instanceof SingleLock single)) {
      throw new UnsupportedOperationException(
          "A multi-lock cannot be reserved; reserve each of its members");
    }
    lock = single;
    engine = single.engine();
    services = engine.services;
    if (services.settings().topology() == Topology.REDLOCK) {
      throw new UnsupportedOperationException(
          services.settings().key("topology")
              + "=redlock has no reservations, because only the node that took a lock knows which servers have it");
    }
  }

  public Optional<Reservation> tryReserve(String owner, Duration lease) {
    LeaseTimes.fixed(lease);
    Probe probe = services.observations().observer.begin("", "reservation");
    try {
      Reservation made = reserve(new Wait(owner, services.now(), 0), lease, true);
      probe.granted();
      probe.released(); // This JVM does not hold it.
      return Optional.of(made);
    } catch (LockBusyException busy) {
      probe.busy();
      return Optional.empty();
    } catch (RuntimeException failure) {
      Locking.report(probe, failure);
      throw failure;
    }
  }

  private Reservation reserve(Wait wait, Duration lease, boolean isFirstTry) {
    String key =
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(services.threads().unguessable(KEY_BYTES));
    String id = idOf(key);
    try {
      Acquisition granted = acquire(lock.options().forReservation(id, lease), wait);
      return new Answered(key, granted.token(), granted.lease().deadline());
    } catch (LockUnavailableException failure) {
      // The state machine gives up an id whose request went unanswered, so a second try, as after
      // a stale connection, needs a new key.
      if (isFirstTry && deservesSecondTry(failure, wait) && undo(id, wait)) {
        return reserve(wait, lease, false);
      }
      throw failure;
    }
  }

  private Acquisition acquire(LockOptions options, Wait wait) {
    CallerThread thread = services.threads().callerThread();
    Caller caller = new Caller(null, wait, thread, Io.CALLER, false);
    CompletableFuture<Acquisition> result =
        engine.start(engine.prepare(lock.name(), options, caller, HoldListener.NONE), null);
    thread.runUntilDone(result, () -> {});
    try {
      return Futures.resultOf(result);
    } catch (RuntimeException thrown) {
      throw Futures.causeOf(thrown) instanceof RuntimeException refusal ? refusal : thrown;
    }
  }

  private boolean deservesSecondTry(LockUnavailableException failure, Wait wait) {
    return failure.getCause() instanceof StoreException cause
        && cause.mayStillRun()
        && services.timing().deservesSecondTry(cause, services.now() - wait.start());
  }

  /** Returns whether the first try is known to be gone, so that it cannot refuse the second. */
  private boolean undo(String id, Wait wait) {
    Timing timing = services.timing();
    Release release = new Release(lock.name(), id, true, timing.tombstoneMillis());
    CompletableFuture<Boolean> undone =
        engine
            .withSecondTry(store -> store.release(release, Io.BACKGROUND))
            .handle((held, failure) -> failure == null);
    return services
        .threads()
        .await(services.timers().atMost(timing.undoWait(wait, services.now()), undone, false));
  }

  public Optional<Reservation> extend(String key, Duration lease) {
    String id = idOf(key);
    long millis = Timing.millis(Timing.nanos(LeaseTimes.fixed(lease)));
    long sent = services.now();
    return lock.ask(
            "extend a reservation of", store -> store.extendReservation(lock.name(), id, millis))
        .map(
            found ->
                new Answered(
                    key,
                    found.token(),
                    Timing.trustedUntil(sent, found.remainingMillis() * Timing.MILLI)));
  }

  public boolean cancel(String key) {
    Release release = new Release(lock.name(), idOf(key), false, 0);
    return lock.ask("cancel a reservation of", store -> store.release(release, Io.BACKGROUND));
  }

  /** An id is a client's name and a number. No manager's name is as long as this hash. */
  private static String idOf(@Nullable String key) {
    if (key == null) {
      throw new IllegalArgumentException("A reservation's key must not be null");
    }
    return Sha256.hex(key) + ":0";
  }

  /** Not a record, whose text would show the key. */
  private final class Answered implements Reservation {
    private final String key;
    private final long token;
    private final long deadline;

    Answered(String key, long token, long deadline) {
      this.key = key;
      this.token = token;
      this.deadline = deadline;
    }

    @Override
    public String name() {
      return lock.name();
    }

    @Override
    public String key() {
      return key;
    }

    @Override
    public long token() {
      return token;
    }

    @Override
    public Duration remaining() {
      return Duration.ofNanos(Math.max(0, deadline - services.now()));
    }

    @Override
    public String toString() {
      return Reports.lock(name()) + " reserved with token " + token;
    }
  }
}
