package io.holdfast.it.faults;

import static java.lang.Long.parseLong;

import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.Held;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.worker.Protocol;
import io.holdfast.it.faults.worker.Protocol.Order;
import io.holdfast.it.faults.worker.Worker;
import io.holdfast.testing.ChildJvm;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The coordinator's end of one {@link Worker}: serves its reads and writes, and records its holds.
 */
final class WorkerProcess {
  private static final Duration LONGEST_SILENCE = Duration.ofDays(1);

  private final String name;
  private final History history;
  private final Resource resource;
  private final ChildJvm jvm;
  private final Thread server = new Thread(this::serve, "worker-line");
  private final Semaphore done = new Semaphore(0);
  private final Map<String, Long> lastGrants = new ConcurrentHashMap<>();

  /** The holds that each thread has announced and not yet ended. Only {@link #server} uses it. */
  private final Map<String, List<Held>> open = new HashMap<>();

  private final AtomicBoolean pauseWanted = new AtomicBoolean();
  private volatile boolean killed;

  WorkerProcess(String name, List<String> arguments, History history, Resource resource) {
    this.name = name;
    this.history = history;
    this.resource = resource;
    jvm = ChildJvm.start(List.of("-Xmx64m"), Worker.class, arguments.toArray(String[]::new));
    server.start();
  }

  String name() {
    return name;
  }

  ChildJvm jvm() {
    return jvm;
  }

  boolean wasGranted(String lock, long notBefore) {
    return lastGrants.getOrDefault(lock, Long.MIN_VALUE) >= notBefore;
  }

  void order(Order order) {
    jvm.send(order.name());
  }

  /** Waits until the worker has started, or has carried out its order. */
  void awaitDone() throws InterruptedException {
    if (!done.tryAcquire(1, TimeUnit.MINUTES)) {
      throw new IllegalStateException(name + " does not answer");
    }
  }

  /** Stops the process when it has next found a hold valid, and before it writes. */
  void freezeBeforeWrite() throws InterruptedException {
    pauseWanted.set(true);
    awaitDone();
  }

  /** Kills the process, and returns once all that it said is recorded. */
  void kill() throws InterruptedException {
    killed = true;
    jvm.kill();
    server.join();
  }

  private void serve() {
    try {
      while (true) {
        String[] line = jvm.readLine(LONGEST_SILENCE).split("\t", 3);
        handle(line[0], line[1], line[2]);
      }
    } catch (RuntimeException | InterruptedException e) {
      if (!killed) {
        history.add(new Failed(name + " ended: " + e));
      }
    }
    // What a killed holder had is known to have been valid only when it began.
    open.values().forEach(holds -> holds.forEach(history::add));
  }

  private void handle(String verb, String thread, String rest) {
    String[] f = rest.split("\t", -1);
    switch (verb) {
      case Protocol.EVENT -> history.add(History.parse(rest));
      case Protocol.HOLDING -> {
        Held held = (Held) History.parse(rest);
        holdsOf(thread).add(held);
        lastGrants.merge(held.lock(), held.from(), Math::max);
      }
      case Protocol.VALID_UNTIL -> {
        holdsOf(thread).forEach(held -> history.add(held.validAt(parseLong(rest))));
        open.remove(thread);
      }
      case Protocol.READ -> reply(thread, resource.read(f[0], parseLong(f[1])));
      case Protocol.CHECKED -> {
        if (pauseWanted.compareAndSet(true, false)) {
          jvm.freeze();
          done.release();
        }
        reply(thread, "");
      }
      case Protocol.WRITE -> {
        resource.write(f[0], parseLong(f[1]), parseLong(f[2]), parseLong(f[3]));
        reply(thread, "");
      }
      case Protocol.DONE -> done.release();
      default -> throw new IllegalArgumentException("Unknown verb " + verb);
    }
  }

  private List<Held> holdsOf(String thread) {
    return open.computeIfAbsent(thread, none -> new ArrayList<>());
  }

  private void reply(String thread, String fields) {
    try {
      jvm.send(thread + "\t" + fields);
    } catch (UncheckedIOException e) {
      if (!killed) {
        throw e;
      }
    }
  }
}
