package io.holdfast.it.faults;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.it.faults.history.Event.Part;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.servers.Fault;
import io.holdfast.it.faults.servers.Fault.Repair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Puts two or three faults in force at once: at most one each of a worker, the network and Redis,
 * so that none undoes another.
 *
 * <p>The main fault comes once. The others begin just before it and are repeated, with gaps, until
 * it is repaired, so that they meet every stage of a long failover.
 *
 * <p>A fault of a worker or of its network cannot make Redis lose a write. A combination therefore
 * keeps writes exactly if its main fault does.
 */
record CombinedFaults(List<Fault> ofWorkers, List<Fault> ofNetwork, History history) {
  /** The longest time from the start of one fault to that of the next, in leases. */
  private static final double LONGEST_HEAD_START = 0.4;

  /** One combination for each of these faults of Redis, and one that leaves Redis alone. */
  List<Fault> around(List<Fault> ofRedis) {
    List<Fault> all = new ArrayList<>();
    all.add(Fault.keepingWrites("Client and network faults at once", this::withoutRedis));
    for (Fault main : ofRedis) {
      String name = main.name() + ", with other faults";
      all.add(new Fault(name, main.keepsWrites(), random -> withOneOrTwo(main, random)));
    }
    return all;
  }

  private Repair withoutRedis(Random random) throws InterruptedException {
    List<Fault> two = oneOfEach(random);
    return inject(two.get(0), two.subList(1, 2), random);
  }

  private Repair withOneOrTwo(Fault main, Random random) throws InterruptedException {
    return inject(main, oneOfEach(random).subList(0, random.nextInt(1, 3)), random);
  }

  private List<Fault> oneOfEach(Random random) {
    List<Fault> two = new ArrayList<>();
    two.add(ofWorkers.get(random.nextInt(ofWorkers.size())));
    two.add(ofNetwork.get(random.nextInt(ofNetwork.size())));
    Collections.shuffle(two, random);
    return two;
  }

  /** Returns once all are repaired. */
  private Repair inject(Fault main, List<Fault> others, Random random) throws InterruptedException {
    CountDownLatch mainRepaired = new CountDownLatch(1);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Void>> running = new ArrayList<>();
    try {
      for (Fault other : others) {
        // With a generator each, the threads' timing does not change what the seed chooses.
        Random own = new Random(random.nextLong());
        running.add(
            threads.submit(
                () -> {
                  do {
                    injectPart(other, own);
                  } while (!mainRepaired.await(Fault.length(own).toNanos(), NANOSECONDS));
                  return null;
                }));
        Fault.sleepLeases(random.nextDouble(LONGEST_HEAD_START));
      }
      injectPart(main, random);
    } finally {
      // Also after a failure, or a worker could be started after the round has stopped them all.
      mainRepaired.countDown();
      threads.shutdown();
      threads.awaitTermination(Long.MAX_VALUE, NANOSECONDS);
    }
    for (Future<Void> other : running) {
      try {
        other.get();
      } catch (ExecutionException e) {
        throw new IllegalStateException(e.getCause());
      }
    }
    return Repair.NONE;
  }

  private void injectPart(Fault fault, Random random) throws InterruptedException {
    long began = System.nanoTime();
    try {
      fault.action().inject(random).run();
    } finally {
      history.add(new Part(fault.name(), fault.keepsWrites(), began, System.nanoTime()));
    }
  }
}
