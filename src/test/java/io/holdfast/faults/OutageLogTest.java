package io.holdfast.faults;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.LogLines;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** An outage is two lines in the log, however many calls and renewals meet it. */
@LockTests
class OutageLogTest {
  @Test
  void refusedConnections(Rig rig) throws Exception {
    isLoggedOnceEachTime(rig, Outage.REFUSED);
  }

  @Test
  void aSilentNetwork(Rig rig) throws Exception {
    isLoggedOnceEachTime(rig, Outage.SILENT);
  }

  @Test
  void aFrozenServer(Rig rig) throws Exception {
    isLoggedOnceEachTime(rig, Outage.FROZEN);
  }

  @Test
  void aLostMajority(Rig rig) throws Exception {
    List<RedisServer> servers = rig.ownRedlockServers(3);
    rig.configure("timeout=1s");
    rig.allowOutageWarnings();
    List<RedisServer> two = servers.subList(0, 2);
    isLoggedOnceEachTime(
        rig,
        new Outage.Switch(
            () -> two.forEach(RedisServer::freeze),
            () -> two.forEach(RedisServer::thaw),
            two.get(0).address().getPort()));
  }

  @Test
  void undoingAnAcquireOnTheMinorityDoesNotEndTheOutage(Rig rig) throws Exception {
    List<RedisServer> servers = rig.ownRedlockServers(3);
    rig.allowOutageWarnings();
    LogLines log = rig.closeLater(LogLines.ofPort(servers.get(0).address().getPort()));
    servers.subList(0, 2).forEach(RedisServer::kill);
    DistributedLock lock = rig.lock();

    throughout(
        ofSeconds(1),
        () -> assertThatThrownBy(lock::tryLock).isInstanceOf(LockUnavailableException.class));

    eventually().until(() -> !log.lines.isEmpty());
    assertThat(log.lines).singleElement().asString().contains("has stopped answering");
    servers.subList(0, 2).forEach(RedisServer::restart);
  }

  @Test
  void failedRenewalsAddNoWarning(Rig rig) throws Exception {
    Outage.Switch outage = Outage.REFUSED.prepare(rig, "lease=6s", "timeout=500ms");
    LogLines log = rig.closeLater(LogLines.ofPort(outage.port()));
    LockHandle held = rig.lock().acquire(LONG);

    outage.begin();
    eventually().until(() -> log.lines.size() == 1);
    throughout(ofSeconds(1), () -> assertThat(log.lines).hasSize(1));
    outage.end();

    eventually().until(() -> log.lines.size() == 2);
    assertThat(log.lines.get(1)).endsWith("0 calls failed");
    held.close();
  }

  @Test
  void oneBrokenConnectionIsNoOutage(Rig rig) throws Exception {
    rig.ownServer();
    Relay relay = rig.relayHere();
    LogLines log = rig.closeLater(LogLines.ofPort(relay.port()));
    rig.lock().acquire(LONG).close();

    relay.cut();
    rig.lock().acquire(LONG).close();

    throughout(ofMillis(500), () -> assertThat(log.lines).isEmpty());
  }

  @Test
  void aServerThatAnswersWithErrorsIsNoOutage(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    LogLines log = rig.closeLater(LogLines.ofPort(server.address().getPort()));
    try (Jedis admin = new Jedis(server.address())) {
      admin.configSet("maxmemory", "1");
      assertThatThrownBy(() -> rig.lock().acquire(ofSeconds(1))).hasMessageContaining("OOM");
      admin.configSet("maxmemory", "0");
    }
    assertThat(log.lines).isEmpty();
  }

  private static void isLoggedOnceEachTime(Rig rig, Outage kind) throws Exception {
    isLoggedOnceEachTime(rig, kind.prepare(rig, "timeout=1s"));
  }

  private static void isLoggedOnceEachTime(Rig rig, Outage.Switch outage) throws Exception {
    LogLines log = rig.closeLater(LogLines.ofPort(outage.port()));
    DistributedLock lock = rig.lock();
    for (int calls : new int[] {5, 1}) {
      lock.acquire(LONG).close();
      log.lines.clear();

      outage.begin();
      rig.inParallel(
          calls,
          n -> assertThatThrownBy(lock::tryLock).isInstanceOf(LockUnavailableException.class));
      eventually().until(() -> !log.lines.isEmpty());
      outage.end();

      eventually().until(() -> log.lines.size() > 1);
      throughout(ofMillis(1_200), () -> assertThat(log.lines).hasSize(2));
      assertThat(log.lines.get(0)).startsWith("WARNING").contains("has stopped answering");
      assertThat(log.lines.get(1))
          .matches("INFO .* answers again after \\d.*; " + calls + " calls? failed");
    }
  }
}
