package io.holdfast.deadlocks;

import static io.holdfast.deadlocks.Circles.cycleOf;
import static io.holdfast.deadlocks.Circles.interruptAll;
import static io.holdfast.deadlocks.Circles.seenBy;
import static io.holdfast.deadlocks.Circles.waitsFor;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.Jedis;

/** Waits that look like a circle and are none, and what detection costs. */
@LockTests
class NotFoundTest {
  /** They run side by side, and beside one true circle, which shows that detection was at work. */
  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void noCircleRunsThroughWhatCanEndWhileItsThreadIsBlocked(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    LockManager here = rig.here();
    LockManager there = rig.there();
    LockManager off = rig.newManager("deadlocks=off");
    Map<String, Callable<AutoCloseable>> holds =
        Map.of(
            "handle", () -> here.getLock("handle").acquire(ZERO),
            "fixed", () -> locked(here.getLock("fixed").withLease(ofMinutes(1))),
            "fixed multi",
                () -> locked(here.getMultiLock("fixed multi", "x").withLease(ofMinutes(1))),
            "beside fixed",
                () ->
                    locked(
                        here.getMultiLock(
                            here.getLock("beside fixed"),
                            here.getLock("y").withLease(ofMinutes(1)))),
            "reserved",
                () -> {
                  String key =
                      here.getLock("reserved").tryReserve("me", ofMinutes(1)).orElseThrow().key();
                  return () -> here.getLock("reserved").cancelReservation(key);
                });
    Circles circles = new Circles(rig);
    List<Task<Void>> waits = new ArrayList<>();
    holds.forEach(
        (name, take) -> {
          waits.add(circles.holding(name, take, waitsFor(here.getLock(name + "'"))));
          waits.add(circles.thread(name, there.getLock(name + "'"), waitsFor(there.getLock(name))));
        });
    // The test's own thread has the other permit.
    there.getSemaphore("permit", 2).lock();
    waits.add(
        circles.thread(
            "permit", here.getSemaphore("permit", 2), waitsFor(here.getLock("permit'"))));
    waits.add(
        circles.thread(
            "permit", there.getLock("permit'"), waitsFor(there.getSemaphore("permit", 2))));
    waits.add(circles.thread("off", off.getLock("off"), waitsFor(off.getLock("off'"))));
    waits.add(circles.thread("off", there.getLock("off'"), waitsFor(there.getLock("off"))));
    // The same name under another prefix is another lock.
    LockManager elsewhere = rig.newManager("prefix=" + rig.prefix() + "other:", "url=memory:");
    here.getLock("twin").lock();
    waits.add(circles.thread("twin", elsewhere.getLock("twin"), waitsFor(there.getLock("twin"))));
    Task<Void> real =
        circles.thread("real", here.getLock("real"), waitsFor(here.getLock("real"), LONG));
    circles.go();

    assertThat(cycleOf(real)).containsExactly("real");
    throughout(SLACK, () -> assertThat(waits).noneMatch(Task::isDone));

    assertThat(seenBy(here)).isEmpty();
    assertThat(rig.warnings()).containsExactly(rig.awaitWarning("(thread real)"));
    interruptAll(waits);
    there.getSemaphore("permit", 2).unlock();
    here.getLock("twin").unlock();
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void onlyAThreadThatWaitsForASecondRunsTheScriptOfReports(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    DistributedLock outer = rig.here().getLock("outer");
    try (LockHandle unused = rig.rival().acquire(ZERO);
        Jedis redis = new Jedis(server.address())) {
      String script = new String(LockScript.REPORTS.digest(), UTF_8);
      outer.lock();
      CompletableFuture<LockHandle> noThread = rig.lock().acquireAsync(LONG);
      for (int i = 0; i < 2; i++) {
        assertThat(rig.lock().tryLock(900, MILLISECONDS)).isFalse();
      }
      assertThat(redis.scriptExists(script)).isFalse();

      assertThat(rig.lock().tryLock(2, SECONDS)).isFalse();

      assertThat(redis.scriptExists(script)).isTrue();
      noThread.cancel(false);
      outer.unlock();
    }
  }

  private static AutoCloseable locked(DistributedLock lock) {
    lock.lock();
    return lock::unlock;
  }
}
