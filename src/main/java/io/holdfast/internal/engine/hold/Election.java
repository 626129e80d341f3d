package io.holdfast.internal.engine.hold;

import static io.holdfast.internal.concurrent.Futures.whenDone;

import io.holdfast.Leadership;
import io.holdfast.LockLostException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.engine.runtime.Services;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Wait;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.text.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One candidacy: a loop that waits for a fair lock, runs the task, releases the lock and pauses.
 * Only the task occupies a thread.
 *
 * <pre>
 * New      -> Standing   it is started
 * Standing -> Leading    the lock is granted
 * Standing -> Pausing    Redis refuses us, or an earlier task for this name still runs here
 * Leading  -> Pausing    the task has ended, and the lock is released
 * Pausing  -> Standing
 * any      -> Ended      it is closed, and its wait is undone, or its task has ended or is overdue
 * </pre>
 */
public final class Election implements Leadership {
  private static final long SHORTEST_PAUSE = 1_000 * Timing.MILLI;
  private static final long LONGEST_PAUSE = 30_000 * Timing.MILLI;

  private sealed interface State {}

  private record New() implements State {}

  private record Standing(Caller caller) implements State {}

  private record Leading(LeaderHold hold) implements State {}

  private record Pausing(Timers.Timer timer) implements State {}

  private record Ended() implements State {}

  private final SingleLock lock;
  private final Task task;
  private final Elections elections;
  private final Services services;
  private final String threadName;

  // Written under the monitor.
  private volatile State state = new New();
  private boolean closed;
  private Timers.@Nullable Timer graceEnd;

  // Only the loop writes these, and its steps follow one another.
  private volatile @Nullable Thread taskThread;
  private volatile long pauseAfterFailure = SHORTEST_PAUSE;
  private volatile boolean wasRefused;

  public Election(SingleLock lock, Task task, Elections elections) {
    this.lock = lock;
    this.task = task;
    this.elections = elections;
    services = lock.engine().services;
    threadName = "holdfast-leader-" + Text.printable(lock.name());
  }

  /** Is called once. Returns false if this election is closed, or the shutdown has begun. */
  public boolean start() {
    if (!elections.add(this)) {
      stepDown(0);
      return false;
    }
    return stand();
  }

  private boolean stand() {
    // The longest timed wait, because an untimed one gives up its place during an outage.
    Wait wait = new Wait(threadName, services.now(), Timing.NEVER - 1);
    Caller caller = new Caller(null, wait, services.threads()::callBack, Io.BACKGROUND, false);
    if (!become(new Standing(caller))) {
      end();
      return false;
    }
    Probe probe = services.observations().observer.begin(lock.options().label(), "leader");
    whenDone(
        Futures.attempt(() -> acquire(caller)),
        (hold, failure) -> {
          if (failure == null) {
            services.observations().tell(probe::granted, () -> elected(hold, probe));
          } else {
            notElected(Futures.causeOf(failure), probe);
          }
        });
    return true;
  }

  private CompletableFuture<LeaderHold> acquire(Caller caller) {
    LeaderHold hold = new LeaderHold(lock, caller);
    return lock.engine().start(hold.acquisition, null).thenApply(granted -> hold);
  }

  private void notElected(Throwable failure, Probe probe) {
    services.observations().tell(() -> Locking.report(probe, failure));
    if (!wasRefused && !isClosed()) {
      services.reports().cannotStand(lock.name(), failure);
    }
    wasRefused = true;
    pause(SHORTEST_PAUSE);
  }

  private void elected(LeaderHold hold, Probe probe) {
    wasRefused = false;
    hold.open(probe);
    if (!elections.beginRun(lock.name())) {
      release(hold, SHORTEST_PAUSE);
      return;
    }
    Run run = new Run(hold);
    if (become(new Leading(hold))) {
      Runnable interrupt = services.threads().start(threadName, run::runTask, run::finish);
      whenDone(hold.stop, (stopped, none) -> interrupt.run());
    } else {
      run.finish(null);
    }
  }

  /** One run of the task. */
  private final class Run {
    private final LeaderHold hold;
    private final long start = services.now();
    private @Nullable Throwable taskFailure;

    Run(LeaderHold hold) {
      this.hold = hold;
    }

    void runTask() {
      taskThread = Thread.currentThread();
      try {
        if (hold.isValid()) {
          task.run(hold);
        }
      } catch (Throwable thrown) {
        // These are how a task that was told to stop usually ends.
        boolean stopped =
            thrown instanceof InterruptedException || thrown instanceof LockLostException;
        taskFailure = stopped && !hold.isValid() ? null : thrown;
      } finally {
        taskThread = null;
      }
    }

    void finish(@Nullable Throwable notStarted) {
      Throwable failure = notStarted != null ? notStarted : taskFailure;
      elections.endRun(lock.name());
      boolean keepsFailing = failure != null && services.now() - start < LONGEST_PAUSE;
      long pause = keepsFailing ? pauseAfterFailure : SHORTEST_PAUSE;
      pauseAfterFailure = failure == null ? SHORTEST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
      if (failure != null) {
        services
            .reports()
            .leaderFailed(lock.name(), isClosed() ? null : Duration.ofNanos(pause), failure);
      }
      release(hold, pause);
    }
  }

  private void release(LeaderHold hold, long pause) {
    whenDone(hold.leave(), (loss, none) -> pause(pause));
  }

  private void pause(long nanos) {
    synchronized (this) {
      if (!closed) {
        state =
            new Pausing(
                services.timers().after(nanos, () -> services.threads().callBack(this::stand)));
        return;
      }
    }
    end();
  }

  private synchronized boolean become(State next) {
    if (!closed) {
      state = next;
    }
    return !closed;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private void end() {
    synchronized (this) {
      state = new Ended();
      if (graceEnd != null) {
        graceEnd.cancel();
      }
    }
    elections.remove(this);
  }

  /** Closes this election, and does not wait. A running task keeps the lock for the grace. */
  void stepDown(long grace) {
    State last;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      last = state;
      if (last instanceof Leading leading) {
        graceEnd = services.timers().after(grace, () -> abandon(leading.hold()));
      }
    }
    if (last instanceof Standing standing) {
      standing.caller().cancel();
    } else if (last instanceof Leading leading) {
      leading.hold().stepDown();
    } else {
      if (last instanceof Pausing pausing) {
        pausing.timer().cancel();
      }
      end();
    }
  }

  /** Stops the renewal. The lock expires, unless the task returns first and so releases it. */
  private void abandon(LeaderHold hold) {
    if (hold.acquisition.stopRenewing()) {
      services.reports().leaderOverdue(lock.name());
    }
    end();
  }

  boolean isCalledByTask() {
    return taskThread == Thread.currentThread();
  }

  @Override
  public boolean isLeader() {
    return state instanceof Leading leading && leading.hold().isValid();
  }

  @Override
  public void close() {
    long grace = Timing.nanos(services.settings().shutdownGrace());
    stepDown(grace);
    if (!isCalledByTask()) {
      services.threads().waitUntil(() -> state instanceof Ended, grace);
    }
  }

  @Override
  public String toString() {
    return "Leadership of '" + Text.printable(lock.name()) + "'";
  }
}
