package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.managerWith;
import static io.holdfast.topology.Checks.url;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;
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
  void aGeneralErrorAtTheLoginIsWaitedOut(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "sesame"));
    for (String command : List.of("AUTH", "SELECT", "PING")) {
      Relay relay = rig.closeLater(Relay.to(server));
      AtomicBoolean unwell = new AtomicBoolean(true);
      for (int i = 0; i < 500; i++) {
        relay.answerNext(r -> unwell.get() && r.get(0).equals(command), "-ERR no answer: sesame");
      }
      LockManager manager = rig.newManager("url=" + relay.url() + "/1", "password=sesame");
      if (command.equals("AUTH")) {
        assertThatExceptionOfType(LockUnavailableException.class)
            .isThrownBy(rig.lock(manager)::isLocked)
            .withMessageContaining("general error")
            .withMessageNotContaining("sesame");
      }

      CompletableFuture<LockHandle> call = rig.lock(manager).acquireAsync(LONG);
      throughout(ofMillis(500), () -> assertThat(call).isNotDone());
      unwell.set(false);

      resultOf(call).close();
    }
  }

  /** As Redis 5, Kvrocks and twemproxy word it. */
  @Test
  void aWrongPasswordInOtherWordsIsStillRefusedAtOnce(Rig rig) {
    RedisServer server = rig.ownServer();
    for (String reply :
        List.of(
            "-ERR invalid password",
            "-ERR Invalid password",
            "-ERR Client sent AUTH, but no password is set",
            "-ERR wrong number of arguments for 'auth' command")) {
      Relay relay = rig.closeLater(Relay.to(server));
      for (int i = 0; i < 500; i++) {
        relay.answerNext(request -> request.get(0).equals("AUTH"), reply);
      }

      assertRefused(rig.lock(rig.newManager("url=" + relay.url(), "password=sesame")), "sesame")
          .withMessageContainingAll("refused the login", "holdfast.password");
    }
  }

  @Test
  @SuppressWarnings("ThreadLocalUsage") // Each login has a thread, and an array, of its own.
  void aProvidersPasswordIsSentBeforeItCleansUp(Rig rig) throws Exception {
    RedisServer server = rig.closeLater(RedisServer.start("--requirepass", "sesame"));
    ThreadLocal<char[]> password = new ThreadLocal<>();
    RedisCredentialsProvider provider =
        new RedisCredentialsProvider() {
          @Override
          public void prepare() {
            password.set("sesame".toCharArray());
          }

          @Override
          public RedisCredentials get() {
            return new DefaultRedisCredentials(null, password.get());
          }

          @Override
          public void cleanUp() {
            Arrays.fill(password.get(), 'x');
          }
        };
    JedisClientConfig config =
        DefaultJedisClientConfig.builder().credentialsProvider(provider).build();

    try (LockManager manager = managerWith(rig, config, "url=" + server.url())) {
      assertWorks(rig.lock(manager));
    }
  }

  @Test
  void aPasswordRotatesUnderAHeldLock(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("app", "on", ">0", "~*", "&*", "+@all"));
    AtomicReference<String> password = new AtomicReference<>("0");
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .credentialsProvider(() -> new DefaultRedisCredentials("app", password.get()))
            .build();
    try (LockManager manager = managerWith(rig, config, "lease=3s");
        LockHandle hold = rig.lock(manager).acquire(LONG)) {
      for (String next : List.of("1", "2", "3")) {
        server.call(redis -> redis.aclSetUser("app", ">" + next));
        String old = password.getAndSet(next);
        server.call(redis -> redis.aclSetUser("app", "<" + old));
        server.call(redis -> redis.clientKill(new ClientKillParams().user("app")));

        throughout(ofMillis(1_500), () -> assertThat(hold.isValid()).isTrue());
      }
      rig.assertTaken();
    }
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
      assertThat(rig.awaitWarning("Ignoring the database")).contains("@ForLocks", "database 0");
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
