package io.holdfast.internal.redis;

import static io.holdfast.internal.store.Requests.LEASE;
import static io.holdfast.internal.store.Requests.OWNER;
import static io.holdfast.internal.store.Requests.request;
import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.IoThreads;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import io.holdfast.testing.Trap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;

@LockTests
class TransportTest {
  @Test
  void requestsOnOneNameArriveInOrderOnAColdServer(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig, "timeout=1m")) {
      List<CompletableFuture<Answer>> answers = new ArrayList<>();
      for (int i = 0; i < 2_000; i++) {
        answers.add(store.acquire(request("n", "c:" + i, Request.EXCLUSIVE, true), Io.BACKGROUND));
      }

      assertThat(resultOf(answers.remove(0))).isInstanceOf(Answer.Granted.class);
      assertThat(answers.stream().map(a -> ((Answer.Queued) a.join()).ticket())).isSorted();
    }
  }

  @Test
  void everyCallerGetsItsOwnReplyAndKeepsItsInterrupt(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(rig.servers().get(0).getPort()));
    try (Server store = open(rig, "url=" + relay.url(), "timeout=1m")) {
      rig.inParallel(
          16,
          n -> {
            resultOf(take(store, "n" + n, "c:" + n));
            Thread.currentThread().interrupt();
            for (int i = 0; i < 200; i++) {
              Answer.Busy busy = (Answer.Busy) take(store, "n" + n, "other:" + i).join();
              assertThat(busy.holder().id()).isEqualTo("c:" + n);
            }
            assertThat(Thread.interrupted()).isTrue();
          });
      assertThat(relay.connectionsAccepted()).as("with the eviction check's").isEqualTo(2);
    }
  }

  @Test
  void aLoneCallerDoesItsOwnExchange(Rig rig) throws Exception {
    rig.ownServer();
    try (Server store = open(rig)) {
      resultOf(take(store, "n", "c:1"));

      // The test's thread may be a virtual one, which must not.
      eventually().until(() -> take(store, "n", "c:1").isDone() != IoThreads.isVirtual());
    }
  }

  @Test
  void aRequestWhoseReplyIsLostIsNotSentAgain(Rig rig) {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    AtomicInteger sent = new AtomicInteger();
    relay.watch(request -> sent.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));
    relay.cutAtNextReply(Relay.SCRIPT);
    try (Server store = open(rig, "url=" + relay.url())) {
      assertThat(kindOf(take(store, "n", "c:1"))).isEqualTo(Kind.UNKNOWN);

      store.ping().join();
      assertThat(sent).hasValue(1);
    }
  }

  @Test
  void aCallWhoseRequestIsSwallowedDoesNotTakeTheNextOnesGrant(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    CompletableFuture<Void> swallowed = new CompletableFuture<>();
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Server store =
            open(rig, "url=redis://" + Port.HOST + ":" + proxy.getLocalPort(), "timeout=10s");
        Socket evictionCheck = proxy.accept();
        Socket client = connectionOfAPing(store, proxy);
        Socket redis = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      evictionCheck.shutdownOutput();
      rig.call(() -> redis.getInputStream().transferTo(client.getOutputStream()));
      rig.start(
          () -> {
            byte[] chunk = new byte[1 << 16];
            for (int size; (size = client.getInputStream().read(chunk)) > 0; ) {
              if (new String(chunk, 0, size, UTF_8).contains("swallowed")) {
                swallowed.complete(null);
              } else {
                redis.getOutputStream().write(chunk, 0, size);
              }
            }
          });
      resultOf(take(store, "warm", "c:1"));
      Task<Kind> first = rig.call(() -> kindOf(take(store, "swallowed", "c:2")));
      resultOf(swallowed);
      Thread.sleep(1); // Only a reply that is late lets the next call go out before it.

      CompletableFuture<Answer> second = take(store, "free", "c:3");

      assertThat(first.get()).isEqualTo(Kind.UNKNOWN);
      assertThat(failureOf(second)).isInstanceOf(StoreException.class);
    }
  }

  @Test
  void aRequestThatExpiresUnsentIsNeverSent(Rig rig) {
    RedisServer server = rig.ownServer();
    server.freeze();
    try (Server store = open(rig, "timeout=1s")) {
      assertThat(kindOf(take(store, "n", "c:1"))).isEqualTo(Kind.NOT_RUN);

      server.thaw();
      eventually().ignoreExceptions().untilAsserted(() -> store.ping().join());
      assertThat(server.info("cmdstat_eval")).isEmpty();
    }
  }

  @Test
  void aFrozenServerBlocksNoWriteAndGathersNoEndlessQueue(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Server store = open(rig, "timeout=2s")) {
      eventually().ignoreExceptions().untilAsserted(() -> store.ping().join());
      server.freeze();

      // Far more than the sockets' buffers take.
      assertThat(kindOf(take(store, "n", "c:" + "1".repeat(16 << 20)))).isEqualTo(Kind.UNKNOWN);

      List<CompletableFuture<?>> flood = new ArrayList<>();
      eventually()
          .until(
              () -> {
                IntStream.range(0, 11_000).forEach(i -> flood.add(store.inspect("n")));
                return flood.get(flood.size() - 1).isDone();
              });
      assertThat(failureOf(flood.get(flood.size() - 1))).hasMessageContaining("Too many");
      assertThat(flood).allMatch(call -> kindOf(call) == Kind.NOT_RUN);
      server.restart();
    }
  }

  @Test
  void closingEndsWhatWaitsForAFrozenServer(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    Server store = open(rig, "url=" + relay.url(), "timeout=1h", "lease=4h");
    resultOf(store.ping());
    Trap trap = relay.dropNextReply(Relay.SCRIPT);
    Task<Kind> sent = rig.call(() -> kindOf(take(store, "n", "c:1")));
    trap.awaitSprung();
    relay.blackHole();
    CompletableFuture<Boolean> connecting = store.renew("n", "c:1", 1, LEASE, OWNER);

    store.close();

    assertThat(sent.get()).isEqualTo(Kind.UNKNOWN);
    assertThat(kindOf(connecting)).isEqualTo(Kind.NOT_RUN);
    assertThat(kindOf(store.ping())).isEqualTo(Kind.NOT_RUN);
    assertThat(kindOf(store.list("", 1))).isEqualTo(Kind.NOT_RUN);
    eventually().until(() -> relay.connections() == 0);
  }

  @Test
  void oneBrokenConnectionTakesTheIdleOnesWithIt(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (Server store = open(rig)) {
      resultOf(take(store, "n", "c:1"));
      resultOf(store.renew("n", "c:1", 1, LEASE, OWNER));
      server.restart();

      assertThat(kindOf(take(store, "n", "c:2"))).isEqualTo(Kind.UNKNOWN);

      assertThat(resultOf(store.renew("n", "c:1", 1, LEASE, OWNER))).isFalse();
    }
  }

  @Test
  void lostHandshakesForRenewalsAreGivenUpLongBeforeTheTimeout(Rig rig) {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    relay.blackHole();
    try (Server store = open(rig, "url=" + relay.url(), "lease=400ms", "timeout=1h")) {
      for (int attempt = 0; attempt < 3; attempt++) {
        assertThat(kindOf(store.renew("n", "c:1", 1, LEASE, OWNER))).isEqualTo(Kind.NOT_RUN);
      }
    }
  }

  @Test
  void aBacklogOfRenewalsThatMovesMayOutlastTheTimeout(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url(), "timeout=2s")) {
      resultOf(store.renew("n", "c:1", 1, LEASE, OWNER));
      relay.delay(ofMillis(125));
      Stopwatch watch = Stopwatch.start();

      List<CompletableFuture<Boolean>> renewals =
          IntStream.range(0, 3_000)
              .mapToObj(i -> store.renew("n", "c:1", 1, LEASE, OWNER))
              .toList();

      assertThat(renewals).noneMatch(CompletableFuture::join);
      assertThat(watch.elapsed()).isGreaterThan(ofSeconds(2));
    }
  }

  /** About as many calls as the engine lets be under way. */
  @Test
  void thousandsOfCallsToADistantServerAllSucceed(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.ownServer()));
    try (Server store = open(rig, "url=" + relay.url(), "timeout=10s")) {
      resultOf(store.ping());
      relay.delay(ofMillis(25));

      List<CompletableFuture<Boolean>> calls = new ArrayList<>();
      for (int i = 0; i < 1_000; i++) {
        String id = "c:" + i;
        calls.add(
            store
                .acquire(request("n" + i, id, Request.EXCLUSIVE, false), Io.BACKGROUND)
                .thenApply(Answer.Granted.class::isInstance));
        calls.add(store.release(new Release("n" + i, id, false, 0), Io.BACKGROUND));
      }

      assertThat(calls).allMatch(CompletableFuture::join);
      assertThat(relay.connectionsAccepted()).as("with the eviction check's").isEqualTo(2);
    }
  }

  @Test
  void aMoveToAnotherAddressOfTheSameServerFailsNoCall(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay before = rig.closeLater(Relay.to(server));
    Relay after = rig.closeLater(Relay.to(server));
    before.delay(ofMillis(20));
    AtomicReference<Relay> route = new AtomicReference<>(before);
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .hostAndPortMapper(name -> new HostAndPort(Port.HOST, route.get().port()))
            .build();
    Settings settings = Settings.from(rig.settings("wakeups=poll", "prefix=transport:"));
    try (Server store =
        RedisStores.open(settings, settings.endpoints(), config, "c", new Inbox())) {
      resultOf(store.ping());
      route.set(after);

      rig.inParallel(
          8,
          n ->
              eventually()
                  .until(
                      () ->
                          resultOf(take(store, "n" + n, "c:" + n)) instanceof Answer.Granted
                              && after.requests() > 0));

      eventually().until(() -> before.connections() == 0);
      assertThat(after.connectionsAccepted()).isOne();
    }
  }

  @Test
  void aRefusalFromTheAddressThatWasLeftDoesNotCountAgainstTheNewOne(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    RedisServer replica = rig.closeLater(server.startReplica());
    Relay primary = rig.closeLater(Relay.to(server));
    CompletableFuture<Void> bothQueued = new CompletableFuture<>();
    AtomicInteger port = new AtomicInteger(replica.port());
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .hostAndPortMapper(
                name -> {
                  bothQueued.join();
                  return new HostAndPort(Port.HOST, port.get());
                })
            .build();
    Settings settings = Settings.from(rig.settings("wakeups=poll", "prefix=transport:"));
    try (Server store =
        RedisStores.open(settings, settings.endpoints(), config, "c", new Inbox())) {
      // Between the two refusals of one batch, the renewals' connection finds the primary.
      Futures.whenDone(
          take(store, "n", "c:1"),
          (answer, refusal) -> {
            port.set(primary.port());
            eventually()
                .until(
                    () ->
                        !resultOf(store.renew("n", "c:1", 1, LEASE, OWNER))
                            && primary.connections() == 1);
          });
      CompletableFuture<Answer> second = take(store, "n", "c:2");
      bothQueued.complete(null);

      assertThat(failureOf(second)).hasMessageContaining("READONLY");

      resultOf(store.renew("n", "c:1", 1, LEASE, OWNER));
      assertThat(primary.connectionsAccepted()).isOne();
    }
  }

  private static Socket connectionOfAPing(Server store, ServerSocket proxy) throws IOException {
    var unused = store.ping();
    return proxy.accept();
  }

  private static Server open(Rig rig, String... changes) {
    // A prefix of its own, since these tests leave holds behind.
    rig.configure("wakeups=poll", "prefix=transport:");
    Settings settings = Settings.from(rig.settings(changes));
    return RedisStores.open(settings, settings.endpoints(), null, "c", new Inbox());
  }

  private static CompletableFuture<Answer> take(Server store, String name, String id) {
    return store.acquire(request(name, id, Request.EXCLUSIVE, false), Io.CALLER);
  }

  private static Kind kindOf(CompletableFuture<?> call) {
    return ((StoreException) failureOf(call)).kind();
  }
}
