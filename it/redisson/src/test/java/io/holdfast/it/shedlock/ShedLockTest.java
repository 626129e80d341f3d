package io.holdfast.it.shedlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.util.Map;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.test.support.AbstractExtensibleLockProviderIntegrationTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The tests that ShedLock gives to the authors of its providers, unchanged, on a real Redis. */
class ShedLockTest extends AbstractExtensibleLockProviderIntegrationTest {
  private static RedisServer redis;
  private static LockManager locks;

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    // Some of the tests never unlock.
    locks = LockManager.create(Map.of("holdfast.url", redis.url(), "holdfast.shutdown.grace", "0"));
  }

  @AfterAll
  static void stop() {
    locks.close();
    redis.close();
  }

  @Override
  protected ExtensibleLockProvider getLockProvider() {
    return new HoldfastLockProvider(locks);
  }

  @Override
  protected void assertLocked(String name) {
    assertThat(locks.getLock(name).isLocked()).as("locked").isTrue();
  }

  @Override
  protected void assertUnlocked(String name) {
    assertThat(locks.getLock(name).isLocked()).as("locked").isFalse();
  }
}
