package io.holdfast.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs tasks that may block, so that none waits long for another.
 *
 * <p>A burst of quick tasks runs on a few threads. While slow tasks hold up the queue, the pool
 * grows ever faster and with no limit: at any limit, the blocked tasks could all be waiting for one
 * that is still queued. Tasks that keep the processors busy are the exception. More threads would
 * not speed them up, and would starve renewal, so they get another thread only if none ends.
 */
final class CallbackPool implements Executor {
  static final int FEW = 2;

  private static final long CHECK_NANOS = MILLISECONDS.toNanos(10);
  private static final long QUICK_NANOS = MILLISECONDS.toNanos(1);

  private static final long STALL_NANOS = MILLISECONDS.toNanos(500);

  /** The queue moves well if this many quick tasks end between two checks. */
  private static final int GOOD_PROGRESS = 20;

  /** A slow task takes back the progress of this many quick ones. */
  private static final int SLOW_TASK_PENALTY = 10;

  private final ThreadPoolExecutor workers;
  private final Executor supervisor;
  private final AtomicLong submitted = new AtomicLong();
  private final AtomicLong started = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();
  private final AtomicLong progress = new AtomicLong();
  private final Set<Thread> busy = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean supervised = new AtomicBoolean();

  /** Starting threads takes time, so the supervisor is a thread that nothing else needs. */
  CallbackPool(ThreadPoolExecutor workers, Executor supervisor) {
    this.workers = workers;
    this.supervisor = supervisor;
  }

  @Override
  public void execute(Runnable task) {
    submitted.incrementAndGet();
    workers.execute(() -> run(task));
    // Checked after queueing, because later tasks may have taken every thread in the meantime.
    if (hasSeveralUnfinished() && needsSupervisor()) {
      supervisor.execute(this::supervise);
    }
  }

  private void run(Runnable task) {
    started.incrementAndGet();
    busy.add(Thread.currentThread());
    long start = System.nanoTime();
    try {
      task.run();
    } finally {
      progress.addAndGet(System.nanoTime() - start < QUICK_NANOS ? 1 : -SLOW_TASK_PENALTY);
      busy.remove(Thread.currentThread());
      ended.incrementAndGet();
    }
  }

  private boolean hasSeveralUnfinished() {
    long endedBefore = ended.get();
    return submitted.get() - endedBefore > 1;
  }

  private boolean needsSupervisor() {
    return !workers.getQueue().isEmpty() && supervised.compareAndSet(false, true);
  }

  private void supervise() {
    Workload workload = new Workload();
    int step = 1;
    long movedAt = System.nanoTime();
    do {
      long submittedBefore = submitted.get();
      long endedBefore = ended.get();
      long progressBefore = progress.get();
      Thread.interrupted();
      LockSupport.parkNanos(this, CHECK_NANOS);
      boolean heldUp =
          started.get() < submittedBefore && progress.get() - progressBefore < GOOD_PROGRESS;
      if (!heldUp) {
        step -= (step + 2) / 4;
      } else if (workload.crowdsProcessors(busy)) {
        // The threads beyond this number end with their present tasks.
        workers.setMaximumPoolSize(Workload.MOST_COMPUTING);
        step = 1;
      } else {
        step = 2 * Math.max(1, addThreads(step));
      }
      if (ended.get() > endedBefore) {
        movedAt = System.nanoTime();
      } else if (heldUp && System.nanoTime() - movedAt >= STALL_NANOS) {
        addThreads(1);
        movedAt = System.nanoTime();
      }
      supervised.set(false);
    } while (needsSupervisor());
  }

  /** Returns how many it added. */
  private int addThreads(int most) {
    int before = workers.getPoolSize();
    try {
      workers.setMaximumPoolSize(Integer.MAX_VALUE);
      workers.setCorePoolSize(before + most);
      workers.prestartCoreThread();
    } catch (OutOfMemoryError expected) {
      // The system has no more threads to give. The next check asks again.
    } finally {
      workers.setCorePoolSize(FEW);
    }
    return workers.getPoolSize() - before;
  }
}
