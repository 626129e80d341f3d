package io.holdfast.internal.engine.runtime;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.engine.state.Effects;
import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.engine.state.Environment;
import io.holdfast.internal.engine.state.Extension;
import io.holdfast.internal.engine.state.Lease;
import io.holdfast.internal.engine.state.LockState;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Renewal;
import io.holdfast.internal.engine.state.Timer;
import io.holdfast.internal.engine.state.Waiter;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one name's {@link LockState}. Each event is one step under this object's monitor. The step's
 * effects are carried out after the monitor is released, so nothing under it blocks, or calls the
 * store, a hold or another lock.
 *
 * <p>A runner whose state is empty retires, and passes any later event to the name's next runner.
 */
final class LockRunner implements Effects {
  /** A manager's runners: by name, and by each id about which the store may send a message. */
  static final class Registry {
    final Map<String, LockRunner> byName = new ConcurrentHashMap<>();
    final Map<String, LockRunner> byId = new ConcurrentHashMap<>();

    private final Services services;
    private final Environment environment;
    private final AtomicLong lastId = new AtomicLong();

    Registry(Services services, Environment environment) {
      this.services = services;
      this.environment = environment;
    }

    LockRunner open(String name) {
      return byName.computeIfAbsent(name, unused -> new LockRunner(name, this));
    }
  }

  final String name;

  private final Registry registry;
  private final LockState state;
  private @Nullable List<Runnable> effects;
  private boolean retired;

  private LockRunner(String name, Registry registry) {
    this.name = name;
    this.registry = registry;
    state = new LockState(name, registry.environment, this);
  }

  void step(Consumer<LockState> event) {
    stepAndGet(
        current -> {
          event.accept(current);
          return true;
        });
  }

  /**
   * Applies the event under the monitor, and then runs its effects outside it. If this runner has
   * retired, the loop goes on to the name's present one.
   */
  <T extends @Nullable Object> T stepAndGet(Function<LockState, T> event) {
    for (LockRunner runner = this; ; runner = registry.open(name)) {
      List<Runnable> effectsToRun = null;
      try {
        synchronized (runner) {
          if (!runner.retired) {
            try {
              return runner.state.step(registry.services.now(), event);
            } finally {
              effectsToRun = runner.endStep();
            }
          }
        }
      } finally {
        if (effectsToRun != null) {
          effectsToRun.forEach(Futures::runLogged);
        }
      }
    }
  }

  private @Nullable List<Runnable> endStep() {
    if (state.isEmpty()) {
      retired = true;
      registry.byName.remove(name, this);
    }
    List<Runnable> due = effects;
    effects = null;
    return due;
  }

  private void afterStep(Runnable effect) {
    if (effects == null) {
      effects = new ArrayList<>(2);
    }
    effects.add(effect);
  }

  @Override
  public Timer setTimer(long time, Runnable decision) {
    return new StepTimer(time, false, decision);
  }

  @Override
  public Timer setLeaseTimer(long time, Runnable decision) {
    return new StepTimer(time, true, decision);
  }

  @Override
  public String openId() {
    String id = registry.environment.idPrefix() + registry.lastId.incrementAndGet();
    registry.byId.put(id, this);
    return id;
  }

  @Override
  public void closeId(String id) {
    registry.byId.remove(id);
  }

  @Override
  public void readyToAcquire(String id, Traffic traffic, Waiter waiter) {
    Sender.Callbacks<Request, Answer> callbacks =
        new Sender.Callbacks<>(
            name,
            () -> stepAndGet(current -> current.nextAcquire(id)),
            (sent, answer, failure) ->
                step(current -> current.acquireAnswered(id, answer, failure)));
    afterStep(() -> sender().acquire(callbacks, traffic, of(waiter).takeIo()));
  }

  @Override
  public void readyToRenew(String id, Traffic traffic, Waiter holder) {
    Sender.Callbacks<Renewal.Sent, Boolean> callbacks =
        new Sender.Callbacks<>(
            name,
            () -> {
              boolean threadEnded = of(holder).listener().isOrphaned();
              return stepAndGet(current -> current.nextRenewal(id, holder, threadEnded));
            },
            (sent, held, failure) ->
                step(
                    current -> current.renewalAnswered(sent, Objects.equals(held, true), failure)));
    afterStep(() -> sender().renew(callbacks, traffic));
  }

