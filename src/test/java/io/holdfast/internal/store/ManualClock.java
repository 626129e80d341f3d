package io.holdfast.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Scheduler;
import io.holdfast.internal.concurrent.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/** Time that passes only when a test says so, and timers that run on the test's thread. */
public final class ManualClock implements Scheduler {
  private static final long EPOCH_MICROS = 1_800_000_000_000_000L;

  private final AtomicLong nanos = new AtomicLong();

  private final Random random = new Random(1);

  private final Timers timers = new Timers(new Idle(), nanos::get);

  private volatile Executor executor = Runnable::run;

  /** Never runs what it is asked to. */
  private static final class Idle extends ScheduledThreadPoolExecutor {
    Idle() {
      super(0);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
      return null;
    }
  }

  @Override
  public Timers timers() {
    return timers;
  }

  @Override
  public RandomGenerator random() {
    return random;
  }

  @Override
  public void execute(Runnable task) {
    executor.execute(task);
  }

  /** Keeps back the tasks of callers' threads, until what it returns is run. */
  public Runnable stallCallers() {
    List<Runnable> stalled = new ArrayList<>();
    executor = stalled::add;
    return () -> {
      executor = Runnable::run;
      stalled.forEach(Runnable::run);
    };
  }

  /** A wait with a limit lets the time pass. Any other waits for another thread of the test. */
  @Override
  public void park(long limit) {
    if (limit < Timers.NEVER) {
      pass(1);
    } else {
      LockSupport.park(this);
    }
  }

  /** Microseconds since the epoch. */
  public long micros() {
    return EPOCH_MICROS + nanos.get() / 1_000;
  }

  public long millis() {
    return micros() / 1_000;
  }

  /** Lets time pass, running each timer in the millisecond in which it is due. */
  public void pass(long millis) {
    timers.runDue();
    for (long i = 0; i < millis; i++) {
      nanos.addAndGet(MILLISECONDS.toNanos(1));
      timers.runDue();
    }
  }

  /** Lets time pass with no timer running, as in a paused process. */
  public void skipMicros(long micros) {
    nanos.addAndGet(micros * 1_000);
  }
}
