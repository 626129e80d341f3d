package io.holdfast.internal.engine.deadlock;

import static java.util.stream.Collectors.toSet;

import io.holdfast.internal.concurrent.CallerThread;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Deadlocks;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.ThreadHolds;
import io.holdfast.internal.engine.hold.WaitListener;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.WaitReports;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One manager's part in finding deadlocks. While any of its threads has been blocked for a second,
 * it works in rounds. In each round it:
 *
 * <ol>
 *   <li>stores a {@link Report} of those threads, and reads the reports of all managers;
 *   <li>has {@link DeadlockSearch} find and confirm the deadlocks that its threads are in;
 *   <li>tells their calls, and logs and refuses if one of them is the {@link Deadlock#chosen} wait.
 * </ol>
 *
 * <p>It never changes a lock. Rounds run one after another on a thread of their own, which alone
 * uses the fields that change.
 */
public final class DeadlockDetector implements WaitListener {
  private static final long LONG_WAIT = 1_000 * Timing.MILLI;
  private static final long PAUSE = 250 * Timing.MILLI;

  /** Threads that hold nothing matter only as queued writers, which is rare. */
  private static final long PAUSE_WITHOUT_HOLDS = 500 * Timing.MILLI;

  /** For how long after the start of a round its findings are acted on. */
  private static final long FINDINGS_LAST = WaitReports.LIFE_MILLIS * Timing.MILLI;

  private final Engine engine;
  private final Services services;
  private final Deadlocks setting;
  private final Executor worker;
  private final AtomicLong lastNumber = new AtomicLong();
  private final List<BlockedThread> arrivals = new ArrayList<>();
  private final Map<String, BlockedThread> blocked = new LinkedHashMap<>();
  private boolean running;

  // From the latest reading.
  private Wanted wanted = new Wanted();
  private long storeTime;

  public DeadlockDetector(Engine engine) {
    this.engine = engine;
    services = engine.services;
    setting = services.settings().deadlocks();
    worker = services.threads().newSerial(Integer.MAX_VALUE);
  }

  /** An asynchronous call blocks no thread, so it is in no circle. */
  @Override
  public void waiting(Acquisition call, Caller caller) {
    if (setting != Deadlocks.OFF && caller.executor() instanceof CallerThread thread) {
      long time = services.now() + LONG_WAIT;
      if (!call.callWait().isOver(time)) {
        // Asking the container for its transactions may fail, and the wait must go on regardless.
        thread.ifStillWaitingAt(
            time, () -> services.threads().runCallback(() -> watch(call, caller)));
      }
    }
  }

  /** Runs on the blocked thread. */
  private void watch(Acquisition call, Caller caller) {
    if (call.isDone()) {
      return;
    }
    String id = engine.client + ":" + lastNumber.incrementAndGet();
    BlockedThread thread =
        new BlockedThread(id, engine, call, caller.refusable() && setting == Deadlocks.REFUSE);
    worker.execute(
        () -> {
          arrivals.add(thread);
          if (!running) {
            running = true;
            round();
          }
        });
  }

  private void round() {
    long start = services.now();
    Futures.whenDone(
        Futures.attempt(this::search),
        (found, failure) -> worker.execute(() -> endRound(start, found, failure)));
  }

  private CompletableFuture<List<Deadlock>> search() {
    admitArrivals();
    blocked.values().removeIf(thread -> thread.call.isDone());
    return engine
        .store()
        .exchangeReports(report().encode())
        .thenCompose(
            stored -> {
              long received = services.now();
              return CompletableFuture.supplyAsync(() -> suspects(stored, received), worker);
            })
        .thenCompose(suspects -> DeadlockSearch.confirm(engine.store(), suspects, worker));
  }

  private void admitArrivals() {
    if (arrivals.isEmpty()) {
      return;
    }
    Map<Thread, List<Held>> holds =
        ThreadHolds.keptBy(arrivals.stream().map(arrival -> arrival.thread).collect(toSet()));
    for (BlockedThread arrival : arrivals) {
      holds.getOrDefault(arrival.thread, List.of()).forEach(arrival::keeps);
      blocked.put(arrival.id, arrival);
    }
    arrivals.clear();
  }

  /** If not all fit, the threads that hold something come first, and of those the oldest. */
  private Report report() {
    Report report = new Report(new Wanted(), new ArrayList<>());
    for (BlockedThread thread : blocked.values()) {
      if (thread.holdsAnything()) {
        report.wanted().add(thread.call.name(), thread.call.options().limit());
      }
      ReportedWait wait = thread.report(wanted, storeTime);
      if (wait != null) {
        report.waits().add(wait);
      }
    }
    report.waits().sort(Comparator.comparing(wait -> wait.holds().isEmpty()));
    return report;
  }

  /** Takes in a reading. Returns the waits of each suspected deadlock that has one of ours. */
  private List<ReportedWait> suspects(WaitReports stored, long received) {
    Report all = Report.merge(stored);
    wanted = all.wanted();
    storeTime = stored.now();
    blocked.values().forEach(thread -> thread.seenBy(storeTime, received));
    return DeadlockSearch.suspected(all).stream()
        .map(Deadlock::waits)
        .filter(waits -> waits.stream().anyMatch(wait -> blocked.containsKey(wait.id())))
        .flatMap(List::stream)
        .toList();
  }

  private void endRound(long start, @Nullable List<Deadlock> found, @Nullable Throwable failure) {
    // A round with no blocked thread has withdrawn the report, or left it to expire.
    running = !blocked.isEmpty() || !arrivals.isEmpty();
    if (running) {
      boolean holding =
          !arrivals.isEmpty() || blocked.values().stream().anyMatch(BlockedThread::holdsAnything);
      services
          .timers()
          .after(holding ? PAUSE : PAUSE_WITHOUT_HOLDS, () -> worker.execute(this::round));
    }
    if (failure != null) {
      services.reports().deadlockSearchFailed(Futures.causeOf(failure));
    }
    long until = start + FINDINGS_LAST;
    Set<String> inDeadlock = new HashSet<>();
    if (found != null && services.now() - until < 0) {
      for (Deadlock deadlock : found) {
        if (deadlock.waits().stream()
            .map(wait -> blocked.get(wait.id()))
            .noneMatch(thread -> thread != null && thread.call.isDone())) {
          deadlock.waits().forEach(wait -> inDeadlock.add(wait.id()));
          actOn(deadlock, until);
        }
      }
    }
    for (BlockedThread thread : blocked.values()) {
      if (!inDeadlock.contains(thread.id)) {
        thread.call.setDeadlock(null, until);
      }
    }
  }

  private void actOn(Deadlock deadlock, long until) {
    String chosen = deadlock.chosen().id();
    for (ReportedWait wait : deadlock.waits()) {
      BlockedThread thread = blocked.get(wait.id());
      if (thread == null) {
        continue;
      }
      Refusal.Deadlock refusal =
          new Refusal.Deadlock(
              () -> {
                Circle circle = deadlock.circleFrom(wait);
                return services.reports().deadlocked(thread.call, circle.locks(), circle.text());
              });
      thread.call.setDeadlock(refusal, until);
      if (wait.id().equals(chosen) && thread.markLogged()) {
        services.reports().deadlock(deadlock.circleFrom(wait).text(), wait.refusable());
        if (wait.refusable()) {
          thread.call.refuse(refusal);
        }
      }
    }
  }
}
