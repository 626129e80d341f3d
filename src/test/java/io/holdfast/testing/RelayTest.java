package io.holdfast.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The fault tests prove nothing unless the relay really does what they ask of it. */
@Execution(ExecutionMode.CONCURRENT)
class RelayTest {

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final Relay relay = Relay.to(server);
  @AutoClose private final Jedis client = new Jedis(Port.HOST, relay.port(), 1_000);

  @Test
  void aDroppedReplyLeavesTheWriteDone() {
    Trap trap = relay.dropNextReply(RelayTest::isSet);
    assertSetFails();
    trap.awaitSprung();
    assertThat(stored()).isEqualTo("value");
  }

  @Test
  void aHeldRequestArrivesAfterItsClientHasGone() {
    Trap trap = relay.holdNextRequest(RelayTest::isSet);
    assertSetFails();
    client.close();
    assertThat(stored()).isNull();
    trap.deliver();
    assertThat(stored()).isEqualTo("value");
    await().until(() -> relay.connections() == 0);
  }

  @Test
  void aBlackHoleSwallowsRequests() {
    relay.blackHole();
    assertSetFails();
    assertThat(stored()).isNull();
  }

  @Test
  void refusesConnectionsUntilHealed() {
    relay.refuse();
    assertSetFails();
    relay.heal();
    try (Jedis again = new Jedis(Port.HOST, relay.port())) {
      assertThat(again.ping()).isEqualTo("PONG");
    }
  }

  /** A process that is starting has a copy of every socket, the relay's listening one too. */
  @Test
  void refusesAndHealsWhileProcessesStart() throws Exception {
    for (int round = 0; round < 50; round++) {
      FutureTask<Process> start = new FutureTask<>(new ProcessBuilder("true")::start);
      new Thread(start).start();

      relay.refuse();

      assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), relay.port()).close())
          .isInstanceOf(ConnectException.class);
      relay.heal();
      start.get().waitFor();
    }
  }

  @Test
  void delaysBothDirectionsAndCountsRequests() {
    client.ping();
    long before = relay.requests();
    relay.delay(Duration.ofMillis(50));
    long start = System.nanoTime();
    client.ping();
    assertThat(System.nanoTime() - start).isGreaterThan(Duration.ofMillis(100).toNanos());
    assertThat(relay.requests()).isEqualTo(before + 1);
  }

  @Test
  void aFrozenServerAnswersNothingAndRestartsEmpty() {
    client.set("key", "value");
    server.freeze();
    assertSetFails();
    server.thaw();
    assertThat(stored()).isEqualTo("value");
    server.restart();
    assertThat(stored()).isNull();
  }

  private static boolean isSet(List<String> request) {
    return request.get(0).equals("SET");
  }

  private void assertSetFails() {
    assertThatThrownBy(() -> client.set("key", "value"))
        .isInstanceOf(JedisConnectionException.class);
  }

  private String stored() {
    return server.call(redis -> redis.get("key"));
  }
}
