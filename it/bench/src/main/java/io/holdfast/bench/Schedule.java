package io.holdfast.bench;

import io.holdfast.bench.Client.Mutex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * Requests for locks that arrive at set times, however slowly the earlier ones are served.
 *
 * <p>A wait counts from the time at which the request was due, and not from when a thread got to
 * it. So a stall shows in every request that it held up, and there is no coordinated omission.
 */
record Schedule(List<Schedule.Arrival> arrivals) {
  /** Time for the threads to get ready, so that the first requests do not wait for that. */
  private static final long LEAD_NANOS = 20_000_000;

  /** A request, which is due {@code nanos} after the start. */
  record Arrival(long nanos, int manager, int name) {}

  /** One thread of a manager, with its mutex for each name. */
  record Worker(int manager, List<Mutex> mutexes) {}

  /** Poisson arrivals, each at a random manager and for a random name. There is at least one. */
  static Schedule random(long seed, int perSecond, Duration length, int managers, int names) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Arrival> arrivals = new ArrayList<>();
    long nanos = 0;
    do {
      nanos += (long) (-Math.log(1 - random.nextDouble()) * 1e9 / perSecond);
      arrivals.add(new Arrival(nanos, random.nextInt(managers), random.nextInt(names)));
    } while (nanos < length.toNanos());
    return new Schedule(arrivals);
  }

  /**
   * Serves every request, and returns the nanoseconds from when each was due until it had its lock.
   * Fails if a lock call fails or hangs, or if two threads hold one name at once.
   */
  Histogram play(List<Worker> workers, Runnable work)
      throws InterruptedException, ExecutionException, TimeoutException {
    Map<Integer, Queue<Arrival>> byManager = new HashMap<>();
    workers.forEach(worker -> byManager.put(worker.manager(), new ConcurrentLinkedQueue<>()));
    arrivals.forEach(arrival -> byManager.get(arrival.manager()).add(arrival));
    Set<Integer> held = ConcurrentHashMap.newKeySet();
    CompletableFuture<Long> start = new CompletableFuture<>();
    List<FutureTask<Histogram>> tasks = new ArrayList<>();
    for (Worker worker : workers) {
      Queue<Arrival> queue = byManager.get(worker.manager());
      FutureTask<Histogram> task = new FutureTask<>(() -> serve(worker, queue, start, held, work));
      Thread thread = new Thread(task, "worker-" + tasks.size());
      thread.setDaemon(true);
      thread.start();
      tasks.add(task);
    }
    start.complete(System.nanoTime() + LEAD_NANOS);
    TimeUnit.NANOSECONDS.sleep(arrivals.get(arrivals.size() - 1).nanos());

    Histogram waits = Round.histogram();
    for (FutureTask<Histogram> task : tasks) {
      waits.add(task.get(Round.STUCK_SECONDS, TimeUnit.SECONDS));
    }
    return waits;
  }

  private static Histogram serve(
      Worker worker,
      Queue<Arrival> queue,
      CompletableFuture<Long> start,
      Set<Integer> held,
      Runnable work) {
    Histogram waits = Round.histogram();
    long began = start.join();
    for (Arrival arrival = queue.poll(); arrival != null; arrival = queue.poll()) {
      long due = began + arrival.nanos();
      parkUntil(due);
      Mutex mutex = worker.mutexes().get(arrival.name());
      mutex.lock().run();
      try {
        waits.recordValue(System.nanoTime() - due);
        boolean alone = held.add(arrival.name());
        work.run();
        held.remove(arrival.name());
        if (!alone) {
          throw new IllegalStateException("Two threads held the lock at once in steady");
        }
      } finally {
        mutex.unlock().run();
      }
    }
    return waits;
  }

  /** A lock may have left the thread a permit, so one park is not enough. */
  static void parkUntil(long due) {
    for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }
}
