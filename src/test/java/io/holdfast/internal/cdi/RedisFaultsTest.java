package io.holdfast.internal.cdi;

import static io.holdfast.Locked.OnBusy.SKIP;
import static io.holdfast.internal.cdi.Steps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.ForLocks;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.SharedRedis;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** Annotated methods against a real Redis that is slow, away or guarded. */
class RedisFaultsTest {
  @ApplicationScoped
  static class Jobs {
    @Locked(value = "short", leaseTime = "200ms")
    public <T> T briefly(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "nightly", onBusy = SKIP)
    public Optional<String> nightly() {
      return Optional.of("ran");
    }
  }

  static class Credentials {
    @Produces
    @ForLocks
    JedisClientConfig config() {
      return DefaultJedisClientConfig.builder().user("locks").password("rotated").build();
    }
  }

  @Test
  void workThatOutlastsAFixedLeaseIsToldAndLeavesItsSuccessorAlone() {
    try (App app =
        new App(Jobs.class)
            .with("holdfast.url", SharedRedis.url())
            .with("holdfast.prefix", UUID.randomUUID() + ":")
            .start()) {
      Jobs jobs = app.get(Jobs.class);
      AtomicReference<LockHandle> successor = new AtomicReference<>();
      Callable<Object> overtaken =
          () -> successor.getAndSet(app.other().getLock("short").acquire(Duration.ofSeconds(20)));

      assertThatThrownBy(() -> jobs.briefly(overtaken)).isInstanceOf(LockLostException.class);
      assertThat(app.isLocked("short")).isTrue();
      successor.get().close();

      IOException own = new IOException();
      Callable<Object> failing =
          () -> {
            overtaken.call();
            throw own;
          };
      assertThatThrownBy(() -> jobs.briefly(failing)).isSameAs(own);
      assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
      assertThat(app.isLocked("short")).isTrue();
      successor.get().close();
    }
  }

  @Test
  void skipNeverHidesAnOutageAndDeploymentSurvivesOne() {
    try (RedisServer redis = RedisServer.start()) {
      redis.stop();
      try (App app =
          new App(Jobs.class)
              .with("holdfast.url", redis.url())
              .with("holdfast.timeout", "300ms")
              .with("holdfast.lease", "1s")
              .start()) {
        Jobs jobs = app.get(Jobs.class);
        assertThatThrownBy(jobs::nightly).isInstanceOf(LockUnavailableException.class);
        redis.restart();
        until(() -> runs(jobs));

        redis.freeze();
        Throwable frozen = catchThrowable(jobs::nightly);
        redis.thaw();
        assertThat(frozen).isInstanceOf(LockUnavailableException.class);
        until(() -> runs(jobs));
      }
    }
  }

  @Test
  void aForLocksBeanSuppliesTheCredentials() {
    try (RedisServer redis = RedisServer.start()) {
      redis.call(admin -> admin.aclSetUser("locks", "on", ">rotated", "~*", "&*", "+@all"));
      try (App app =
          new App(Jobs.class, Credentials.class).with("holdfast.url", redis.url()).start()) {
        assertThat(app.get(Jobs.class).nightly()).contains("ran");
        assertThat(redis.<String>call(admin -> admin.clientList())).contains("user=locks");
      }
    }
  }

  private static boolean runs(Jobs jobs) {
    try {
      return jobs.nightly().isPresent();
    } catch (LockUnavailableException stillAway) {
      return false;
    }
  }
}
