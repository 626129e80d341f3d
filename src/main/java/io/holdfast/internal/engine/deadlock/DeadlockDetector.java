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
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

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

  /** Every manager reads all reports, so the more there is to read, the longer each pauses. */
  private static final long PAUSE_PER_KILOBYTE = 3 * Timing.MILLI;

  /** A round goes on without the locks that take longer to read, as on a silent Cluster node. */
  private static final long WAIT_FOR_LOCKS = 250 * Timing.MILLI;

  /** For how long after the start of a round its findings are acted on. */
  private static final long FINDINGS_LAST = WaitReports.LIFE_MILLIS * Timing.MILLI;

  private final Engine engine;
  private final Services services;
  private final Deadlocks setting;
  private final DeadlockSearch search;
  private final Executor worker;
  private final AtomicLong lastNumber = new AtomicLong();
  private final List<BlockedThread> arrivals = new ArrayList<>();
  private final Map<String, BlockedThread> blocked = new LinkedHashMap<>();
  private boolean running;
  private boolean warnedOfLimit;

  // From the latest reading.
  private Wanted wanted = new Wanted();
  private long storeTime;
  private int storedBytes;

  public DeadlockDetector(Engine engine) {
    this.engine = engine;
    services = engine.services;
    setting = services.settings().deadlocks();
    search = new DeadlockSearch(engine.store());
    worker = services.threads().newSerial(Integer.MAX_VALUE);
  }

  /** An asynchronous call blocks no thread, so it is in no circle. */
  @Override
  public void waiting(Acquisition call, Caller caller) {
    if (setting != Deadlocks.OFF && caller.executor() instanceof CallerThread thread) {
      long since = services.now();
      if (!call.callWait().isOver(since + LONG_WAIT)) {
        thread.ifStillWaitingAt(since + LONG_WAIT, () -> tryToWatch(call, since, caller));
      }
    }
  }

  /** Asking the container for its transactions may fail, and the wait must go on regardless. */
  private void tryToWatch(Acquisition call, long since, Caller caller) {
    try {
      watch(call, since, caller);
    } catch (RuntimeException | Error e) {
      services.reports().deadlockSearchFailed(e);
    }
  }

  /** Runs on the blocked thread. */
  private void watch(Acquisition call, long since, Caller caller) {
    if (call.isDone()) {
      return;
    }
    String id = engine.client + ":" + lastNumber.incrementAndGet();
    boolean refusable = caller.refusable() && setting == Deadlocks.REFUSE;
    BlockedThread thread = new BlockedThread(id, engine, call, since, refusable);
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
    long until = services.now() + FINDINGS_LAST;
    Futures.whenDone(
        Futures.attempt(this::exchange).thenComposeAsync(this::confirm, worker),
        (found, failure) -> {
          worker.execute(
              () -> {
                scheduleNextRound();
                actOn(found != null && services.now() - until < 0 ? found : List.of(), until);
              });
          if (failure != null) {
            services.reports().deadlockSearchFailed(Futures.causeOf(failure));
          }
        });
  }

  /** Completes with the waits of each suspected deadlock that has one of ours. */
  private CompletableFuture<List<ReportedWait>> exchange() {
    admitArrivals();
    blocked.values().removeIf(thread -> thread.call.isDone());
    Report.Encoded own = report().encode();
    long sent = services.now();
    return engine
        .store()
        .exchangeReports(own.bytes())
        .thenCompose(
            stored -> {
              long received = services.now();
              return CompletableFuture.supplyAsync(
                  () -> takeIn(stored, sent, received, own), worker);
            });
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

  /** If not all fit, the threads that hold something come first, and of those the newest. */
  private Report report() {
    Report report = new Report(new Wanted(), new ArrayList<>());
    List<BlockedThread> newestFirst = new ArrayList<>(blocked.values());
    Collections.reverse(newestFirst);
    for (BlockedThread thread : newestFirst) {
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

  private List<ReportedWait> takeIn(
      WaitReports stored, long sent, long received, Report.Encoded own) {
    Report all = Report.merge(stored);
    wanted = all.wanted();
    storeTime = stored.now();
    storedBytes = stored.reports().stream().mapToInt(WaitReports::roomFor).sum();
    blocked.values().forEach(thread -> thread.seenBy(storeTime, sent, received));
    boolean kept =
        own.bytes().length == 0
            || stored.reports().stream().anyMatch(report -> Arrays.equals(report, own.bytes()));
    if (!(kept && own.whole()) && !warnedOfLimit) {
      warnedOfLimit = true;
      services.reports().deadlockSearchIncomplete();
    }
    return DeadlockSearch.suspects(all, wait -> blocked.containsKey(wait.id()));
  }

  private CompletableFuture<List<Deadlock>> confirm(List<ReportedWait> suspects) {
    CompletableFuture<Boolean> read =
        search.read(suspects, storeTime, services.now()).handle((done, failure) -> true);
    return services
        .timers()
        .atMost(WAIT_FOR_LOCKS, read, false)
        .thenApplyAsync(inTime -> search.confirmed(suspects), worker);
  }

  /** A round with no blocked thread is the last. It withdrew the report, or left it to expire. */
  private void scheduleNextRound() {
    running = !blocked.isEmpty() || !arrivals.isEmpty();
    if (running) {
      boolean inTheWay =
          !arrivals.isEmpty()
              || blocked.values().stream()
                  .anyMatch(thread -> thread.holdsAnything() || thread.mayHoldUpReader(wanted));
      long pause =
          Math.max(inTheWay ? PAUSE : PAUSE_WITHOUT_HOLDS, PAUSE_PER_KILOBYTE * storedBytes / 1024);
      services.timers().after(pause, () -> worker.execute(this::round));
    }
  }

  private void actOn(List<Deadlock> found, long until) {
    Set<String> inDeadlock = new HashSet<>();
    for (Deadlock deadlock : found) {
      if (deadlock.waits().stream().noneMatch(this::hasEndedHere)) {
        deadlock.waits().forEach(wait -> inDeadlock.add(wait.id()));
        tellCalls(deadlock, until);
      }
    }
    for (BlockedThread thread : blocked.values()) {
      if (!inDeadlock.contains(thread.id) && !thread.isOverAt(storeTime)) {
        thread.call.setDeadlock(null, until);
      }
    }
  }

  private boolean hasEndedHere(ReportedWait wait) {
    BlockedThread thread = blocked.get(wait.id());
    return thread != null && thread.call.isDone();
  }

  private void tellCalls(Deadlock deadlock, long until) {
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
      if (wait.id().equals(chosen) && (thread.markLogged() || wait.refusable())) {
        services.reports().deadlock(deadlock.circleFrom(wait).text(), wait.refusable());
        if (wait.refusable()) {
          thread.call.refuse(refusal);
        }
      }
    }
  }
}
