package io.holdfast.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.observe.RedisReadiness;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A failure's message says what the caller was trying to do. */
class MessagesTest {
  private static RedisServer stopped;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
  enum Call {
    LIST_ALL("", "Could not list the locks", locks -> locks.list("", 9)),
    LIST("a:", "Could not list the locks that start with 'a:'", locks -> locks.list("a:", 9)),
    INFO("a", "Could not inspect lock 'a'", locks -> locks.getLock("a").info()),
    IS_LOCKED("a", "Could not inspect lock 'a'", locks -> locks.getLock("a").isLocked()),
    MULTI_INFO("a", "Could not inspect lock 'a'", locks -> locks.getMultiLock("a", "b").info()),
    FORCE("a", "Could not force open lock 'a'", locks -> locks.getLock("a").forceUnlock()),
    ACQUIRE("a", "Lock 'a' is unavailable", locks -> locks.getLock("a").tryLock());

    final String lockName;
    final String says;
    final Consumer<LockManager> action;

    Call(String lockName, String says, Consumer<LockManager> action) {
      this.lockName = lockName;
      this.says = says;
      this.action = action;
    }

    void assertFails(DefaultLockManager locks, String why) {
      assertThatThrownBy(() -> action.accept(locks))
          .hasMessageStartingWith(says + " at " + locks.address() + ": " + why)
          .isInstanceOfSatisfying(
              LockUnavailableException.class, e -> assertThat(e.lockName()).isEqualTo(lockName));
    }
  }

  @BeforeAll
  static void startAndStopRedis() {
    stopped = RedisServer.start();
    stopped.kill();
  }

  @AfterAll
  static void freeItsPort() {
    stopped.close();
  }

  private static DefaultLockManager manager(String url) {
    return Managers.create(Map.of("holdfast.url", url));
  }

  @ParameterizedTest
  @EnumSource
  void duringAnOutage(Call call) {
    try (DefaultLockManager locks = manager(stopped.url())) {
      call.assertFails(locks, "Cannot connect");
    }
  }

  @ParameterizedTest
  @EnumSource
  void onAClosedManager(Call call) {
    DefaultLockManager locks = manager("memory:");
    locks.close();

    call.assertFails(locks, "the lock manager is closed");
  }

  @Test
  void theReadinessCheckOfAClosedManagerSaysSo() {
    DefaultLockManager locks = manager(stopped.url());
    locks.close();

    RedisReadiness readiness = new RedisReadiness(locks::ping, locks.address());

    assertThat(RedisReadiness.of(Map.of("", readiness)).getData().orElseThrow())
        .containsEntry("cause", "The lock manager is closed");
  }

  @Test
  void aBadPrefixIsNotCalledALock() {
    try (LockManager locks = manager("memory:")) {
      assertThatThrownBy(() -> locks.list("x".repeat(1_025), 9))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageStartingWith("The prefix 'xxx")
          .hasMessageEndingWith("has more than 1,024 UTF-8 bytes, which no lock name has");
      assertThatThrownBy(() -> locks.list("\ud800", 9))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageStartingWith("The prefix must be well-formed text");
    }
  }

  @Test
  void aHoldThatItsOwnerReleasedIsNotSaidToBeForcedOpen() throws InterruptedException {
    try (LockManager locks = manager("memory:")) {
      LockHandle handle = locks.getLock("a").acquire(Duration.ZERO);
      handle.close();

      assertThatThrownBy(handle::ensureValid)
          .hasMessage("Lock 'a' is no longer held: its owner has already released it")
          .isInstanceOfSatisfying(
              LockLostException.class,
              e -> assertThat(e.reason()).isEqualTo(LockLost.Reason.REMOVED));
    }
  }
}
