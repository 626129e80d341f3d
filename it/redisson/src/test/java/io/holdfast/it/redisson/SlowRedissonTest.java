package io.holdfast.it.redisson;

import static io.holdfast.it.redisson.BothLibraries.PATIENCE;
import static io.holdfast.it.redisson.BothLibraries.assertEnds;
import static io.holdfast.it.redisson.BothLibraries.eventually;
import static io.holdfast.it.redisson.BothLibraries.passThrough;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Trap;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.LongCodec;
import org.redisson.config.Config;

/**
 * A Redisson waiter subscribes, tries again, and then sleeps for the rest of the lease. These tests
 * hold back replies to it, to stop it between a try and its sleep.
 */
class SlowRedissonTest {
  private final String name = UUID.randomUUID().toString();
  private final RedisServer server = Site.STANDALONE.serverOf(name);
  private final Relay relay = Relay.to(server);
  private final LockManager locks = Site.STANDALONE.holdfast(Site.INTEROP);
  private RedissonClient redisson;

  @BeforeEach
  void connectRedissonThroughTheRelay() {
    Config config = Site.STANDALONE.redissonConfig();
    config.useSingleServer().setAddress(relay.url()).setTimeout(60_000);
    redisson = Redisson.create(config);
  }

  @AfterEach
  void disconnect() {
    locks.close();
    Site.close(redisson);
    relay.close();
  }

  /** A spin lock never subscribes, and a multi-lock starts over every few seconds. */
  static Stream<Arguments> kindsThatSleep() {
    return EnumSet.complementOf(EnumSet.of(Kind.SPIN, Kind.MULTI)).stream()
        .flatMap(kind -> Stream.of(arguments(kind, false), arguments(kind, true)));
  }

  @ParameterizedTest
  @MethodSource("kindsThatSleep")
  void aReleaseWakesAWaiterThatWasAboutToSleep(Kind kind, boolean asynchronous) throws Exception {
    LockHandle ours = kind.of(locks, name).acquire(PATIENCE);
    RLock theirs = kind.of(redisson, name);
    Trap refusal = holdTheReplyToTheTryAfterSubscribing();
    CompletableFuture<Void> waiter =
        asynchronous ? theirs.lockAsync().toCompletableFuture() : passThrough(theirs);

    releaseAheadOf(refusal, ours);

    assertEnds(waiter);
  }

  @Test
  void holdfastMakesWayAlthoughTheLockIsFreeBetweenItsShortHolds() throws Exception {
    DistributedLock ours = locks.getLock(name);
    LockHandle first = ours.acquire(PATIENCE);
    Trap refusal = holdTheReplyToTheTryAfterSubscribing();
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    refusal.awaitSprung();
    first.close();

    // Several times, since one hold that happens to be long would end a turn by itself.
    for (int turn = 0; turn < 10; turn++) {
      eventually(() -> holdsBriefly(ours));
      eventually(() -> !holdsBriefly(ours));
    }

    refusal.deliver();
    assertEnds(waiter);
  }

  /** If only one were told, it might give up and leave the others asleep beside a free lock. */
  @Test
  void everySleepingWaiterAsksAgainWhenALeaseIsCutShort() throws Exception {
    HalfTakenMultiLock multi = new HalfTakenMultiLock(locks, name, Duration.ofSeconds(1));
    CompletableFuture<Void> waiters = CompletableFuture.allOf(sleepingWaiter(), sleepingWaiter());
    List<Trap> tries =
        List.of(relay.holdNextReply(Relay.script(name)), relay.holdNextReply(Relay.script(name)));

    multi.freeSecondMember();

    eventually(() -> tries.stream().allMatch(Trap::isSprung));
    tries.forEach(Trap::deliver);
    assertEnds(multi.hold);
    assertEnds(waiters);
  }

  @SuppressWarnings("LockNotBeforeTry") // Nothing happens in between.
  private CompletableFuture<Void> sleepingWaiter() {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    CompletableFuture<Void> waiter =
        Loops.inThread(
            () -> {
              thread.complete(Thread.currentThread());
              redisson.getLock(name).lock();
              redisson.getLock(name).unlock();
            });
    eventually(
        () -> {
          Object blocker = LockSupport.getBlocker(thread.get());
          return blocker != null && blocker.getClass().getNestHost() == Semaphore.class;
        });
    return waiter;
  }

  private static boolean holdsBriefly(DistributedLock lock) throws InterruptedException {
    Optional<LockHandle> hold = lock.tryAcquire(Duration.ZERO);
    Thread.sleep(2);
    hold.ifPresent(LockHandle::close);
    return hold.isPresent();
  }

  private Trap holdTheReplyToTheTryAfterSubscribing() {
    AtomicBoolean subscribed = new AtomicBoolean();
    relay.watch(request -> subscribed.compareAndSet(false, request.get(0).equals("SUBSCRIBE")));
    return relay.holdNextReply(Relay.script(name).and(request -> subscribed.get()));
  }

  /** Lets the refusal through only once Redisson has handled the message about the release. */
  private void releaseAheadOf(Trap refusal, LockHandle ours) {
    refusal.awaitSprung();
    List<String> channels = server.call(redis -> redis.pubsubChannels("*" + name + "*"));
    AtomicBoolean heard = new AtomicBoolean();
    // Redisson calls a channel's listeners in turn, so the waiter's comes before this one.
    redisson
        .getTopic(channels.get(0), LongCodec.INSTANCE)
        .addListener(Long.class, (channel, message) -> heard.set(true));
    ours.close();
    eventually(heard::get);
    refusal.deliver();
  }
}
