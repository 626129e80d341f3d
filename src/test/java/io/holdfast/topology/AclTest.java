package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.url;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockDeadlockException;
import io.holdfast.LockHandle;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.resps.AccessControlLogEntry;

@LockTests
class AclTest {
  @Test
  void theManualsAclIsEnoughAndGrantsNothingUnused(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    logIn(rig, server, documentedRules());
    rig.configure(ENDLESS_LEASE);

    useEveryKind(rig);
    assertHearsMessages(rig, rig.here());

    assertThat(documentedRules().stream().filter(rule -> rule.startsWith("+")))
        .isNotEmpty()
        .allSatisfy(rule -> assertThat(server.info("cmdstat_" + rule.substring(1))).isNotEmpty());
    assertThat(server.<List<AccessControlLogEntry>>call(redis -> redis.aclLog()))
        .extracting(AccessControlLogEntry::getObject)
        .as("denied, and optional")
        .isSubsetOf("info", "config", "config|get");
  }

  @Test
  void theManualsAclRenews(Rig rig) throws Exception {
    logIn(rig, rig.ownServer(), documentedRules());
    rig.useShortLease();

    try (LockHandle hold = rig.lock().acquire(LONG)) {
      throughout(SHORT_LEASE.multipliedBy(2), () -> assertThat(hold.isValid()).isTrue());
    }
  }

  @Test
  void theManualsAclFindsADeadlock(Rig rig) throws Exception {
    logIn(rig, rig.ownServer(), documentedRules());
    rig.configure("deadlocks=refuse");
    rig.lock().lock();

    assertThatThrownBy(() -> rig.lock().acquire(LONG)).isInstanceOf(LockDeadlockException.class);

    rig.awaitWarning("Deadlock");
    rig.lock().unlock();
  }

  @Test
  void theManualsAclServesAClusterWithItsAdditions(Rig rig) throws Exception {
    RedisCluster cluster = rig.closeLater(RedisCluster.start());
    List<String> rules = new ArrayList<>(documentedRules());
    rules.addAll(List.of("+cluster|slots", "+asking"));
    cluster.nodes().forEach(node -> logIn(rig, node, rules));
    rig.configure("topology=cluster");

    useEveryKind(rig);
  }

  @Test
  void withoutChannelsItWarnsOnceAndPolls(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    logIn(rig, server, documentedRules().stream().filter(r -> !r.startsWith("&")).toList());

    useEveryKind(rig);

    assertThat(rig.awaitWarning("Waiters will poll")).contains("NOPERM", "&holdfast:client:*");
    assertThat(rig.warnings()).as("one for each manager").hasSize(2);
  }

  @Test
  void theDefaultsNeedNoAdministrativeCommand(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    String rules = "on >secret ~* &* +@all -wait -info -config -client -script -hello";
    logIn(rig, server, List.of(rules.split(" ")));

    useEveryKind(rig);
  }

  @Test
  void aCommandDeniedInsideAScriptIsRefusedAndLeavesNothingHeld(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    logIn(rig, server, documentedRules().stream().filter(r -> !r.equals("+hset")).toList());

    assertRefused(rig.lock()).withMessageContaining("script");

    server.call(redis -> redis.aclSetUser("holdfast", "+hset"));
    assertWorks(rig.rival());
  }

  @Test
  void aPrefixOutsideTheAclIsRefused(Rig rig) throws Exception {
    logIn(rig, rig.ownServer(), documentedRules());

    assertRefused(rig.lock(rig.newManager("prefix=holdfas", "wakeups=poll")))
        .withMessageContaining("NOPERM");
  }

  private static void useEveryKind(Rig rig) throws Exception {
    for (Kind kind : Kind.values()) {
      DistributedLock lock = kind.of(rig.here(), rig.name());
      assertWorks(lock.withLease(LONG));
      if (kind != Kind.SEMAPHORE) {
        LockHandle first = lock.acquire(LONG);
        CompletableFuture<LockHandle> second =
            kind.rival().of(rig.there(), rig.name()).acquireAsync(LONG);
        rig.awaitWaiters(1);
        assertThat(rig.here().list(rig.name(), 5)).isNotEmpty();
        first.close();
        resultOf(second).close();
      }
    }
    LockHandle reader = Kind.READ.of(rig.there(), rig.name()).acquire(LONG);
    Kind.READ.of(rig.here(), rig.name()).acquire(LONG).close();
    reader.close();
    assertThat(rig.here().list("", 5)).isEmpty();
  }

  private static void logIn(Rig rig, RedisServer server, List<String> rules) {
    server.call(redis -> redis.aclSetUser("holdfast", rules.toArray(String[]::new)));
    rig.configure("url=" + url(server, "holdfast", "secret"), "prefix=holdfast:");
  }

  private static List<String> documentedRules() throws IOException {
    String start = "ACL SETUSER holdfast ";
    return Files.readAllLines(Path.of("docs/redis.md")).stream()
        .filter(line -> line.startsWith(start))
        .flatMap(line -> Stream.of(line.substring(start.length()).split(" ")))
        .toList();
  }
}
