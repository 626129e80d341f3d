package io.holdfast.bench;

import static io.holdfast.bench.Contender.BARE;
import static io.holdfast.bench.Contender.HOLDFAST;
import static io.holdfast.bench.Contender.REDISSON;
import static io.holdfast.bench.Contender.SPRING;

import io.holdfast.bench.Client.Kind;
import java.util.List;
import java.util.Map;

/**
 * Threads that lock and unlock as fast as they can. Each gets its lock object once, outside the
 * loop.
 *
 * @param managers how many clients there are, each with {@code threads} threads
 * @param oneName whether all threads use one name and do some work under the lock
 * @param targets the multiple of a peer's throughput that Holdfast aims for
 */
record Workload(
    String name,
    Network network,
    Kind kind,
    int managers,
    int threads,
    boolean oneName,
    List<Contender> contenders,
    Map<Contender, Double> targets) {

  /** What lies between the clients and their locks. */
  enum Network {
    DIRECT,
    DELAYED,
    CLUSTER
  }

  private static final List<Contender> TWO = List.of(HOLDFAST, REDISSON);
  private static final List<Contender> THREE = List.of(HOLDFAST, REDISSON, SPRING);
  private static final List<Contender> FOUR = List.of(HOLDFAST, REDISSON, SPRING, BARE);

  static List<Workload> all() {
    Workload solo = direct("solo", Kind.PLAIN, 1, 1, false, FOUR, targets(1.8, 1.2));
    Workload spread = direct("spread", Kind.PLAIN, 1, 64, false, FOUR, targets(4, 2));
    Workload hot = direct("hot", Kind.PLAIN, 4, 8, true, THREE, targets(20, 4));
    Workload relay = direct("relay", Kind.PLAIN, 4, 1, true, THREE, targets(3.3, 1.5));
    Workload fair = direct("fair", Kind.FAIR, 4, 8, true, TWO, target(5));
    Workload multi = direct("multi", Kind.MULTI, 1, 1, false, TWO, target(5));
    return List.of(
        solo,
        spread,
        hot,
        relay,
        fair,
        direct("read", Kind.READ, 4, 8, true, TWO, target(3)),
        multi,
        solo.on(Network.DELAYED, "delay"),
        spread.on(Network.DELAYED, "delay"),
        hot.on(Network.DELAYED, "delay"),
        relay.on(Network.DELAYED, "delay"),
        fair.on(Network.DELAYED, "delay", target(1.8)),
        multi.on(Network.DELAYED, "delay", target(5)),
        solo.on(Network.CLUSTER, "cluster"),
        spread.on(Network.CLUSTER, "cluster"),
        hot.on(Network.CLUSTER, "cluster"));
  }

  static Workload named(String name) {
    return all().stream().filter(workload -> workload.name.equals(name)).findFirst().orElseThrow();
  }

  /** Whether the threads have to wait for each other. */
  boolean contended() {
    return oneName && kind != Kind.READ;
  }

  private Workload on(Network other, String prefix) {
    return on(other, prefix, Map.of());
  }

  private Workload on(Network other, String prefix, Map<Contender, Double> itsTargets) {
    return new Workload(
        prefix + "-" + name, other, kind, managers, threads, oneName, TWO, itsTargets);
  }

  private static Workload direct(
      String name,
      Kind kind,
      int managers,
      int threads,
      boolean oneName,
      List<Contender> contenders,
      Map<Contender, Double> targets) {
    return new Workload(
        name, Network.DIRECT, kind, managers, threads, oneName, contenders, targets);
  }

  private static Map<Contender, Double> target(double redisson) {
    return Map.of(REDISSON, redisson);
  }

  private static Map<Contender, Double> targets(double redisson, double spring) {
    return Map.of(REDISSON, redisson, SPRING, spring);
  }
}
