package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@LockTests
class SubscriberTest {
  @Test
  void aSubscriptionWhoseTrafficVanishesIsReplaced(Rig rig) throws Exception {
    Relay relay = rig.relayHere(ENDLESS_LEASE);
    eventually().until(() -> relay.subscribers() == 1);
    int before = relay.connectionsAccepted();

    relay.discardSubscriberTraffic();
    relay.heal();

    eventually().until(() -> relay.subscribers() == 1);
    assertThat(relay.connectionsAccepted()).isGreaterThan(before);
    assertHearsMessages(rig, rig.here());
  }

  @Test
  void aQuietSubscriptionIsKept(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    assertWorks(rig.lock());
    eventually().until(() -> relay.subscribers() == 1);
    int before = relay.connectionsAccepted();

    throughout(ofSeconds(5), () -> assertThat(relay.connectionsAccepted()).isEqualTo(before));
  }

  @Test
  void aManagerMadeWhileRedisIsDownSubscribesOnceItIsUp(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.kill();
    LockManager early = rig.newManager(ENDLESS_LEASE);

    server.restart();

    awaitSubscribers(rig, server, 1);
    assertHearsMessages(rig, early);
  }

  @Test
  void messagesThatMakeNoSenseAreIgnored(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    LockManager manager = rig.newManager(ENDLESS_LEASE);
    awaitSubscribers(rig, server, 1);
    String channel = server.call(redis -> redis.pubsubChannels()).get(0);

    for (String message : List.of("", "handed", "handed a b c d", "evicted", "something new")) {
      assertThat(server.<Long>call(redis -> redis.publish(channel, message))).isOne();
    }

    assertHearsMessages(rig, manager);
  }

  @Test
  void aPollingManagerNeitherSubscribesNorPublishes(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    rig.configure("wakeups=poll");
    LockHandle first = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> second = rig.lock().acquireAsync(LONG);
    rig.awaitWaiters(1);

    first.close();
    resultOf(second).close();

    assertThat(server.info("cmdstat_subscribe")).isEmpty();
    assertThat(server.info("cmdstat_publish")).isEmpty();
  }
}
