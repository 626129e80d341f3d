package io.holdfast.faults;

import static io.holdfast.testing.Futures.failureOf;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import redis.clients.jedis.Jedis;

/** More work than Redis can do at once. These tests need the processors to themselves. */
@LockTests
@Isolated
class OverloadTest {
  @Test
  void aHundredThousandWaitsThatEndTogetherAreAllBusy(Rig rig) throws Exception {
    assertAllAreBusy(rig, rig.newManager("timeout=2s").getLock(rig.name()));
  }

  @Test
  void soAreThoseOfAFairLockWhichEachHaveAPlaceInRedis(Rig rig) throws Exception {
    assertAllAreBusy(rig, rig.newManager("timeout=2s").getFairLock(rig.name()));
  }

  private static void assertAllAreBusy(Rig rig, DistributedLock lock) throws Exception {
    LockHandle holder = rig.there().getLock(rig.name()).acquire(LONG);
    LockHandle bystander = rig.newManager("lease=2s").getLock("other").acquire(LONG);

    var waits = many(100_000, n -> lock.acquireAsync(ofSeconds(1)));

    assertThat(
            waits.stream()
                .map(wait -> failureOf(wait))
                .filter(e -> !(e instanceof LockBusyException))
                .limit(3))
        .isEmpty();
    bystander.close();
    holder.close();
  }

  @Test
  void idleWaitersOnManyNamesShareScriptsAndLeaveFreeLocksAvailable(Rig rig) throws Exception {
    int names = 50_000;
    RedisServer server = rig.ownServer();
    LockManager holders = rig.newManager("lease=1h");
    LockManager waiters = rig.newManager("timeout=2s");
    List<LockHandle> held = all(many(names, n -> holders.getLock("n" + n).acquireAsync(LONG)));
    var waits = many(names, n -> waiters.getLock("n" + n).acquireAsync(ofHours(1)));
    eventually().until(() -> holders.getLock("n" + (names - 1)).info().waiters() == 1);

    long scriptsBefore = calls(server, "evalsha");
    long writesBefore = calls(server, "hset");
    // A few rounds of heartbeats, which is longer than a session lasts without one.
    while (calls(server, "hset") - writesBefore < 5L * names) {
      waiters.getLock("free").acquire(ofMillis(0)).close();
      Thread.sleep(50);
    }

    assertThat(calls(server, "evalsha") - scriptsBefore).isLessThan(names / 2);
    assertThat(holders.getLock("n0").info().waiters()).isOne();
    assertThat(waits).noneMatch(CompletableFuture::isDone);
    held.get(0).close();
    resultOf(waits.get(0)).close();
    endAll(rig, server, waiters, holders);
  }

  @Test
  void aFreeMultiLockOfAThousandMembersIsGrantedAtOnceFromFarAway(Rig rig) throws Exception {
    rig.relayHere("timeout=2s").delay(ofMillis(3));
    DistributedLock lock = rig.here().getMultiLock(many(1_000, n -> "member-" + n));

    assertThat(lock.tryLock()).isTrue();

    assertThat(rig.there().list("member-", 2_000)).hasSize(1_000);
    lock.unlock();
  }

  @Test
  void aManagerThatIsCutOffTellsAllItsHoldersBeforeTheirSuccessorsAreGranted(Rig rig)
      throws Exception {
    int names = 100_000;
    RedisServer server = rig.ownServer();
    rig.allowOutageWarnings();
    Relay relay = rig.relayHere("timeout=2s", "lease=15s");
    Set<Integer> told = ConcurrentHashMap.newKeySet();
    List<LockHandle> held = all(many(names, n -> rig.here().getLock("n" + n).acquireAsync(LONG)));
    IntStream.range(0, names).forEach(n -> held.get(n).onLost(() -> told.add(n)));
    // A successor for every tenth lock, from the first to expire to the last.
    List<CompletableFuture<Boolean>> toldInTime =
        many(
            names / 10,
            n ->
                rig.there()
                    .getLock("n" + 10 * n)
                    .acquireAsync(ofHours(1))
                    .thenApply(successor -> told.contains(10 * n)));
    eventually().until(() -> rig.there().getLock("n" + (names - 10)).info().waiters() == 1);
    // Holders are told 160 ms early. Left to itself, the collector may stop the JVM for longer than
    // that to copy what was set up above, just as the leases end.
    System.gc();

    relay.blackHole();

    assertThat(all(toldInTime).stream().filter(inTime -> !inTime).count()).isZero();
    eventually().until(() -> told.size() == names);
    eventually().until(() -> lossesLogged(rig) == names);
    assertThat(rig.warnings()).hasSizeLessThan(20);
    relay.heal();
    endAll(rig, server, rig.here(), rig.there());
  }

  private static int lossesLogged(Rig rig) {
    return rig.warnings().stream()
        .filter(line -> line.contains("was lost"))
        .mapToInt(
            line -> line.contains("Each of") ? Integer.parseInt(line.replaceAll("\\D", "")) : 1)
        .sum();
  }

  /** Quicker than releasing so many locks one by one. */
  private static void endAll(Rig rig, RedisServer server, LockManager... managers) {
    rig.allowWarnings("was lost: SHUTDOWN", "left to expire");
    List.of(managers).forEach(LockManager::close);
    server.call(Jedis::flushAll);
  }

  private static long calls(RedisServer server, String command) {
    String stats = server.call(admin -> admin.info("commandstats"));
    return Long.parseLong(stats.split("cmdstat_" + command + ":calls=", 2)[1].split(",", 2)[0]);
  }

  private static <T> List<T> many(int count, IntFunction<T> each) {
    return IntStream.range(0, count).mapToObj(each).toList();
  }

  private static <T> List<T> all(List<CompletableFuture<T>> futures) throws Exception {
    resultOf(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
