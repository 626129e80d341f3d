package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockName;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.locks.Lock;
import org.eclipse.microprofile.health.HealthCheck;
import org.junit.jupiter.api.Test;

/** The beans that Holdfast offers, and those that it looks for. */
class InjectionTest {
  static class Catalog {
    @Inject
    @LockName("${app.tenant}:catalog")
    DistributedReadWriteLock readWrite;

    @Inject
    @LockName("acme:catalog")
    Lock plain;

    final DistributedLock fair;

    @Inject
    Catalog(@LockName(value = "acme:catalog", fair = true) DistributedLock fair) {
      this.fair = fair;
    }
  }

  @Test
  void injectsLocksByName() {
    try (App app = new App(Catalog.class).with("app.tenant", "acme").start()) {
      Catalog catalog = app.get(Catalog.class);
      for (Lock lock : List.of(catalog.readWrite.readLock(), catalog.plain, catalog.fair)) {
        lock.lock();
        try {
          assertThat(app.isLocked("acme:catalog")).isTrue();
        } finally {
          lock.unlock();
        }
      }
    }
  }

  @Test
  void theContainerOwnsTheManager() {
    try (App app = new App(Object.class).start()) {
      assertThatIllegalStateException()
          .isThrownBy(app.locks()::close)
          .withMessageContaining("container");
      assertThat(app.locks().isClosed()).isFalse();
    }
  }

  static class Executors {
    static final ScheduledThreadPoolExecutor RENEWAL = new ScheduledThreadPoolExecutor(1);

    @Produces
    @Named("renewal")
    ScheduledExecutorService renewal() {
      return RENEWAL;
    }
  }

  @Test
  void renewsOnTheNamedExecutorAndLeavesItRunning() {
    try (App app =
        new App(Executors.class)
            .with("holdfast.watchdog.executor", "renewal")
            .with("holdfast.lease", "300ms")
            .start()) {
      DistributedLock lock = app.locks().getLock("renewed");
      lock.lock();
      try {
        until(() -> Executors.RENEWAL.getCompletedTaskCount() > 0);
      } finally {
        lock.forceUnlock();
      }
      app.stopContainer();
      assertThat(Executors.RENEWAL.isShutdown()).isFalse();
    } finally {
      Executors.RENEWAL.shutdownNow();
    }
  }

  @Test
  void anUnknownExecutorStopsTheStart() {
    App app = new App(Object.class).with("holdfast.watchdog.executor", "concurrent/absent");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll("holdfast.watchdog.executor", "concurrent/absent");
    app.weld.shutdown();
  }

  @Test
  void readinessIsABeanOnlyWhenAskedFor() {
    try (App off = new App(Object.class).start();
        App on = new App(Object.class).with("holdfast.health.readiness", " True").start()) {
      assertThat(off.container().select(HealthCheck.class, Any.Literal.INSTANCE)).isEmpty();
      assertThat(on.container().select(HealthCheck.class, Any.Literal.INSTANCE).get())
          .isInstanceOf(ReadinessCheck.class);
    }
  }
}