  @Override
  public void readyToExtend(Extension extension) {
    Sender.Callbacks<Renewal.Sent, Boolean> callbacks =
        new Sender.Callbacks<>(
            name,
            () -> stepAndGet(current -> current.nextExtension(extension)),
            (sent, held, failure) ->
                step(
                    current ->
                        current.extensionAnswered(
                            extension, sent, Objects.equals(held, true), failure)));
    afterStep(() -> sender().renew(callbacks, Traffic.EXTENSION));
  }

  @Override
  public void readyToRelease(String id, Traffic traffic, @Nullable Waiter caller) {
    Sender.Callbacks<Release, Boolean> callbacks =
        new Sender.Callbacks<>(
            name,
            () -> stepAndGet(current -> current.nextRelease(id)),
            (sent, held, failure) -> {
              // A closed manager has no timers to retry with, so a failure ends the release too.
              StoreException toRetry = sender().isClosed() ? null : failure;
              step(current -> current.releaseAnswered(id, !Objects.equals(held, false), toRetry));
            });
    afterStep(
        () -> {
          Io io = caller == null ? Io.BACKGROUND : of(caller).takeIo();
          boolean sentAtOnce = sender().release(callbacks, traffic, io);
          if (caller != null && (io != Io.CALLER || !sentAtOnce)) {
            step(current -> current.releaseInBackground(id));
          }
        });
  }

  @Override
  public void offer(Waiter waiter) {
    afterStep(of(waiter)::onOffer);
  }

  @Override
  public void granted(Waiter waiter, Lease lease, long token) {
    // At once, because the next step may already report the loss of this lease.
    of(waiter).setLease(lease, token);
    afterStep(of(waiter)::onGranted);
  }

  @Override
  public void refused(Waiter waiter, Refusal refusal) {
    afterStep(() -> of(waiter).onRefused(refusal));
  }

  @Override
  public void termStarted(Waiter holder) {
    afterStep(() -> of(holder).onTermStarted(true));
  }

  @Override
  public void extensionEnded(Extension extension, @Nullable Refusal refusal) {
    afterStep(() -> ((PendingExtension) extension).ended.complete(refusal));
  }

  @Override
  public void renewalFailed(Waiter holder, long sent, int inARow, StoreException failure) {
    afterStep(
        () -> {
          registry.services.observations().renewalFailed(holder.options().label());
          // One failure may only mean that the server had closed an idle connection.
          if (inARow > 1) {
            registry.services.reports().renewalFailed(name, sent, failure);
          }
        });
  }

  @Override
  public void renewalStopped(Waiter holder, boolean threadEnded) {
    String thread = holder.callWait().thread();
    afterStep(() -> registry.services.reports().renewalStopped(name, thread, threadEnded));
  }

  @Override
  public void lost(Waiter holder, Reason reason) {
    afterStep(() -> of(holder).onLost(reason));
  }

  @Override
  public void released(Waiter caller, @Nullable Reason loss) {
    afterStep(() -> of(caller).onReleased(loss));
  }

  private Sender sender() {
    return registry.services.sender();
  }

  static Acquisition of(Waiter waiter) {
    return (Acquisition) waiter;
  }

  /** The watchdog may have taken a timer to run just as a step cancels it, so it checks again. */
  private final class StepTimer implements Timer, Runnable {
    private final Timers.Timer timer;
    private @Nullable Runnable decision;

    StepTimer(long time, boolean urgent, Runnable decision) {
      this.decision = decision;
      Timers timers = registry.services.timers();
      timer = urgent ? timers.urgentlyAt(time, this) : timers.at(time, this);
    }

    @Override
    public void run() {
      step(
          current -> {
            Runnable due = decision;
            decision = null;
            if (due != null) {
              due.run();
            }
          });
    }

    @Override
    public void cancel() {
      if (decision != null) {
        decision = null;
        timer.cancel();
      }
    }
  }
}
