package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.LockHandle;
import io.holdfast.testing.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@LockTests
class DeniedCommandsTest {
  /** Redis 7.0 gives only the script's digest and a line. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "eval", "evalsha", "get", "set", "del", "exists", "pexpire", "pttl", "hget", "hmget",
        "hset", "hdel", "hkeys", "scan"
      })
  void eachCommandThatIsNeededIsNamed(String command, Rig rig) {
    RedisServer server = rig.closeLater(RedisServer.start());
    server.call(redis -> redis.aclSetUser("default", "-" + command));
    rig.configure("url=" + server.url(), "timeout=1s");
    rig.allowWarnings("");

    Throwable thrown = catchThrowable(() -> useEveryCommand(rig));

    eventually()
        .untilAsserted(
            () ->
                assertThat(thrown + " " + rig.warnings())
                    .containsPattern("'" + command + "'|use (\\w+ or )?" + upper(command) + "\\b")
                    .doesNotContainPattern("\\p{XDigit}{40}"));
  }

  @Test
  void withoutPublishItWarnsOnceAndPolls(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("default", "-publish"));
    Relay relay = rig.relayHere();

    assertThat(rig.awaitWarning("Waiters will poll")).contains("PUBLISH", "wakeups=poll");
    assertPolls(rig, relay);
    assertThat(rig.warnings()).hasSize(1);
  }

  @Test
  void thatAlsoHoldsWhenTheRightIsWithdrawnLater(Rig rig) throws Exception {
    RedisServer server = rig.ownServer();
    Relay relay = rig.relayHere();
    awaitSubscribers(rig, server, 1);
    server.call(redis -> redis.aclSetUser("default", "-publish"));

    try (LockHandle hold = rig.lock(rig.newManager("wakeups=poll")).acquire(LONG)) {
      eventually()
          .until(() -> rig.lock().tryAcquire(ofMillis(50)).isEmpty() && !rig.warnings().isEmpty());
      assertThat(hold.isValid()).isTrue();
    }

    assertThat(rig.awaitWarning("Waiters will poll")).contains("PUBLISH");
    assertPolls(rig, relay);
  }

  /** A waiter that expects a message asks about once a second. */
  private static void assertPolls(Rig rig, Relay relay) throws Exception {
    AtomicInteger asked = new AtomicInteger();
    relay.watch(request -> asked.addAndGet(Relay.SCRIPT.test(request) ? 1 : 0));
    try (LockHandle hold = rig.lock(rig.newManager("wakeups=poll")).acquire(LONG)) {
      assertThat(rig.lock().tryAcquire(ofSeconds(2))).isEmpty();
      assertThat(hold.isValid()).isTrue();
    }
    assertThat(asked).hasValueGreaterThan(8);
    assertThat(relay.subscribers()).isZero();
  }

  private static String upper(String command) {
    return command.toUpperCase(Locale.ROOT);
  }

  private static void useEveryCommand(Rig rig) throws Exception {
    for (Kind kind : List.of(Kind.PLAIN, Kind.READ)) {
      LockHandle first = kind.of(rig.here(), rig.name()).acquire(ofSeconds(2));
      kind.of(rig.there(), rig.name()).tryAcquire(ofMillis(100)).ifPresent(LockHandle::close);
      rig.here().list("", 5);
      first.close();
    }
  }
}
