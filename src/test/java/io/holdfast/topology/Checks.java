package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.assertLost;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import java.util.Map;
import org.assertj.core.api.ThrowableAssertAlternative;
import redis.clients.jedis.JedisClientConfig;

/** Steps that the tests of several topologies share. */
final class Checks {
  /** So long that a holder learns nothing from a renewal while a test runs. */
  static final String ENDLESS_LEASE = "lease=1h";

  private Checks() {}

  static void use(Rig rig, Map<String, String> settings) {
    settings.forEach((key, value) -> rig.configure(key.replace("holdfast.", "") + "=" + value));
  }

  /** A manager as the CDI extension makes it for an application with a {@code @ForLocks} bean. */
  static LockManager managerWith(Rig rig, JedisClientConfig config, String... changes) {
    Host plain = Host.plain();
    Host host = new Host(plain.threads(), null, plain.onLost(), plain.observer(), config);
    return Managers.create(Settings.from(rig.settings(changes)), host);
  }

  static String url(RedisServer server, String user, String password) {
    return "redis://" + user + ":" + password + "@" + server.address();
  }

  static void assertWorks(DistributedLock lock) throws InterruptedException {
    try (LockHandle hold = lock.acquire(LONG)) {
      assertThat(lock.isLocked()).isTrue();
      assertThat(hold.isValid()).isTrue();
    }
    assertThat(lock.isLocked()).isFalse();
  }

  /** The call gives up although it could have gone on trying, and keeps these secrets. */
  static ThrowableAssertAlternative<LockUnavailableException> assertRefused(
      DistributedLock lock, String... secrets) {
    Stopwatch watch = Stopwatch.start();
    var refusal =
        assertThatExceptionOfType(LockUnavailableException.class)
            .isThrownBy(() -> lock.acquire(LONG));
    assertThat(watch.elapsed()).isLessThan(LONG);
    for (Throwable t = refusal.actual(); t != null; t = t.getCause()) {
      for (String secret : secrets) {
        assertThat(t.toString()).doesNotContain(secret);
      }
    }
    return refusal;
  }

  static void awaitSubscribers(Rig rig, RedisServer server, int count) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(server.<Object>call(r -> r.pubsubChannels(rig.prefix() + "*").size()))
                    .as("subscriptions on " + server)
                    .isEqualTo(count));
  }

  /** Needs {@link #ENDLESS_LEASE}: only a message can then tell a holder of its eviction. */
  static void assertHearsMessages(Rig rig, LockManager manager) throws InterruptedException {
    rig.allowWarnings("was lost: REMOVED");
    String name = rig.name() + "-evicted";
    LockHandle hold = manager.getLock(name).acquire(LONG);
    assertThat(rig.there().getLock(name).forceUnlock()).isTrue();
    eventually().until(() -> !hold.isValid());
    assertLost(hold::close, Reason.REMOVED);
  }
}
