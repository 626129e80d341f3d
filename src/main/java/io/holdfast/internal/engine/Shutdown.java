package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.engine.hold.Elections;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;

/**
 * The end of a manager, or of all a container's managers, in two steps that share one period of
 * grace: the longest that any of them is set to. They take each step together, because one call or
 * multi-lock may have locks of several.
 */
public final class Shutdown {
  private final List<Engine> engines;
  private final List<Elections> elections;

  /** Any manager's threads serve to wait and to tell the time. */
  private final Threads threads;

  private final AtomicLong grace;
  private final AtomicBoolean closing = new AtomicBoolean();

  Shutdown(List<Engine> engines, List<Elections> elections) {
    this.engines = engines;
    this.elections = elections;
    threads = engines.get(0).services.threads();
    grace = new AtomicLong(longest(services -> Timing.nanos(services.settings().shutdownGrace())));
  }

  /**
   * Tells leaders to stop and candidates to withdraw, and returns at once. {@link #drain} and
   * {@link #close} start with this.
   */
  public void begin() {
    elections.forEach(each -> each.stepDown(grace.get()));
  }

  /** Wakes the present waiters and lets running calls finish. Locks can still be taken. */
  public void drain() {
    begin();
    engines.forEach(engine -> engine.refuseWaiters(Engine.STOPPING));
    withinGrace(
        () ->
            holders().stream()
                .noneMatch(call -> call.listener().belongsToCall() && !cannotFinish(call)));
  }

  public void close() {
    if (!closing.compareAndSet(false, true)) {
      return;
    }
    begin();
    engines.forEach(Engine::closeToCallers);
    withinGrace(
        () -> {
          holders().stream().filter(Shutdown::cannotFinish).forEach(call -> call.shutDown(true));
          return holders().isEmpty();
        });
    List<Acquisition> overdue = new ArrayList<>();
    for (Engine engine : engines) {
      List<Acquisition> calls = engine.holders();
      boolean releaseAll = engine.services.settings().releaseAll();
      calls.forEach(call -> call.shutDown(releaseAll && !call.options().isLeadership()));
      engine.services.reports().flush();
      overdue.addAll(calls);
    }
    awaitReleases();
    List<String> left =
        overdue.stream().filter(call -> !call.lease().isReleased()).map(Acquisition::name).toList();
    engines.forEach(Engine::stop);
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
    BooleanSupplier idle =
        () -> engines.stream().allMatch(each -> each.services.threads().idle() && each.isIdle());
    do {
      threads.waitUntil(idle, longest(services -> services.timing().timeout()));
    } while (engines.stream().anyMatch(each -> each.services.sender().isWorkingThroughReleases()));
  }

  /** Waits for the leaders' tasks too. */
  private void withinGrace(BooleanSupplier finished) {
    long start = threads.timers().now();
    threads.waitUntil(
        () -> finished.getAsBoolean() && elections.stream().allMatch(Elections::haveEnded),
        grace.get());
    grace.addAndGet(start - threads.timers().now());
  }

  /** All but the leaders. */
  private List<Acquisition> holders() {
    return engines.stream()
        .flatMap(engine -> engine.holders().stream())
        .filter(call -> !call.options().isLeadership())
        .toList();
  }

  private long longest(ToLongFunction<Services> nanos) {
    return engines.stream().map(engine -> engine.services).mapToLong(nanos).max().orElseThrow();
  }

  /** Waiting for such a hold would be in vain: its owner is dead, or is the one who waits. */
  private static boolean cannotFinish(Acquisition call) {
    return call.listener().isOrphaned() || call.listener().isCallersAlone();
  }
}
