package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static io.holdfast.topology.Checks.managerWith;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import redis.clients.authentication.core.SimpleToken;
import redis.clients.authentication.core.Token;
import redis.clients.authentication.core.TokenAuthConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.authentication.AuthXManager;

/**
 * Logins with Jedis's {@link AuthXManager}, as for Microsoft Entra ID. Each token is a Redis user
 * of its own, because removing a user closes its connections as the end of a token does.
 */
@LockTests
class AccessTokenTest {
  private final AtomicInteger issued = new AtomicInteger();
  private final List<Thread> issuers = new CopyOnWriteArrayList<>();

  @Test
  void openConnectionsLogInWithEachNewTokenUnderAHeldLock(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(server));
    AuthXManager tokens = manager(server);
    try (LockManager manager =
        managerWith(rig, config(tokens), "url=" + relay.url(), "lease=3s", "wakeups=poll")) {
      try (LockHandle hold = rig.lock(manager).acquire(LONG)) {
        eventually().until(() -> server.info("cmdstat_evalsha").startsWith("calls="));
        eventually().until(() -> relay.connections() == 2);
        int connections = relay.connectionsAccepted();

        for (int round = 0; round < 3; round++) {
          String old = "token" + issued.get();
          tokens.authenticateConnections(issue(server));
          eventually().until(() -> !server.call(Jedis::clientList).contains("user=" + old));
          server.call(redis -> redis.aclDelUser(old));
          throughout(ofMillis(1_200), () -> assertThat(hold.isValid()).isTrue());
        }

        assertThat(relay.connectionsAccepted()).isEqualTo(connections);
      }
      rig.assertFree();
    }
  }

  @Test
  void aNewTokenThatMeetsAGeneralErrorIsSentAgain(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.closeLater(Relay.to(server));
    AuthXManager tokens = manager(server);
    try (LockManager manager =
        managerWith(rig, config(tokens), "url=" + relay.url(), "wakeups=poll")) {
      assertWorks(rig.lock(manager));
      eventually().until(() -> relay.connections() == 1);
      AtomicInteger sent = new AtomicInteger();
      relay.watch(request -> sent.addAndGet(request.contains("token2") ? 1 : 0));
      relay.answerNext(request -> request.contains("token2"), "-ERR try later");

      tokens.authenticateConnections(issue(server));

      eventually().until(() -> sent.get() == 2);
      throughout(ofSeconds(1), () -> assertThat(sent).hasValue(2));
    }
  }

  @Test
  void theSubscriberReconnectsWithTheNewToken(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (LockManager manager = managerWith(rig, config(manager(server, 0.0005f)), ENDLESS_LEASE)) {
      assertWorks(rig.lock(manager));
      awaitSubscribers(rig, server, 1);
      String first = "user=token" + issued.get() + " ";

      eventually().until(() -> !server.call(Jedis::clientList).contains(first));

      awaitSubscribers(rig, server, 1);
      assertWorks(rig.lock(manager));
    }
  }

  @Test
  void anIdentityProviderThatFailsIsNamedButNotQuoted(Rig rig) throws Exception {
    rig.ownServer();
    AuthXManager tokens =
        new AuthXManager(
            TokenAuthConfig.builder()
                .tokenRequestExecTimeoutInMs(10_000)
                .identityProviderConfig(
                    () ->
                        () -> {
                          throw new IllegalStateException("sesame");
                        })
                .build());
    try (LockManager manager = managerWith(rig, config(tokens))) {
      assertThatExceptionOfType(LockUnavailableException.class)
          .isThrownBy(rig.lock(manager)::tryLock)
          .withMessageContainingAll("@ForLocks", "JedisAuthenticationException")
          .withMessageNotContaining("sesame");
      rig.allowWarnings("Request to identity provider failed", "AuthXManager failed to start");
      throughout(
          ofSeconds(1),
          () ->
              assertThat(rig.warnings())
                  .filteredOn(warning -> warning.contains("AuthXManager failed"))
                  .as("Jedis's own, at most one for each first connection")
                  .hasSizeBetween(1, 3));
    }
  }

  /** The rig would not see these threads, which would keep the JVM from ending. */
  @Test
  void theTokenManagersThreadsEndWithTheLockManager(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    try (LockManager manager = managerWith(rig, config(manager(server)))) {
      assertWorks(rig.lock(manager));
      assertThat(issuers).isNotEmpty();
    }

    eventually().until(() -> issuers.stream().noneMatch(Thread::isAlive));
  }

  private AuthXManager manager(RedisServer server) {
    return manager(server, 0.9f);
  }

  /** Tokens last an hour, and are replaced after this part of it. */
  private AuthXManager manager(RedisServer server, float refreshRatio) {
    return new AuthXManager(
        TokenAuthConfig.builder()
            .expirationRefreshRatio(refreshRatio)
            .tokenRequestExecTimeoutInMs(10_000)
            .identityProviderConfig(() -> () -> issue(server))
            .build());
  }

  private Token issue(RedisServer server) {
    issuers.add(Thread.currentThread());
    String user = "token" + issued.incrementAndGet();
    server.call(redis -> redis.aclSetUser(user, "on", ">sesame", "~*", "&*", "+@all"));
    long now = System.currentTimeMillis();
    return new SimpleToken(user, "sesame", now + 3_600_000, now, Map.of());
  }

  private static JedisClientConfig config(AuthXManager tokens) {
    return DefaultJedisClientConfig.builder().authXManager(tokens).build();
  }
}
