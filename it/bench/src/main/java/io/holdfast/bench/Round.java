package io.holdfast.bench;

import io.holdfast.bench.Client.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.Histogram;

/** One timed run of a workload by one contender, with a thread for each mutex. */
final class Round {
  private static final long WORK_NANOS = 20_000;

  /** Longer than any contender's lease, so that a missed wake-up shows as a wait, not an error. */
  static final long STUCK_SECONDS = 90;

  /**
   * What a round measured.
   *
   * @param pairs for each thread, the pairs that it finished before the round's end
   * @param allPairs those of all threads, and the ones that were under way at the end
   * @param waits the nanoseconds that each lock call took, on a contended workload
   */
  record Sample(double perSecond, List<Long> pairs, long allPairs, Histogram waits) {}

  private record Tally(long inTime, long all, Histogram waits) {}

  private final Workload workload;
  private final AtomicInteger inside = new AtomicInteger();
  private final CountDownLatch start = new CountDownLatch(1);
  private volatile boolean over;

  private Round(Workload workload) {
    this.workload = workload;
  }

  /** Fails if a lock call fails or hangs, or if two threads hold an exclusive lock at once. */
  static Sample run(Workload workload, List<Mutex> mutexes, Duration length)
      throws InterruptedException, ExecutionException, TimeoutException {
    return new Round(workload).measure(mutexes, length);
  }

  private Sample measure(List<Mutex> mutexes, Duration length)
      throws InterruptedException, ExecutionException, TimeoutException {
    List<FutureTask<Tally>> workers = new ArrayList<>();
    for (Mutex mutex : mutexes) {
      FutureTask<Tally> worker = new FutureTask<>(() -> work(mutex));
      Thread thread = new Thread(worker, "worker-" + workers.size());
      thread.setDaemon(true);
      thread.start();
      workers.add(worker);
    }
    long began = System.nanoTime();
    start.countDown();
    TimeUnit.NANOSECONDS.sleep(length.toNanos());
    over = true;
    double seconds = (System.nanoTime() - began) / 1e9;

    List<Long> pairs = new ArrayList<>();
    long all = 0;
    Histogram waits = histogram();
    for (FutureTask<Tally> worker : workers) {
      Tally tally = worker.get(STUCK_SECONDS, TimeUnit.SECONDS);
      pairs.add(tally.inTime());
      all += tally.all();
      waits.add(tally.waits());
    }
    return new Sample(pairs.stream().mapToLong(n -> n).sum() / seconds, pairs, all, waits);
  }

  private Tally work(Mutex mutex) throws InterruptedException {
    Histogram waits = histogram();
    boolean contended = workload.contended();
    start.await();
    long inTime = 0;
    while (true) {
      long asked = contended ? System.nanoTime() : 0;
      mutex.lock().run();
      long waited = 0;
      try {
        if (contended) {
          waited = System.nanoTime() - asked;
          workAlone();
        } else if (workload.oneName()) {
          spin();
        }
      } finally {
        mutex.unlock().run();
      }
      if (contended) {
        waits.recordValue(waited);
      }
      if (over) {
        return new Tally(inTime, inTime + 1, waits);
      }
      inTime++;
    }
  }

  private void workAlone() {
    boolean alone = inside.incrementAndGet() == 1;
    spin();
    inside.decrementAndGet();
    if (!alone) {
      throw new IllegalStateException("Two threads held the lock at once in " + workload.name());
    }
  }

  private static void spin() {
    long began = System.nanoTime();
    while (System.nanoTime() - began < WORK_NANOS) {
      Thread.onSpinWait();
    }
  }

  static Histogram histogram() {
    return new Histogram(TimeUnit.HOURS.toNanos(1), 2);
  }
}
