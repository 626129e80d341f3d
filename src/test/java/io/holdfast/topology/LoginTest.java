package io.holdfast.topology;

import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.managerWith;
import static io.holdfast.topology.Checks.url;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.params.ClientKillParams;

@LockTests
class LoginTest {
  @Test
  void aWrongOrMissingPasswordIsRefusedAtOnce(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "open-sesame"));
    rig.configure("url=" + server.url());

    assertRefused(rig.lock(rig.newManager("password=open-barley")), "open-")
        .withMessageContaining("WRONGPASS");
    assertRefused(rig.lock(rig.newManager("url=" + url(server, "ali", "open-sesame"))), "open-")
        .withMessageContaining("WRONGPASS");
    assertRefused(rig.lock(rig.newManager())).withMessageContaining("needs a password");
    assertWorks(rig.lock(rig.newManager("password=open-sesame")));
  }

  @Test
  void aServerThatWantsNoPasswordDoesNotGetItEchoed(Rig rig) {
    RedisServer open = rig.ownServer();
    RedisServer deaf = rig.closeLater(RedisServer.start("--rename-command", "AUTH", "LOGIN"));
    rig.configure("password=open-sesame");

    assertRefused(rig.lock(rig.newManager("url=" + open.url())), "sesame")
        .withMessageContaining("the server has none");
    assertRefused(rig.lock(rig.newManager("url=" + deaf.url())), "sesame")
        .withMessageContaining("AUTH");
  }

  @Test
  void everyNewConnectionLogsInAndSelectsTheDatabase(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "sesame"));
    DistributedLock lock = rig.lock(rig.newManager("url=" + url(server, "", "sesame") + "/3"));
    assertWorks(lock);

    server.restart();

    assertThat(lock.tryLock()).isTrue();
    assertThat(server.info("db3")).startsWith("keys=2,");
    assertThat(server.info("db0")).isEmpty();
    lock.unlock();
  }

  @Test
  void aDatabaseThatDoesNotExistIsRefused(Rig rig) {
    assertRefused(rig.lock(rig.newManager("url=" + rig.ownServer().url() + "/99")))
        .withMessageContaining("DB index is out of range");
  }

  @Test
  void theApplicationsCredentialsAreAskedForAtEachConnection(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("app", "on", ">first", "~*", "&*", "+@all"));
    AtomicReference<String> password = new AtomicReference<>("first");
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .credentialsProvider(() -> new DefaultRedisCredentials("app", password.get()))
            .database(5)
            .build();
    try (LockManager manager = managerWith(rig, config, "password=unused")) {
      DistributedLock lock = rig.lock(manager);
      assertWorks(lock);

      password.set("second");
      server.call(redis -> redis.aclSetUser("app", "resetpass", ">second"));
      long killed = server.call(redis -> redis.clientKill(new ClientKillParams().user("app")));

      assertThat(killed).isPositive();
      assertWorks(lock);
      assertThat(server.info("db5")).isEmpty();
    }
  }

  @Test
  void aCredentialsProviderThatThrowsIsNamedWithoutItsMessage(Rig rig) {
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .credentialsProvider(
                () -> {
                  throw new IllegalStateException("token sesame has expired");
                })
            .build();

    try (LockManager manager = managerWith(rig, config)) {
      assertThatExceptionOfType(LockUnavailableException.class)
          .isThrownBy(rig.lock(manager)::tryLock)
          .withMessageContainingAll("@ForLocks", "IllegalStateException")
          .havingRootCause()
          .withMessageNotContaining("sesame");

      rig.allowWarnings("has stopped answering");
      eventually().until(() -> !rig.warnings().isEmpty());
      assertThat(rig.warnings())
          .singleElement()
          .asString()
          .contains("@ForLocks", "IllegalStateException")
          .doesNotContain("sesame");
    }
  }
}
