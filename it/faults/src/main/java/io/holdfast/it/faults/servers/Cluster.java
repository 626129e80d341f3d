package io.holdfast.it.faults.servers;

import static org.awaitility.Awaitility.await;

import io.holdfast.it.faults.servers.Fault.Repair;
import io.holdfast.it.faults.worker.Names;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Three primaries with a replica each. The nodes are quick to give each other up only around a
 * planned fault: a failover at another time would lose writes under the wrong name.
 */
final class Cluster implements Deployment {
  private static final Duration PATIENT = Duration.ofMinutes(1);
  private static final Duration QUICK = Duration.ofSeconds(1);

  /** Nodes ping each other every half timeout, so a short one also spreads news quickly. */
  private final RedisCluster cluster = RedisCluster.start(3, true, QUICK);

  /** The slots of the locks, since a fault that missed them all would show nothing. */
  private final List<Integer> slots = new ArrayList<>();

  Cluster() {
    Names.contended(settings()).forEach(name -> slots.add(RedisCluster.slot("holdfast:" + name)));
    slots.add(RedisCluster.slot("holdfast:" + Names.LONG));
    settle();
  }

  @Override
  public Map<String, String> settings() {
    return cluster.settings();
  }

  @Override
  public List<RedisServer> servers() {
    return cluster.nodes();
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        Fault.keepingWrites("Slots moved", this::reshard),
        Fault.keepingWrites("Failover by `CLUSTER FAILOVER`", this::failover),
        Fault.losingWrites("Primary killed, replica behind", this::crash),
        Fault.losingWrites("Primary restarts empty", this::restartEmpty));
  }

  @Override
  public void close() {
    cluster.close();
  }

  /** Moves three slots, which rest half moved with one key on each side or both on the old one. */
  private Repair reshard(Random random) throws InterruptedException {
    Collections.shuffle(slots, random);
    List<RedisCluster.Move> moves = new ArrayList<>();
    for (int slot : slots.subList(0, 3)) {
      List<RedisServer> targets = new ArrayList<>(cluster.primaries());
      targets.remove(cluster.owner(slot));
      RedisCluster.Move move = cluster.beginMove(slot, targets.get(random.nextInt(targets.size())));
      List<byte[]> keys = move.remainingKeys();
      int first = random.nextInt(3);
      if (first < keys.size()) {
        move.moveKeys(keys.get(first));
      }
      moves.add(move);
    }
    Fault.last(random);
    moves.forEach(RedisCluster.Move::finish);
    return this::settle;
  }

  private Repair failover(Random random) {
    // Redis also spaces a shard's elections by multiples of the timeout.
    giveUpAfter(QUICK);
    cluster.failover(somePrimary(random));
    return this::settle;
  }

  private Repair crash(Random random) throws InterruptedException {
    RedisServer primary = somePrimary(random);
    RedisServer replica = cluster.replicaOf(primary);
    giveUpAfter(QUICK);
    Replication.cutThenKill(primary, replica, random);
    return () -> {
      await(replica + " is promoted")
          .dontCatchUncaughtExceptions()
          .atMost(PATIENT)
          .until(() -> replica.info("role").equals("master"));
      primary.restart();
      settle();
    };
  }

  private Repair restartEmpty(Random random) {
    somePrimary(random).restart();
    return this::settle;
  }

  private RedisServer somePrimary(Random random) {
    return cluster.owner(slots.get(random.nextInt(slots.size())));
  }

  /** Waits until all nodes agree on who serves what, and every replica has caught up. */
  private void settle() {
    await("the cluster has settled")
        .dontCatchUncaughtExceptions()
        .atMost(PATIENT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .until(() -> servers().stream().allMatch(Cluster::isUp) && agree());
    giveUpAfter(PATIENT);
    cluster.primaries().forEach(primary -> primary.awaitReplica(cluster.replicaOf(primary)));
  }

  private boolean agree() {
    return cluster.primaries().size() == 3
        && servers().stream().map(Cluster::view).distinct().count() == 1;
  }

  private static boolean isUp(RedisServer node) {
    return node.call(
        redis ->
            redis.clusterInfo().contains("cluster_state:ok")
                && !redis.clusterNodes().contains("fail"));
  }

  /** Each node's id, primary and slots, as this node sees them. */
  private static List<String> view(RedisServer node) {
    return node.call(redis -> redis.clusterNodes())
        .lines()
        .map(line -> List.of(line.split(" ", -1)))
        .map(fields -> fields.get(0) + fields.get(3) + fields.subList(8, fields.size()))
        .sorted()
        .toList();
  }

  private void giveUpAfter(Duration silence) {
    String millis = Long.toString(silence.toMillis());
    servers().forEach(node -> node.call(redis -> redis.configSet("cluster-node-timeout", millis)));
  }
}
