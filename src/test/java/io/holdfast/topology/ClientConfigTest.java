package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static io.holdfast.topology.Checks.managerWith;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.SentinelSet;
import io.holdfast.testing.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** The code in an application's {@link JedisClientConfig} stalls, fails or changes its answer. */
@LockTests
class ClientConfigTest {
  private static final Duration LEASE = ofSeconds(3);

  @Test
  void aHoldIsRenewedIfTheProviderStallsBeforeTheFirstRenewal(Rig rig) throws Exception {
    rig.ownServer();
    try (Stall stall = new Stall();
        LockManager manager = manager(rig, stall.credentials(), "wakeups=poll")) {
      assertWorks(rig.lock(manager));
      stall.begin();

      assertKept(rig, rig.lock(manager).acquire(LONG));
      stall.end();
    }
  }

  @Test
  void anIdleConnectionRenewsWhenTheRenewalConnectionBreaks(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Stall stall = new Stall();
        LockManager manager =
            manager(rig, stall.credentials(), "url=" + relay.url(), "wakeups=poll")) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      relay.cutAtNextReply(Relay.SCRIPT.and(renewal -> stall.begin()));

      assertKept(rig, hold);
      stall.end();
    }
  }

  @Test
  void theSubscribersConnectionRenewsWhenNoOtherIsLeft(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Stall stall = new Stall();
        LockManager manager = manager(rig, stall.credentials())) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      awaitSubscribers(rig, server, 1);
      stall.begin();

      server.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.NORMAL)));

      assertKept(rig, hold);
      stall.end();
      awaitSubscribers(rig, server, 2);
    }
  }

  @Test
  void aSubscriberThatMayNotUnsubscribeGoesOnListening(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("default", "-unsubscribe"));
    try (Stall stall = new Stall();
        LockManager manager = manager(rig, stall.credentials())) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      awaitSubscribers(rig, server, 1);
      stall.begin();

      server.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.NORMAL)));

      eventually().until(() -> !hold.isValid());
      throughout(LEASE, () -> assertThat(server.info("pubsub_channels")).isEqualTo("1"));
      stall.end();
      assertLost(hold::close, Reason.UNREACHABLE);
    }
  }

  @Test
  void aConnectionWhoseLoginHasExpiredDoesNotTakeTheOthersWithIt(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(server));
    try (Stall stall = new Stall();
        LockManager manager =
            manager(rig, stall.credentials(), "url=" + relay.url(), "wakeups=poll")) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      relay.answerNext(Relay.SCRIPT.and(renewal -> stall.begin()), "-NOAUTH Log in again");

      assertKept(rig, hold);
      stall.end();
    }
  }

  @Test
  void aHoldIsRenewedWhileTheProviderThrows(Rig rig) throws Exception {
    rig.ownServer();
    AtomicBoolean down = new AtomicBoolean();
    JedisClientConfig config =
        credentials(
            () -> {
              if (down.get()) {
                throw new IllegalStateException("The vault is down");
              }
            });
    try (LockManager manager = manager(rig, config, "wakeups=poll")) {
      assertWorks(rig.lock(manager));
      down.set(true);

      assertKept(rig, rig.lock(manager).acquire(LONG));
    }
  }

  /** Kotlin code throws checked exceptions without declaring them. */
  @Test
  void whateverTheProviderThrowsIsNamedButNotQuoted(Rig rig) {
    rig.ownServer();
    for (Throwable thrown :
        List.of(new IOException("secret"), new TimeoutException("secret"), new Error("secret"))) {
      try (LockManager manager = manager(rig, credentials(() -> sneak(thrown)))) {
        assertThatExceptionOfType(LockUnavailableException.class)
            .isThrownBy(rig.lock(manager)::isLocked)
            .withMessageContaining("provider threw " + thrown.getClass().getName())
            .withMessageNotContaining("secret");
      }
    }
  }

  @Test
  void aCheckedExceptionOfTheMapperIsReported(Rig rig) {
    rig.ownServer();
    Exception down = new TimeoutException("The registry is down");
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .hostAndPortMapper(address -> sneak(down) ? address : null)
            .build();
    try (LockManager manager = manager(rig, config)) {
      assertThatExceptionOfType(LockUnavailableException.class)
          .isThrownBy(rig.lock(manager)::isLocked)
          .withMessageContaining("The registry is down");
    }
  }

  @Test
  void aRenewalOnAnotherConnectionStillNeedsItsReplica(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    RedisServer replica = rig.closeLater(server.startReplica());
    try (Stall stall = new Stall();
        LockManager manager = manager(rig, stall.credentials(), "replica-acks=1")) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      awaitSubscribers(rig, server, 1);
      stall.begin();
      server.call(redis -> redis.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
      throughout(LEASE.plusSeconds(1), () -> assertThat(hold.isValid()).isTrue());

      replica.kill();

      eventually().until(() -> !hold.isValid());
      stall.end();
      assertLost(hold::close, Reason.UNREACHABLE);
    }
  }

  @Test
  @SuppressWarnings("deprecation") // Applications still set a verifier this way.
  void aHoldIsRenewedWhileTheHostnameVerifierStalls(@TempDir Path directory, Rig rig)
      throws Exception {
    Identity redis = Identity.generate(directory, "redis");
    Port port = rig.closeLater(Port.reserve());
    TlsTest.start(rig, port, redis, redis, false);
    TlsTest.trust(rig, redis);
    try (Stall stall = new Stall()) {
      JedisClientConfig config =
          DefaultJedisClientConfig.builder()
              .hostnameVerifier((host, session) -> stall.pass() && host.equals("localhost"))
              .build();
      try (LockManager manager = manager(rig, config, "wakeups=poll")) {
        assertWorks(rig.lock(manager));
        stall.begin();

        assertKept(rig, rig.lock(manager).acquire(LONG));
        stall.end();
      }
    }
  }

  @Test
  void newConnectionsNeedNoAnswerFromAStalledMapper(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Stall stall = new Stall();
        LockManager manager = manager(rig, stall.mapper(), "url=" + relay.url())) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      stall.begin();

      relay.cut();

      assertKept(rig, hold);
      stall.end();
    }
  }

  @Test
  void callsThatNeverReturnStayFewAndDoNotPreventRecovery(Rig rig) throws Exception {
    rig.ownServer();
    try (Stall stall = new Stall()) {
      stall.begin();
      try (LockManager manager = manager(rig, stall.credentials(), "timeout=200ms")) {
        throughout(
            ofSeconds(4),
            () ->
                assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(rig.lock(manager)::isLocked));
        assertThat(stall.caught).hasSizeBetween(1, 6);
        eventually()
            .untilAsserted(
                () ->
                    assertThatExceptionOfType(LockUnavailableException.class)
                        .isThrownBy(rig.lock(manager)::isLocked)
                        .withMessageContaining("@ForLocks"));

        stall.spareNewCalls();

        eventually().ignoreExceptions().until(() -> !rig.lock(manager).isLocked());
        stall.end();
      }
    }
  }

  @Test
  void aStalledProviderDoesNotHoldUpClosing(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Stall stall = new Stall()) {
      stall.begin();
      LockManager manager = manager(rig, stall.credentials(), "url=" + relay.url());
      eventually().until(() -> !stall.caught.isEmpty());
      Stopwatch watch = Stopwatch.start();

      manager.close();

      assertThat(watch.elapsed()).isLessThan(ofSeconds(2).plus(SLACK));
      eventually().until(() -> relay.connections() == 0);
    }
  }

  @Test
  void aFirstLookUpThatHangsHoldsUpNeitherCallsNorRecovery(Rig rig) throws Exception {
    rig.ownServer();
    try (Stall stall = new Stall()) {
      stall.begin();
      try (LockManager manager = manager(rig, stall.mapper(), "timeout=500ms")) {
        assertThatExceptionOfType(LockUnavailableException.class)
            .isThrownBy(rig.lock(manager)::isLocked);

        stall.spareNewCalls();

        eventually().ignoreExceptions().until(() -> !rig.lock(manager).isLocked());
        stall.end();
      }
    }
  }

  @Test
  void everyConnectionFollowsTheMapperToASentinelsPrimary(Rig rig) throws Exception {
    SentinelSet set = rig.closeLater(SentinelSet.start(1, ofSeconds(30), List.of()));
    Checks.use(rig, set.settings());
    assertFollowsTheMapper(rig, set.primary());
  }

  @Test
  void everyConnectionFollowsTheMapperToARedlockServer(Rig rig) throws Exception {
    assertFollowsTheMapper(rig, rig.ownRedlockServers(3).get(0));
  }

  /** Jedis calls cleanUp after a provider has thrown, which must not shift the blame to Redis. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProviderThatThrowsLeavesOpenConnectionsAlone(boolean withHooks, Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    AtomicBoolean down = new AtomicBoolean();
    Supplier<RedisCredentials> plain =
        () -> {
          if (down.get()) {
            throw new IllegalStateException("The vault is down");
          }
          return new DefaultRedisCredentials(null, (char[]) null);
        };
    RedisCredentialsProvider hooked = plain::get;
    var config =
        DefaultJedisClientConfig.builder().credentialsProvider(withHooks ? hooked : plain).build();
    rig.allowOutageWarnings();
    try (LockManager manager =
        managerWith(rig, config, "url=" + relay.url(), "wakeups=poll", "lease=3s")) {
      assertWorks(rig.lock(manager));
      eventually().until(() -> relay.connections() == 1);
      AtomicInteger pings = new AtomicInteger();
      relay.watch(request -> pings.addAndGet(request.contains("PING") ? 1 : 0));
      down.set(true);

      try (LockHandle hold = rig.lock(manager).acquire(LONG)) {
        throughout(ofSeconds(4), () -> assertThat(hold.isValid()).isTrue());
      }

      assertThat(pings).as("checks of a connection that never failed").hasValue(0);
    }
  }

  private static void assertFollowsTheMapper(Rig rig, RedisServer server) throws Exception {
    Relay before = rig.closeLater(Relay.to(server));
    Relay after = rig.closeLater(Relay.to(server));
    Map<HostAndPort, HostAndPort> routes = new ConcurrentHashMap<>();
    routes.put(server.address(), new HostAndPort(Port.HOST, before.port()));
    JedisClientConfig config =
        DefaultJedisClientConfig.builder().hostAndPortMapper(routes::get).build();
    try (LockManager manager = manager(rig, config)) {
      LockHandle hold = rig.lock(manager).acquire(LONG);
      eventually().until(() -> before.connections() == 3);

      routes.put(server.address(), new HostAndPort(Port.HOST, after.port()));

      eventually().until(() -> before.connections() == 0 && after.subscribers() == 1);
      assertThat(hold.isValid()).isTrue();
      hold.close();
    }
  }

  private static LockManager manager(Rig rig, JedisClientConfig config, String... changes) {
    rig.allowOutageWarnings();
    rig.configure("lease=" + LEASE);
    return managerWith(rig, config, changes);
  }

  private static JedisClientConfig credentials(Runnable first) {
    return DefaultJedisClientConfig.builder()
        .credentialsProvider(
            () -> {
              first.run();
              return new DefaultRedisCredentials("default", "any");
            })
        .build();
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> boolean sneak(Throwable thrown) throws E {
    throw (E) thrown;
  }

  /** The hold outlasts its lease, and can be released. */
  private static void assertKept(Rig rig, LockHandle hold) throws InterruptedException {
    throughout(LEASE.plusSeconds(2), () -> assertThat(hold.isValid()).isTrue());
    hold.close();
    rig.assertFree();
  }

  /** Application code that blocks, and ignores interrupts. */
  private static final class Stall implements AutoCloseable {
    final Set<Thread> caught = ConcurrentHashMap.newKeySet();

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean catching;

    JedisClientConfig credentials() {
      return ClientConfigTest.credentials(this::pass);
    }

    JedisClientConfig mapper() {
      return DefaultJedisClientConfig.builder()
          .hostAndPortMapper(address -> pass() ? address : null)
          .build();
    }

    boolean begin() {
      catching = true;
      return true;
    }

    boolean pass() {
      if (catching) {
        caught.add(Thread.currentThread());
        ended.join();
      }
      return true;
    }

    void spareNewCalls() {
      catching = false;
    }

    void end() {
      spareNewCalls();
      ended.complete(null);
    }

    @Override
    public void close() {
      end();
      eventually().until(() -> caught.stream().noneMatch(Thread::isAlive));
    }
  }
}
