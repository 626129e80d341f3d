package io.holdfast.it.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.it.faults.history.Checker;
import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.Event.LeftOver;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.history.Report;
import io.holdfast.it.faults.servers.Deployment;
import io.holdfast.it.faults.servers.Fault;
import io.holdfast.it.faults.servers.Topology;
import io.holdfast.it.faults.worker.Names;
import io.holdfast.it.faults.worker.Protocol.Order;
import io.holdfast.it.faults.worker.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * One topology under one schedule. Each pass injects all the faults, in an order that the seed
 * chooses. A fault may be a {@linkplain CombinedFaults combination}. The next comes only once every
 * lock has been granted again, and after each pass the workers rest and are audited.
 */
final class Round {
  static final Duration LONGEST_RECOVERY = Duration.ofMinutes(1);
  private static final Duration LONGEST_LINGERING = Duration.ofSeconds(10);
  private static final Duration LONGEST_SUSPENSION = Duration.ofHours(1);

  private final Options options;

  private final Deployment deployment;
  private final Workers workers;
  private final History history;
  private final String label;
  private Duration suspended = Duration.ZERO;

  private Round(
      Options options, Deployment deployment, Workers workers, History history, String label) {
    this.options = options;
    this.deployment = deployment;
    this.workers = workers;
    this.history = history;
    this.label = label;
  }

  /** Runs the faults with the chosen names, and checks the history that it has written. */
  static Report run(Options options, Topology topology, Worker.Lock lock, Predicate<String> chosen)
      throws IOException, InterruptedException {
    Path file = options.history(topology);
    Path directory = Files.createDirectories(options.output().resolve(topology.toString()));
    Random random = new Random(options.seed() * 31 + topology.toString().hashCode());
    try (History history = new History(file);
        Deployment deployment = topology.start()) {
      Workers workers = new Workers(deployment, lock, random.nextLong(), history, directory);
      List<Fault> faults =
          new CommonFaults(workers, deployment.servers()).passWith(deployment.faults(), history);
      faults.removeIf(fault -> !chosen.test(fault.name()));
      try {
        new Round(options, deployment, workers, history, topology.toString()).play(faults, random);
      } catch (RuntimeException e) {
        e.printStackTrace();
        history.add(new Failed("the round ended early: " + e));
      } finally {
        workers.stop();
      }
    }
    return Checker.check(History.read(file));
  }

  private void play(List<Fault> faults, Random random) throws InterruptedException {
    workers.start();
    long start = System.nanoTime();
    boolean first = true;
    while (first || hasTimeLeft(start)) {
      work();
      Collections.shuffle(faults, random);
      for (Fault fault : faults) {
        // The first pass always runs to its end, so that every kind of fault is met.
        if (first || hasTimeLeft(start)) {
          suspendIfAsked();
          inject(fault, new Random(random.nextLong()));
        }
      }
      first = false;
      audit();
    }
    workers.order(Order.CLOSE);
    say("ran for " + since(start).minus(suspended).toSeconds() + " s");
  }

  private void work() throws InterruptedException {
    workers.order(Order.WORK);
    awaitGrants(System.nanoTime());
  }

  private void inject(Fault fault, Random random) throws InterruptedException {
    List<String> timed = workers.briefLocks();
    long began = System.nanoTime();
    long ended = began;
    long repaired = began;
    say(fault.name());
    try {
      Fault.Repair repair = fault.action().inject(random);
      ended = System.nanoTime();
      repair.run();
      repaired = System.nanoTime();
    } finally {
      timed.retainAll(workers.briefLocks());
      history.add(new Injected(fault.name(), fault.keepsWrites(), began, ended, repaired, timed));
    }
    if (!fault.keepsWrites()) {
      // Holds that Redis has forgotten last a lease at most, and must not be put down to the next.
      Fault.sleepLeases(1);
    }
    awaitGrants(repaired);
  }

  private void awaitGrants(long notBefore) throws InterruptedException {
    List<String> missing = workers.briefLocks();
    missing.add(Names.LONG);
    BooleanSupplier allGranted =
        () -> {
          missing.removeIf(lock -> workers.wasGranted(lock, notBefore));
          return missing.isEmpty();
        };
    if (!poll(LONGEST_RECOVERY, allGranted)) {
      throw new IllegalStateException("No grant in " + LONGEST_RECOVERY + " of " + missing);
    }
  }

  /** Leaves the workers at rest, having seen that no call hangs and nothing is left behind. */
  private void audit() throws InterruptedException {
    workers.order(Order.REST);
    if (!poll(LONGEST_LINGERING, () -> keys().isEmpty())) {
      keys().forEach(key -> history.add(new LeftOver("key " + key)));
    }
    workers.order(Order.COUNT);
  }

  /** All keys but the token counters, which are meant to stay and alone have the byte 0xFF. */
  private List<String> keys() {
    return deployment.servers().stream()
        .flatMap(server -> server.call(redis -> redis.keys(new byte[] {'*'})).stream())
        .map(key -> new String(key, ISO_8859_1))
        .filter(key -> key.indexOf(0xFF) < 0)
        .toList();
  }

  private void suspendIfAsked() throws InterruptedException {
    if (options.isSuspended()) {
      long start = System.nanoTime();
      say("suspended");
      workers.order(Order.REST);
      poll(LONGEST_SUSPENSION, () -> !options.isSuspended());
      work();
      suspended = suspended.plus(since(start));
    }
  }

  private boolean hasTimeLeft(long start) {
    return since(start).minus(suspended).compareTo(options.duration()) < 0;
  }

  private void say(String what) {
    System.out.printf("%tT %s: %s%n", LocalTime.now(ZoneId.systemDefault()), label, what);
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private static boolean poll(Duration limit, BooleanSupplier condition)
      throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (since(start).compareTo(limit) > 0) {
        return false;
      }
      Thread.sleep(100);
    }
    return true;
  }
}
