package io.holdfast.it.faults;

import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.servers.Deployment;
import io.holdfast.it.faults.worker.Names;
import io.holdfast.it.faults.worker.Protocol.Order;
import io.holdfast.it.faults.worker.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The worker JVMs of one round. Each has a place with a network of its own. */
final class Workers {
  static final int COUNT = 3;

  private final List<Network> networks = new ArrayList<>();
  private final List<WorkerProcess> processes = new ArrayList<>();
  private final Map<String, String> settings;
  private final Worker.Lock lock;
  private final Random seeds;
  private final History history;
  private final Resource resource;
  private final Path logs;
  private int launched;

  Workers(Deployment deployment, Worker.Lock lock, long seed, History history, Path logs) {
    this.lock = lock;
    this.seeds = new Random(seed);
    this.history = history;
    this.resource = new Resource(history);
    this.logs = logs;
    settings = new HashMap<>(deployment.settings());
    settings.put("holdfast.lease", Worker.LEASE.toString());
    settings.put("holdfast.timeout", "400ms");
    for (int place = 0; place < COUNT; place++) {
      networks.add(new Network(deployment.endpoints()));
    }
  }

  /** Starts the workers, which rest until they are told to work. */
  void start() throws InterruptedException {
    for (int place = 0; place < COUNT; place++) {
      processes.add(launch(place));
      get(place).awaitDone();
    }
  }

  WorkerProcess get(int place) {
    return processes.get(place);
  }

  Network network(int place) {
    return networks.get(place);
  }

  Resource resource() {
    return resource;
  }

  void order(Order order) throws InterruptedException {
    processes.forEach(worker -> worker.order(order));
    for (WorkerProcess worker : processes) {
      worker.awaitDone();
    }
  }

  /** The locks that all want, and each present worker's own. */
  List<String> briefLocks() {
    List<String> locks = new ArrayList<>(Names.contended(settings));
    processes.forEach(worker -> locks.add(Names.own(worker.name())));
    return locks;
  }

  boolean wasGranted(String lockName, long notBefore) {
    return processes.stream().anyMatch(worker -> worker.wasGranted(lockName, notBefore));
  }

  void kill(int place) throws InterruptedException {
    WorkerProcess worker = get(place);
    worker.kill();
    try {
      Files.writeString(logs.resolve(worker.name() + ".log"), worker.jvm().errors());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts a new worker to work in a killed one's place. */
  void replace(int place) throws InterruptedException {
    processes.set(place, launch(place));
    get(place).awaitDone();
    get(place).order(Order.WORK);
    get(place).awaitDone();
  }

  void stop() throws InterruptedException {
    for (int place = 0; place < processes.size(); place++) {
      kill(place);
    }
    networks.forEach(Network::close);
  }

  private WorkerProcess launch(int place) {
    launched++;
    String name = "worker" + launched;
    String seed = Long.toString(seeds.nextLong());
    List<String> arguments =
        new ArrayList<>(List.of(name, seed, lock.name(), network(place).routes()));
    settings.forEach((key, value) -> arguments.add(key + "=" + value));
    arguments.add("holdfast.node=" + name);
    return new WorkerProcess(name, arguments, history, resource);
  }
}
