package io.holdfast.it.redisson;

import static io.holdfast.it.redisson.BothLibraries.PATIENCE;
import static io.holdfast.it.redisson.BothLibraries.assertEnds;
import static io.holdfast.it.redisson.BothLibraries.eventually;
import static io.holdfast.it.redisson.BothLibraries.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.AccessControlLogEntry;

class RestrictedRedisTest {
  private final RedisServer server = RedisServer.start();

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void theManualsAclIsEnough() throws Exception {
    grantAsIn("redis.md");
    grantAsIn("migration.md");
    Config config = new Config();
    config.useSingleServer().setAddress(server.url()).setConnectionMinimumIdleSize(2);
    RedissonClient redisson = Redisson.create(config);
    try (LockManager locks = connect("redis://holdfast:secret@" + server.address());
        Loops ours = Loops.hogging(locks.getFairLock("stock"), 3)) {
      ours.awaitMore(3);
      Lock theirs = redisson.getFencedLock("stock");
      theirs.lock();
      try {
        eventually(() -> !server.call(redis -> redis.pubsubChannels("*{stock}")).isEmpty());
      } finally {
        theirs.unlock();
      }
      assertEnds(passThrough(theirs));
      eventually(() -> server.call(redis -> redis.pubsubChannels("redisson_*")).isEmpty());
    } finally {
      Site.close(redisson);
    }
    // Only the eviction warning, which is optional, may have been refused anything.
    assertThat(server.<List<AccessControlLogEntry>>call(Jedis::aclLog))
        .extracting(AccessControlLogEntry::getObject)
        .isSubsetOf("info", "config", "config|get");
  }

  @Test
  void aFullRedisRefusesNewHoldsButReleasesAndHandsOnOldOnes() throws Exception {
    try (LockManager locks = connect(server.url())) {
      LockHandle held = locks.getFairLock("stock").acquire(PATIENCE);
      CompletableFuture<LockHandle> next = locks.getFairLock("stock").acquireAsync(PATIENCE);
      eventually(() -> locks.getLock("stock").info().waiters() == 1);
      server.call(redis -> redis.configSet("maxmemory", "1"));

      assertThatThrownBy(() -> locks.getLock("other").tryLock())
          .isInstanceOf(LockUnavailableException.class);
      held.close();
      next.join().close();

      assertThat(locks.getLock("stock").isLocked()).isFalse();
    }
  }

  private static LockManager connect(String url) {
    Map<String, String> settings = new HashMap<>(Site.TOKENS);
    settings.put("holdfast.url", url);
    return LockManager.create(settings);
  }

  private void grantAsIn(String page) throws IOException {
    String command = "ACL SETUSER holdfast ";
    String rules =
        Files.readAllLines(Path.of("../../docs", page)).stream()
            .filter(line -> line.startsWith(command))
            .findFirst()
            .orElseThrow()
            .substring(command.length());
    server.call(redis -> redis.aclSetUser("holdfast", rules.split(" ", -1)));
  }
}
