package io.holdfast.it.faults;

import static io.holdfast.it.faults.servers.Fault.keepingWrites;
import static org.awaitility.Awaitility.await;

import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.History;
import io.holdfast.it.faults.servers.Fault;
import io.holdfast.it.faults.servers.Fault.Repair;
import io.holdfast.it.faults.worker.Names;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;

/** The faults that are the same on every topology. None of them makes Redis lose a write. */
record CommonFaults(Workers workers, List<RedisServer> servers) {
  static final String PAUSE_BEFORE_WRITE = "Holder paused just before its write";

  /** A stretch with no fault, which gives the figures to compare the others with. */
  static final Fault NONE =
      keepingWrites(
          Injected.NONE,
          random -> {
            Fault.last(random);
            return Repair.NONE;
          });

  /**
   * One pass: these faults and the topology's own, alone and combined. Most of these come alone
   * twice, since they have many variants and cost far less than starting a JVM.
   */
  List<Fault> passWith(List<Fault> ofTopology, History history) {
    Fault kill = keepingWrites("Client killed", this::kill);
    Fault pause = keepingWrites("Client paused", this::pause);
    Fault pauseRedis = keepingWrites("Redis paused", this::pauseServers);
    Fault dropWakeUps = onRelays("Wake-ups dropped", Relay::discardSubscriberTraffic);
    List<Fault> ofLinks =
        List.of(
            onRelays("Connections refused", Relay::refuse),
            onRelays("Traffic dropped", Relay::blackHole),
            onRelays("Replies dropped", Relay::discardReplies),
            keepingWrites("Traffic delayed", this::delay));
    // This one is never combined, because it waits for holders that the other faults may stop.
    Fault pauseBeforeWrite = keepingWrites(PAUSE_BEFORE_WRITE, this::pauseBeforeWrite);

    List<Fault> pass = concat(ofTopology, List.of(NONE, kill, pauseBeforeWrite, dropWakeUps));
    List<Fault> twice = concat(ofLinks, List.of(pause, pauseRedis));
    pass.addAll(concat(twice, twice));
    CombinedFaults combined =
        new CombinedFaults(List.of(kill, pause), concat(ofLinks, List.of(dropWakeUps)), history);
    pass.addAll(combined.around(concat(ofTopology, List.of(pauseRedis))));
    return pass;
  }

  private Fault onRelays(String name, Consumer<Relay> harm) {
    return keepingWrites(name, random -> disturb(harm, random));
  }

  /**
   * The first worker is never killed, so whatever a manager leaks or gets stuck on adds up in it.
   */
  private Repair kill(Random random) throws InterruptedException {
    int place = random.nextInt(1, Workers.COUNT);
    workers.kill(place);
    return () -> workers.replace(place);
  }

  private Repair pause(Random random) throws InterruptedException {
    ChildJvm jvm = workers.get(random.nextInt(Workers.COUNT)).jvm();
    jvm.freeze();
    Fault.sleepLeases(random.nextDouble(0.5, 3));
    jvm.thaw();
    return Repair.NONE;
  }

  /** The pause that no lock can guard against. It lasts until a successor has written. */
  private Repair pauseBeforeWrite(Random random) throws InterruptedException {
    WorkerProcess worker = workers.get(random.nextInt(Workers.COUNT));
    worker.freezeBeforeWrite();
    long read = workers.resource().value(Names.MIXED);
    await("a paused holder is succeeded")
        .dontCatchUncaughtExceptions()
        .atMost(Round.LONGEST_RECOVERY)
        .until(() -> workers.resource().value(Names.MIXED) != read);
    worker.jvm().thaw();
    return Repair.NONE;
  }

  /** Up to twice the timeout each way, so some requests arrive after their sender has given up. */
  private Repair delay(Random random) throws InterruptedException {
    Duration oneWay = Duration.ofMillis(random.nextLong(10, random.nextBoolean() ? 200 : 800));
    return disturb(relay -> relay.delay(oneWay), random);
  }

  /** Does something to the links from some of the workers to some of the servers. */
  private Repair disturb(Consumer<Relay> harm, Random random) throws InterruptedException {
    List<Relay> relays = new ArrayList<>();
    for (int place : some(List.of(0, 1, 2), random)) {
      relays.addAll(allOrSome(workers.network(place).relays(), random));
    }
    relays.forEach(harm);
    Fault.last(random);
    relays.forEach(Relay::heal);
    return Repair.NONE;
  }

  /** They also forget their scripts, just before. */
  private Repair pauseServers(Random random) throws InterruptedException {
    List<RedisServer> paused = allOrSome(servers, random);
    paused.forEach(server -> server.call(Jedis::scriptFlush));
    paused.forEach(RedisServer::freeze);
    Fault.last(random);
    paused.forEach(RedisServer::thaw);
    return Repair.NONE;
  }

  private static List<Fault> concat(List<Fault> first, List<Fault> second) {
    List<Fault> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  private static <T> List<T> allOrSome(List<T> all, Random random) {
    return random.nextBoolean() ? all : some(all, random);
  }

  private static <T> List<T> some(List<T> all, Random random) {
    List<T> shuffled = new ArrayList<>(all);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, 1 + random.nextInt(all.size()));
  }
}
