package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.topology.Checks.managerWith;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import redis.clients.authentication.core.SimpleToken;
import redis.clients.authentication.core.TokenAuthConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.authentication.AuthXEventListener;
import redis.clients.jedis.authentication.AuthXManager;
import redis.clients.jedis.params.ClientKillParams;

/** Access tokens under load, and shared by the servers of Redlock. */
@LockTests
class AccessTokenLoadTest {
  @Test
  void newTokensListingsAndClosedConnectionsBreakNoLock(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("app", "on", ">pw", "~*", "&*", "+@all", "-time"));
    rig.allowOutageWarnings();
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger holds = new AtomicInteger();
    AtomicLong last = new AtomicLong();
    try (LockManager a = managerWith(rig, config(tokens(0.00003f)));
        LockManager b = managerWith(rig, config(tokens(0.00003f)))) {
      long end = System.nanoTime() + 3_000_000_000L;
      rig.inParallel(
          10,
          n -> {
            LockManager manager = n % 2 == 0 ? a : b;
            while (System.nanoTime() < end) {
              try {
                if (n == 0) {
                  Thread.sleep(130);
                  server.call(r -> r.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
                } else if (n == 1) {
                  Thread.sleep(480 + holds.get() % 250);
                  manager.list("", 10);
                } else if (n == 2) {
                  Thread.currentThread().interrupt();
                  rig.lock(manager).isLocked();
                  Thread.interrupted();
                } else if (n == 3) {
                  ForkJoinPool.commonPool().submit(() -> manager.list("", 10)).quietlyJoin();
                } else {
                  try (LockHandle hold = rig.lock(manager).acquire(LONG)) {
                    assertThat(inside.incrementAndGet()).isOne();
                    assertThat(last.getAndSet(rig.token(hold))).isLessThan(rig.token(hold));
                    holds.incrementAndGet();
                    inside.decrementAndGet();
                  }
                }
              } catch (LockUnavailableException closedMeanwhile) {
                Thread.interrupted();
                assertThat(n).as("%s", closedMeanwhile).isLessThan(4);
              }
            }
          });
      assertThat(holds).hasPositiveValue();
      rig.assertFree();
    }
  }

  /** Jedis keeps its hooks in a plain list, which must not change while it calls them. */
  @Test
  void theServersOfRedlockShareOneTokenManager(Rig rig) throws Exception {
    for (RedisServer server : rig.ownRedlockServers(5)) {
      server.call(redis -> redis.aclSetUser("app", "on", ">pw", "~*", "&*", "+@all"));
    }
    List<String> failures = new CopyOnWriteArrayList<>();
    for (int round = 0; round < 10; round++) {
      AuthXManager tokens = tokens(0.9f);
      tokens.addPostAuthenticationHook(token -> LockSupport.parkNanos(5_000_000));
      tokens.setListener(
          new AuthXEventListener() {
            @Override
            public void onIdentityProviderError(Exception reason) {
              failures.add(String.valueOf(reason.getCause()));
            }

            @Override
            public void onConnectionAuthenticationError(Exception reason) {}
          });
      try (LockManager manager = managerWith(rig, config(tokens))) {
        rig.lock(manager).acquire(LONG).close();
      }
    }
    assertThat(failures).isEmpty();
  }

  private static AuthXManager tokens(float refreshRatio) {
    return new AuthXManager(
        TokenAuthConfig.builder()
            .expirationRefreshRatio(refreshRatio)
            .tokenRequestExecTimeoutInMs(10_000)
            .identityProviderConfig(
                () ->
                    () -> {
                      long now = System.currentTimeMillis();
                      return new SimpleToken("app", "pw", now + 3_600_000, now, Map.of());
                    })
            .build());
  }

  private static JedisClientConfig config(AuthXManager tokens) {
    return DefaultJedisClientConfig.builder().authXManager(tokens).build();
  }
}
