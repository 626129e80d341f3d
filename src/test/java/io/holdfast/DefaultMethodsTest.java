package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What users' own implementations do for methods that were added after they were written. */
class DefaultMethodsTest {
  @Test
  void aHoldRefusesToFence() {
    assertThatThrownBy(() -> withDefaultsOnly(Hold.class).fence(null))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageEndingWith("does not implement fence");
  }

  @Test
  void aLockRefusesToJoinATransaction() {
    DistributedLock lock = withDefaultsOnly(DistributedLock.class);

    assertThatThrownBy(() -> lock.lockForTransaction(Duration.ZERO))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageEndingWith("does not implement lockForTransaction");
  }

  @Test
  void theMethodsForLeasesAndLeadersRefuseToo() {
    DistributedLock lock = withDefaultsOnly(DistributedLock.class);
    LockManager manager = withDefaultsOnly(LockManager.class);
    Duration time = Duration.ofSeconds(1);

    assertRefuses("extend", () -> withDefaultsOnly(Hold.class).extend(time));
    assertRefuses("withRenewedLease", () -> lock.withRenewedLease(time));
    assertRefuses("withHoldAtLeast", () -> lock.withHoldAtLeast(time));
    assertRefuses("tryReserve", () -> lock.tryReserve("ann", time));
    assertRefuses("extendReservation", () -> lock.extendReservation("key", time));
    assertRefuses("cancelReservation", () -> lock.cancelReservation("key"));
    assertRefuses("lead", () -> manager.lead("outbox", hold -> {}));
    assertRefuses("lead", () -> manager.lead("outbox", time, hold -> {}));
  }

  private static void assertRefuses(String method, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageEndingWith("does not implement " + method);
  }

  @Test
  void aLossBelongsToTheDefaultManager() {
    assertThat(withDefaultsOnly(LockLost.class).manager()).isEmpty();
  }

  private static <T> T withDefaultsOnly(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, InvocationHandler::invokeDefault));
  }
}
