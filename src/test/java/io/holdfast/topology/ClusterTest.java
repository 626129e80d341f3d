package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.RedisCluster.slot;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.use;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@LockTests
class ClusterTest {
  @Test
  void holdsSurviveSlotsThatMoveOrRestHalfMovedUnderTraffic(Rig rig) throws Exception {
    RedisCluster cluster = start(rig, RedisCluster.start());
    rig.configure("lease=3s");
    List<String> tags = List.of("{a}", "{b}", "{c}", "{d}");
    List<LockHandle> holds = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      holds.add(rig.here().getLock(tags.get(i % 4) + i).acquire(LONG));
    }
    AtomicBoolean moving = new AtomicBoolean(true);
    List<Task<Void>> traffic = new ArrayList<>();
    for (String tag : tags) {
      AtomicBoolean inside = new AtomicBoolean();
      for (LockManager manager : List.of(rig.here(), rig.there())) {
        traffic.add(rig.start(() -> contend(manager.getLock(tag), inside, moving)));
      }
    }

    List<RedisCluster.Move> moves = new ArrayList<>();
    for (String tag : tags) {
      moves.add(cluster.beginMove(slot(tag), another(cluster, slot(tag))));
    }
    moves.get(0).finish();
    moves.get(1).moveKeys(moves.get(1).remainingKeys().subList(0, 12).toArray(byte[][]::new));
    moves.get(2).moveKeys(moves.get(2).remainingKeys().toArray(byte[][]::new));
    throughout(ofSeconds(4), () -> assertThat(holds).allMatch(LockHandle::isValid));
    moves.subList(1, 4).forEach(RedisCluster.Move::finish);
    moving.set(false);

