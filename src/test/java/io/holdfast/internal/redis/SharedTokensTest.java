package io.holdfast.internal.redis;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockManager;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import redis.clients.authentication.core.SimpleToken;
import redis.clients.authentication.core.Token;
import redis.clients.authentication.core.TokenAuthConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.authentication.AuthXManager;

/** Lock managers that log in with one {@link AuthXManager}. Each token is a Redis user. */
@LockTests
class SharedTokensTest {
  private final AtomicInteger issued = new AtomicInteger();
  private final List<Thread> issuers = new CopyOnWriteArrayList<>();
  private final CountDownLatch gate = new CountDownLatch(1);

  @Test
  void tokensAreRenewedUntilTheLastManagerCloses(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    AuthXManager tokens = tokens(server, () -> {});
    try (LockManager second = manager(rig, config(tokens))) {
      try (LockManager first = manager(rig, config(tokens))) {
        rig.lock(first).acquire(LONG).close();
        rig.lock(second).acquire(LONG).close();
      }
      assertLogsInWithNewTokens(rig, server, second);
    }
    awaitStopped();
  }

  @Test
  void aManagerThatHasNotLoggedInYetStillGetsThem(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    AuthXManager tokens = tokens(server, () -> {});
    JedisClientConfig slow =
        new JedisClientConfig() {
          @Override
          public AuthXManager getAuthXManager() {
            awaitGate();
            return tokens;
          }
        };
    try (LockManager second = manager(rig, slow)) {
      try (LockManager first = manager(rig, config(tokens))) {
        rig.lock(first).acquire(LONG).close();
      }
      gate.countDown();
      assertLogsInWithNewTokens(rig, server, second);
    }
    awaitStopped();
  }

  @Test
  void theManagerThatAskedForTheFirstTokenMayCloseBeforeItComes(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    AuthXManager tokens = tokens(server, this::awaitGate);
    // Jedis says so when closing interrupts the login, but goes on to fetch the token.
    rig.allowWarnings("AuthXManager failed to start");
    LockManager first = manager(rig, config(tokens));
    eventually().until(() -> !issuers.isEmpty());
    try (LockManager second = manager(rig, config(tokens))) {
      first.close();
      gate.countDown();
      assertLogsInWithNewTokens(rig, server, second);
    }
    awaitStopped();
  }

  @Test
  void nothingKeepsThemAfterwardsNotEvenAManagerThatFailedToStart(Rig rig) throws Exception {
    WeakReference<AuthXManager> tokens = useAndClose(rig, rig.ownServer());

    awaitStopped();
    eventually()
        .until(
            () -> {
              System.gc();
              return tokens.get() == null;
            });
  }

  private WeakReference<AuthXManager> useAndClose(Rig rig, RedisServer server) throws Exception {
    AuthXManager tokens = tokens(server, () -> {});
    String url = "url=rediss://" + server.address();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> manager(rig, config(tokens), url, "tls.trust-store=pom.xml"));
    try (LockManager manager = manager(rig, config(tokens))) {
      rig.lock(manager).acquire(LONG).close();
    }
    return new WeakReference<>(tokens);
  }

  /** One token may have been on its way already, so this waits for a later one. */
  private void assertLogsInWithNewTokens(Rig rig, RedisServer server, LockManager manager)
      throws InterruptedException {
    rig.lock(manager).acquire(LONG).close();
    int before = issued.get();
    eventually()
        .until(
            () -> {
              int latest = issued.get();
              return latest > before + 1
                  && server.call(Jedis::clientList).contains("user=token" + latest + " ");
            });
  }

  private void awaitStopped() {
    assertThat(issuers).isNotEmpty();
    eventually().until(() -> issuers.stream().noneMatch(Thread::isAlive));
    issuers.clear();
  }

  private void awaitGate() {
    try {
      gate.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Tokens last an hour, and are replaced about three times a second. */
  private AuthXManager tokens(RedisServer server, Runnable beforeEach) {
    return new AuthXManager(
        TokenAuthConfig.builder()
            .expirationRefreshRatio(0.0001f)
            .tokenRequestExecTimeoutInMs(60_000)
            .identityProviderConfig(() -> () -> issue(server, beforeEach))
            .build());
  }

  private Token issue(RedisServer server, Runnable beforeEach) {
    issuers.add(Thread.currentThread());
    beforeEach.run();
    String user = "token" + issued.incrementAndGet();
    server.call(redis -> redis.aclSetUser(user, "on", ">sesame", "~*", "&*", "+@all"));
    long now = System.currentTimeMillis();
    return new SimpleToken(user, "sesame", now + 3_600_000, now, Map.of());
  }

  private static JedisClientConfig config(AuthXManager tokens) {
    return DefaultJedisClientConfig.builder().authXManager(tokens).build();
  }

  private static LockManager manager(Rig rig, JedisClientConfig config, String... changes) {
    Host plain = Host.plain();
    Host host = new Host(plain.threads(), null, plain.onLost(), plain.observer(), config);
    return Managers.create(Settings.from(rig.settings(changes)), host);
  }
}
