package io.holdfast.faults;

import static io.holdfast.testing.Backend.POLLING;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.FENCED;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Timing.LONG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.testing.Across;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What calls cost in requests and connections. */
@LockTests
class RoundTripTest {
  @Across(
      kinds = {PLAIN, FENCED, FAIR, READ, WRITE, SEMAPHORE},
      stores = {STANDALONE, POLLING})
  void anUncontendedLockAndUnlockIsTwoRequestsAndReentryIsNone(Rig rig) throws Exception {
    // So long that no renewal falls within the test.
    Relay relay = rig.relayHere("lease=1h");
    DistributedLock lock = rig.lock();
    lock.acquire(LONG).close();
    AtomicInteger scripts = new AtomicInteger();
    relay.watch(request -> scripts.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));
    long before = relay.requests();

    for (int pair = 1; pair <= 50; pair++) {
      lock.lockAndGetToken();
      lock.lock();
      assertThat(lock.isHeldByCurrentThread() && lock.currentHold().isValid()).isTrue();
      lock.unlock();
      lock.unlock();
      assertThat(scripts).hasValue(2 * pair);
    }

    assertThat(relay.requests() - before).as("with room for a greeting or a ping").isLessThan(120);
  }

  @Test
  void gettingALockSendsNothing(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    List<List<String>> requests = new CopyOnWriteArrayList<>();
    relay.watch(requests::add);

    for (Kind kind : Kind.values()) {
      assertThat(kind.of(rig.here(), rig.name()).getHoldCount()).isZero();
    }
    rig.here().close();

    assertThat(requests).noneMatch(Relay.script(rig.name()));
  }

  @Test
  void callersThatWaitForOneOfTheirOwnShareOnePlaceInRedis(Rig rig) throws Exception {
    Relay relay = rig.relayHere("lease=1h");
    DistributedLock lock = rig.lock();
    LockHandle holder = lock.acquire(LONG);
    long before = relay.requests();

    var waiters = Stream.generate(() -> lock.acquireAsync(LONG)).limit(100).toList();

    rig.awaitWaiters(1);
    assertThat(relay.requests() - before).isLessThan(20);
    waiters.forEach(waiter -> waiter.cancel(false));
    holder.close();
  }

  @Across(kinds = PLAIN, stores = POLLING)
  void pollingNeverSubscribes(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    LockHandle holder = rig.rival().acquire(LONG);

    assertThat(rig.lock().tryLock(300, MILLISECONDS)).isFalse();

    assertThat(relay.subscribers()).isZero();
    holder.close();
  }
}
