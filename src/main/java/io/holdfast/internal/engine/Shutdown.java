package io.holdfast.internal.engine;

import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.Timing;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The end of a manager, in two steps that share one period of grace. */
final class Shutdown {
  private final Engine engine;
  private final Services services;
  private final AtomicLong grace;
  private final AtomicBoolean closing = new AtomicBoolean();

  Shutdown(Engine engine) {
    this.engine = engine;
    services = engine.services;
    grace = new AtomicLong(Timing.nanos(services.settings().shutdownGrace()));
  }

  /** Wakes the present waiters and lets running calls finish. Locks can still be taken. */
  void drain() {
    engine.refuseWaiters(Engine.STOPPING);
    withinGrace(
        () ->
            engine.holders().stream()
                .noneMatch(call -> call.listener().belongsToCall() && !cannotFinish(call)));
  }

  void close() {
    if (!closing.compareAndSet(false, true)) {
      return;
    }
    engine.closeToCallers();
    withinGrace(
        () -> {
          engine.holders().stream()
              .filter(Shutdown::cannotFinish)
              .forEach(call -> call.shutDown(true));
          return engine.holders().isEmpty();
        });
    List<Acquisition> overdue = engine.holders();
    overdue.forEach(call -> call.shutDown(services.settings().releaseAll()));
    services.reports().flush();
    awaitReleases();
    List<String> left =
        overdue.stream().filter(call -> !call.lease().isReleased()).map(Acquisition::name).toList();
    engine.stop();
    if (!left.isEmpty()) {
      Reports.leftToExpire(left);
    }
  }

  /**
   * Waits up to one timeout for releases to finish, and longer while a server is working through a
   * backlog of them. Holders that release as soon as they are told that the shutdown has ended
   * their hold thus still find the store open.
   */
  private void awaitReleases() {
    BooleanSupplier idle = () -> services.threads().idle() && engine.isIdle();
    do {
      services.threads().waitUntil(idle, services.timing().timeout());
    } while (services.sender().isWorkingThroughReleases());
  }

  private void withinGrace(BooleanSupplier finished) {
    long start = services.now();
    services.threads().waitUntil(finished, grace.get());
    grace.addAndGet(start - services.now());
  }

  /** Waiting for such a hold would be in vain: its owner is dead, or is the one who waits. */
  private static boolean cannotFinish(Acquisition call) {
    return call.listener().isOrphaned() || call.listener().isCallersAlone();
  }
}
