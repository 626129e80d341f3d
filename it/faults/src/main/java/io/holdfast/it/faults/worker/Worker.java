package io.holdfast.it.faults.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.LockException;
import io.holdfast.it.faults.history.Event.Counted;
import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.LeftOver;
import io.holdfast.it.faults.worker.Protocol.Order;
import io.holdfast.it.faults.worker.Workload.Lane;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;

/** A client process. It works until it is told otherwise, and ends when its input does. */
public final class Worker {
  /** The lease of renewed holds. Faults last about this long, so it sets the pace of a run. */
  public static final Duration LEASE = Duration.ofSeconds(1);

  private static final int CONNECTIONS_PER_SERVER = 4;
  private static final int THREADS_PER_SERVER = 8;

  /** For the watchdog, and for callback threads, which stay a while after a burst. */
  private static final int SPARE_THREADS = 24;

  /** Which lock a worker uses. */
  public enum Lock {
    HOLDFAST,
    BROKEN
  }

  private final String name;
  private final int servers;
  private final Coordinator coordinator = new Coordinator();

  /** The threads that the lock did not start. */
  private final Set<Thread> ownThreads = new HashSet<>(Thread.getAllStackTraces().keySet());

  private final Workload workload;
  private final List<Lane> lanes;

  /** A lane takes a permit for each round, so whoever has them all knows that all lanes rest. */
  private final Semaphore rounds = new Semaphore(0, true);

  private Worker(String name, Lock lock, int servers, Map<String, String> settings) {
    this.servers = servers;
    this.name = name;
    this.workload =
        lock == Lock.BROKEN
            ? new BrokenLock(coordinator, name, settings)
            : new EveryKind(coordinator, name, settings);
    this.lanes = workload.lanes();
  }

  /** Takes a name, a seed, a {@link Lock}, the {@link Routes}, and settings as key=value. */
  public static void main(String[] args) throws InterruptedException {
    Routes routes = Routes.install(args[3]);
    Map<String, String> settings = new HashMap<>();
    for (String setting : List.of(args).subList(4, args.length)) {
      String[] pair = setting.split("=", 2);
      settings.put(pair[0], pair[1]);
    }
    new Worker(args[0], Lock.valueOf(args[2]), routes.servers(), settings)
        .serve(new Random(Long.parseLong(args[1])));
  }

  private void serve(Random seeds) throws InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> fail(e));
    for (int i = 0; i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      Random random = new Random(seeds.nextLong());
      Thread thread = new Thread(() -> repeat(lane, random), "lane-" + i);
      ownThreads.add(thread);
      thread.start();
    }
    while (true) {
      coordinator.tell(Protocol.DONE, "");
      switch (Order.valueOf(coordinator.nextOrder())) {
        case WORK -> rounds.release(lanes.size());
        case REST -> rest();
        case COUNT -> count();
        case CLOSE -> close();
      }
    }
  }

  private void repeat(Lane lane, Random random) {
    while (true) {
      rounds.acquireUninterruptibly();
      try {
        lane.round(random);
      } catch (Exception e) {
        Throwable cause = e instanceof ExecutionException ? e.getCause() : e;
        // Busy, unavailable and lost are all right answers to a fault.
        if (!(cause instanceof LockException)) {
          fail(e);
          return;
        }
      } finally {
        rounds.release();
      }
    }
  }

  private void rest() throws InterruptedException {
    if (!rounds.tryAcquire(lanes.size(), 30, SECONDS)) {
      coordinator.record(
          new Failed(name + " has a call that does not return; its log has the stacks"));
      Thread.getAllStackTraces()
          .forEach((thread, stack) -> System.err.println(thread + " " + List.of(stack)));
    }
  }

  /** The allowance is fixed, so whatever grows with the number of faults comes to exceed it. */
  private void count() {
    Counted counted = new Counted(name, threads().size(), Routes.connections());
    coordinator.record(counted);
    if (counted.connections() > CONNECTIONS_PER_SERVER * servers
        || counted.threads() > SPARE_THREADS + THREADS_PER_SERVER * servers) {
      coordinator.record(new LeftOver("more than an idle manager needs: " + counted + threads()));
    }
  }

  private void close() throws InterruptedException {
    workload.close();
    for (int i = 0; i < 40 && (!threads().isEmpty() || Routes.connections() > 0); i++) {
      MILLISECONDS.sleep(50);
    }
    threads()
        .forEach(thread -> coordinator.record(new LeftOver("thread " + thread + " of " + name)));
    int connections = Routes.connections();
    if (connections > 0) {
      coordinator.record(new LeftOver("connections of " + name + ": " + connections));
    }
  }

  private List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !ownThreads.contains(thread))
        .map(Thread::getName)
        .toList();
  }

  private void fail(Throwable e) {
    e.printStackTrace();
    coordinator.record(new Failed(name + " met " + e));
  }
}