    for (Task<Void> task : traffic) {
      task.get();
    }
    holds.forEach(LockHandle::close);
    for (String tag : tags) {
      assertWorks(rig.here().getLock(tag));
    }
    for (RedisServer node : cluster.nodes()) {
      eventually().until(() -> Keys.leftOn(node.address(), rig.prefix()).isEmpty());
    }
  }

  @Test
  void aLockApartFromItsCounterCanBeReleasedOrForcedOpen(Rig rig) throws Exception {
    RedisCluster cluster = start(rig, RedisCluster.start());
    rig.allowWarnings("was lost: REMOVED");
    DistributedLock stays = rig.here().getLock("{a}stays");
    DistributedLock goes = rig.here().getLock("{a}goes");
    DistributedLock forced = rig.there().getLock("{a}forced");
    stays.lock();
    goes.lock();
    forced.lock();
    RedisCluster.Move move = cluster.beginMove(slot("a"), another(cluster, slot("a")));
    move.moveKeys((rig.prefix() + "{a}goes").getBytes(UTF_8));

    goes.unlock();
    assertThat(goes.isLocked()).isFalse();
    move.moveKeys(
        move.remainingKeys().stream()
            .filter(key -> new String(key, UTF_8).contains("token:"))
            .toArray(byte[][]::new));
    stays.unlock();
    assertThat(stays.isLocked()).isFalse();
    assertThat(forced.forceUnlock()).isTrue();
    assertLost(forced::unlock, Reason.REMOVED);

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(stays::tryLock)
        .withMessageContaining("TRYAGAIN");
    CompletableFuture<LockHandle> patient = stays.acquireAsync(LONG);
    move.finish();
    resultOf(patient).close();
  }

  @Test
  void aFrozenNodeHoldsUpNeitherRenewalNorDiscoveryOnTheOthers(Rig rig) throws Exception {
    RedisCluster cluster = start(rig, RedisCluster.start(3, false, ofMinutes(1)));
    rig.configure("lease=3s", "timeout=1m");
    rig.allowOutageWarnings();
    RedisServer frozen = cluster.owner(slot("a"));
    assertThat(cluster.owner(slot("b"))).isNotEqualTo(frozen);
    LockHandle there = rig.here().getLock("{a}").acquire(LONG);
    LockHandle elsewhere = rig.here().getLock("{b}").acquire(LONG);

    frozen.freeze();

    throughout(ofSeconds(4), () -> assertThat(elsewhere.isValid()).isTrue());
    assertThat(there.isValid()).isFalse();
    assertWorks(rig.newManager().getLock("{b}new"));
    frozen.thaw();
    assertLost(there::close, Reason.UNREACHABLE);
    elsewhere.close();
  }

  @Test
  void holdsAndMessagesFollowAFailoverAndThenACrash(Rig rig) throws Exception {
    RedisCluster cluster = start(rig, RedisCluster.startWithReplicas());
    RedisServer first = cluster.owner(slot(rig.prefix() + rig.name()));
    rig.configure(ENDLESS_LEASE);
    LockManager manager = rig.newManager("url=" + first.url());
    LockHandle hold = rig.lock(manager).acquire(LONG);

    RedisServer second = cluster.failover(first);
    assertThat(rig.lock(manager).tryAcquire(ofMillis(500))).isEmpty();
    rig.assertTaken();
    second.awaitReplica(first);
    cluster.killPrimary(second);

    eventually().ignoreException(LockUnavailableException.class).untilAsserted(rig::assertTaken);
    hold.close();
    assertWorks(rig.rival());
    eventually().until(() -> subscribers(rig, cluster.primaries()) == 2);
    assertHearsMessages(rig, manager);
  }

  @Test
  void listCoversEveryPrimaryAndStopsAtItsLimit(Rig rig) throws Exception {
    RedisCluster cluster = start(rig, RedisCluster.start());
    List<String> names = IntStream.range(0, 30).mapToObj(i -> "order[*]" + i).toList();
    LockHandle orders = rig.here().getMultiLock(names).acquire(LONG);
    LockHandle other = rig.here().getLock("order*1").acquire(LONG);
    assertThat(cluster.nodes()).noneMatch(n -> Keys.leftOn(n.address(), rig.prefix()).isEmpty());

    assertThat(rig.there().list("order[*]", 100))
        .extracting(LockInfo::name)
        .containsExactlyInAnyOrderElementsOf(names);
    assertThat(rig.there().list("", 100)).hasSize(31);
    assertThat(rig.there().list("", 17)).hasSize(17);

    orders.close();
    other.close();
  }

  @Test
  void aOneNodeClusterWorksUnderEitherTopologyWithAnyBraces(Rig rig) throws Exception {
    RedisCluster cluster = rig.closeLater(RedisCluster.start(1, false, ofMinutes(1)));
    rig.configure("url=" + cluster.url());

    for (String prefix : List.of("none", "app:", "{app}:", "app{", "{}", "}{")) {
      for (String topology : List.of("standalone", "cluster")) {
        try (LockManager manager = rig.newManager("prefix=" + prefix, "topology=" + topology)) {
          for (String name : List.of("plain", "{tag}x", "a{b", "a}b", "a{}b", "é{ü}")) {
            assertWorks(manager.getLock(name));
          }
        }
      }
    }
  }

  @Test
  void theWrongTopologyIsRefusedWithItsSetting(Rig rig) {
    RedisServer plain = rig.ownServer();
    RedisCluster cluster = rig.closeLater(RedisCluster.start());
    String wrongNode = another(cluster, slot(rig.prefix() + rig.name())).url();

    assertRefused(rig.lock(rig.newManager("url=" + wrongNode)))
        .withMessageContaining("set holdfast.topology=cluster");
    assertRefused(rig.lock(rig.newManager("url=" + plain.url(), "topology=cluster")))
        .withMessageContainingAll("not part of a cluster", "holdfast.topology");
  }

  /** A slot at rest half moved may refuse an acquire, but only by its deadline. */
  private static void contend(DistributedLock lock, AtomicBoolean inside, AtomicBoolean going)
      throws InterruptedException {
    while (going.get()) {
      Stopwatch watch = Stopwatch.start();
      try {
        if (lock.tryLock(200, MILLISECONDS)) {
          assertThat(inside.getAndSet(true)).as("another holder").isFalse();
          Thread.sleep(5);
          inside.set(false);
          lock.unlock();
        }
      } catch (LockUnavailableException e) {
        assertThat(watch.elapsed()).isLessThan(ofMillis(5_200).plus(SLACK));
      }
    }
  }

  private static int subscribers(Rig rig, List<RedisServer> nodes) {
    return nodes.stream()
        .mapToInt(node -> node.call(redis -> redis.pubsubChannels(rig.prefix() + "*")).size())
        .sum();
  }

  private static RedisServer another(RedisCluster cluster, int slot) {
    RedisServer owner = cluster.owner(slot);
    return cluster.primaries().stream().filter(n -> !n.equals(owner)).findFirst().orElseThrow();
  }

  private static RedisCluster start(Rig rig, RedisCluster cluster) {
    use(rig, rig.closeLater(cluster).settings());
    return cluster;
  }
}
