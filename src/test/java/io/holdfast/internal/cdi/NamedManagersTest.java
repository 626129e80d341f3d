package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static java.time.Duration.ZERO;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.ForLocks;
import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import io.holdfast.testing.RedisServer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import jakarta.transaction.TransactionManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;

class NamedManagersTest {
  @ApplicationScoped
  @UseLockManager("payments")
  static class Work {
    @Locked(value = "x", waitTime = "0")
    public <T> T payments(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("x")
    @UseLockManager("jobs")
    public <T> T jobs(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "x", waitTime = "0")
    @UseLockManager("")
    public <T> T byDefault(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked("x")
    public <T> CompletableFuture<T> async(Callable<T> body) throws Exception {
      return completedFuture(body.call());
    }
  }

  private static App app(Class<?>... beans) {
    return new App(beans).withManager("payments").withManager("jobs");
  }

  private static List<String> lockedIn(App app) {
    return List.of("", "jobs", "payments").stream()
        .filter(manager -> app.locks(manager).getLock("x").isLocked())
        .toList();
  }

  @Test
  void aMethodsManagerWinsOverItsClasses() throws Exception {
    try (App app = app(Work.class).start()) {
      Work work = app.get(Work.class);

      assertThat(work.payments(() -> lockedIn(app))).containsExactly("payments");
      assertThat(work.jobs(() -> lockedIn(app))).containsExactly("jobs");
      assertThat(work.byDefault(() -> lockedIn(app))).containsExactly("");
      assertThat(result(work.async(() -> lockedIn(app)))).containsExactly("payments");
    }
  }

  @Test
  void neitherAThreadNorATransactionReentersAnotherManagersLock() throws Exception {
    try (App app = app(Work.class).transactional().start();
        LockHandle held = app.locks().getLock("x").acquire(ZERO)) {
      Work work = app.get(Work.class);
      TransactionManager transactions = app.get(TransactionManager.class);
      assertThatThrownBy(() -> work.payments(() -> work.byDefault(() -> 1)))
          .isInstanceOf(LockBusyException.class);

      transactions.begin();
      work.payments(() -> 1);
      assertThatThrownBy(() -> work.byDefault(() -> 1)).isInstanceOf(LockBusyException.class);
      work.jobs(() -> 1);
      assertThat(lockedIn(app)).containsExactly("", "jobs", "payments");
      transactions.commit();

      assertThat(lockedIn(app)).containsExactly("");
      assertThat(held.isValid()).isTrue();
    }
  }

  @Test
  void everyManagersCurrentHoldIsTheInnermostCalls() throws Exception {
    try (App app = app(Work.class).start()) {
      Work work = app.get(Work.class);
      work.payments(
          () -> {
            Hold outer = app.locks().currentHold();
            Hold inner = work.jobs(app.locks("payments")::currentHold);
            assertThat(inner.isValid()).isFalse();
            return assertThat(app.locks("jobs").currentHold()).isSameAs(outer);
          });

      assertThatIllegalStateException().isThrownBy(app.locks("jobs")::currentHold);
    }
  }

  static class WithAny {
    @Inject @Any LockManager locks;
  }

  @Test
  void withoutANamedManagerThereIsOneBean() {
    try (App app = new App(WithAny.class).start()) {
      assertThat(app.get(WithAny.class).locks).isSameAs(app.locks());
    }
  }

  static class WithEmptyName {
    @Inject
    @LockManagerName("")
    LockManager locks;
  }

  @Test
  void theEmptyNameNeedsNoNamedManager() throws InterruptedException {
    try (App app = new App(WithEmptyName.class).start();
        var hold = app.get(WithEmptyName.class).locks.getLock("a").acquire(Duration.ZERO)) {
      assertThat(app.isLocked(hold.names().get(0))).isTrue();
    }
  }

  @Test
  void eachHasItsOwnLeaseAndWait() throws Exception {
    try (App app =
            app(Work.class)
                .with("holdfast.lease", "1h")
                .with("holdfast.wait", "forever")
                .with("holdfast.managers.jobs.lease", "1m")
                .with("holdfast.managers.jobs.wait", "0")
                .start();
        LockHandle job = app.locks("jobs").getLock("x").acquire(ZERO)) {
      Work work = app.get(Work.class);

      assertThat(job.remaining()).isLessThan(Duration.ofMinutes(1));
      assertThat(work.payments(() -> app.locks().currentHold().remaining()))
          .isGreaterThan(Duration.ofMinutes(50));
      assertThatThrownBy(() -> work.jobs(() -> 1)).isInstanceOf(LockBusyException.class);
    }
  }

  static class Injected {
    @Inject
    @LockManagerName("jobs")
    LockManager jobs;

    @Inject
    @LockName("x")
    @LockManagerName("${app.manager:payments}")
    DistributedLock lock;

    @Inject
    @LockName("x")
    @LockManagerName("jobs")
    DistributedReadWriteLock readWrite;

    @Inject Instance<LockManager> onlyIfAskedFor;
  }

  @Test
  void injectsManagersAndTheirLocksWithNoDefaultManager() {
    try (App app = app(Injected.class).with("holdfast.url", "").start()) {
      Injected bean = app.get(Injected.class);

      assertThat(bean.lock)
          .isEqualTo(app.locks("payments").getLock("x"))
          .isNotEqualTo(bean.jobs.getLock("x"));
      assertThat(bean.readWrite).isEqualTo(bean.jobs.getReadWriteLock("x"));
      assertThatIllegalStateException().isThrownBy(bean.jobs::close);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> bean.onlyIfAskedFor.get().getLock("x"))
          .withMessageContaining("holdfast.url");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> app.locks("job"))
          .withMessageContainingAll("'job'", "[jobs, payments]");
    }
  }

  @SuppressWarnings("unused")
  static class NeedsTheDefault {
    @Inject LockManager field;

    @Inject
    @LockName("x")
    DistributedLock lock;

    @Inject
    NeedsTheDefault(LockManager byConstructor) {}

    void observe(@Observes String event, LockManager byObserver) {}

    void plainParameter(LockManager notInjected) {}

    @Locked
    void run() {}
  }

  @Test
  void whateverSelectsAMissingDefaultManagerFailsTheDeployment() {
    assertThatThrownBy(app(NeedsTheDefault.class).with("holdfast.url", "")::start)
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "5 problems",
            "NeedsTheDefault.field",
            "NeedsTheDefault.lock",
            "NeedsTheDefault(io.holdfast.LockManager)",
            "NeedsTheDefault.observe(",
            "NeedsTheDefault.run()",
            "set holdfast.url, or name one of [jobs, payments] in @UseLockManager");
  }

  @SuppressWarnings("unused")
  static class Mistaken {
    @Inject
    @LockManagerName("Jobs")
    LockManager capital;

    @Inject
    @LockManagerName("jobs")
    DistributedLock nameless;

    @Produces
    @ForLocks
    @LockManagerName("pay")
    JedisClientConfig credentials;

    @Locked
    @UseLockManager("job")
    void run() {}

    @UseLockManager("mail")
    void unlocked() {}

    @Locked(fair = true)
    @UseLockManager("votes")
    void fair() {}
  }

  @Test
  void anUnknownManagerFailsTheDeploymentAndAKnownOneIsCheckedByItsOwnSettings() {
    App app =
        app(Mistaken.class)
            .with("holdfast.managers.votes.url", "redis://127.0.0.1:1,127.0.0.1:2,127.0.0.1:3")
            .with("holdfast.managers.votes.topology", "redlock");

    assertThatThrownBy(app::start)
        .hasMessageContainingAll(
            "6 problems",
            "Mistaken.capital: there is no manager 'Jobs'",
            "only lower-case letters and digits; write 'jobs'",
            "Mistaken.nameless: a lock needs a name too",
            "Mistaken.credentials: there is no manager 'pay'",
            "Mistaken.run(): there is no manager 'job'; set holdfast.managers.job.url",
            "Mistaken.unlocked(): there is no manager 'mail'",
            "Mistaken.fair(), fair = true");
  }

  static class Credentials {
    @Produces
    @ForLocks
    JedisClientConfig byDefault() {
      return DefaultJedisClientConfig.builder().user("first").password("secret").build();
    }

    @Produces
    @ForLocks
    @LockManagerName("payments")
    JedisClientConfig payments() {
      return DefaultJedisClientConfig.builder().user("second").password("secret").build();
    }
  }

  @Test
  void aProducersCredentialsServeOneManagerAlone() throws Exception {
    try (RedisServer redis = RedisServer.start();
        Jedis admin = redis.admin()) {
      admin.aclSetUser("first", "on", ">secret", "~first:*", "allchannels", "allcommands");
      admin.aclSetUser("second", "on", ">secret", "~second:*", "allchannels", "allcommands");
      try (App app =
          new App(Credentials.class)
              .with("holdfast.url", redis.url())
              .with("holdfast.prefix", "first:")
              .with("holdfast.managers.payments.url", redis.url())
              .with("holdfast.managers.payments.prefix", "second:")
              .with("holdfast.managers.jobs.url", redis.url())
              .with("holdfast.managers.jobs.prefix", "third:")
              .start()) {
        for (String manager : List.of("", "payments", "jobs")) {
          app.locks(manager).getLock("x").acquire(Duration.ofSeconds(20)).close();
        }

        assertThat(admin.clientList()).contains("user=first", "user=second");
      }
    }
  }

  @ApplicationScoped
  static class Losses {
    private final List<String> seen = new CopyOnWriteArrayList<>();

    void observe(@Observes LockLost lost) {
      seen.add(lost.manager() + "/" + lost.lockName());
    }

    List<String> seen() {
      return seen;
    }
  }

  @Test
  void aLossNamesItsManager() {
    try (App app = app(Losses.class).start()) {
      for (String manager : List.of("", "jobs")) {
        app.locks(manager).getLock("x").lock();
        app.locks(manager).getLock("x").forceUnlock();
      }

      until(() -> app.get(Losses.class).seen().size() == 2);
      assertThat(app.get(Losses.class).seen()).containsExactlyInAnyOrder("/x", "jobs/x");
    }
  }

  @Test
  void readinessCoversTheManagersThatAskForIt() {
    try (RedisServer redis = RedisServer.start();
        App app =
            app(Object.class)
                .with("holdfast.managers.jobs.url", redis.url())
                .with("holdfast.managers.jobs.health.readiness", "true")
                .start()) {
      HealthCheck check = app.container().select(HealthCheck.class, Any.Literal.INSTANCE).get();
      assertThat(check.call().getData().orElseThrow()).containsOnlyKeys("jobs.address");

      redis.kill();
      assertThat(check.call().getStatus()).isEqualTo(HealthCheckResponse.Status.DOWN);
    }
  }

  @Test
  void shutdownWakesEveryManagersWaitersBeforeItWaitsForAnyHolder() throws Exception {
    CompletableFuture<Void> finish = new CompletableFuture<>();
    try (App app = app(Work.class).with("holdfast.shutdown.grace", "60s").start()) {
      Work work = app.get(Work.class);
      DistributedLock job = app.locks("jobs").getLock("x");
      CompletableFuture<Void> first = onNewThread(() -> work.byDefault(() -> result(finish)));
      CompletableFuture<Void> second = onNewThread(() -> work.jobs(() -> result(finish)));
      until(() -> lockedIn(app).size() == 2);
      CompletableFuture<Integer> waiter = onNewThread(() -> work.jobs(() -> 1));
      until(() -> job.info().waiters() == 1);

      CompletableFuture<Void> stopped =
          CompletableFuture.runAsync(app::stopContainer, task -> new Thread(task).start());

      assertThatThrownBy(() -> result(waiter)).hasCauseInstanceOf(LockUnavailableException.class);
      assertThat(stopped).isNotDone();
      finish.complete(null);
      result(CompletableFuture.allOf(first, second, stopped));
      assertThatThrownBy(job::isLocked).isInstanceOf(LockUnavailableException.class);
    }
  }

  @Test
  void holdersOfAllManagersAreLostWhenTheOneGraceEnds() throws Exception {
    try (App app = app(Object.class).with("holdfast.shutdown.grace", "2s").start()) {
      LockHandle first = app.locks("jobs").getLock("x").acquire(ZERO);
      LockHandle second = app.locks("payments").getLock("x").acquire(ZERO);
      CompletableFuture<Long> firstLost = new CompletableFuture<>();
      CompletableFuture<Long> secondLost = new CompletableFuture<>();
      first.onLost(() -> firstLost.complete(System.nanoTime()));
      second.onLost(() -> secondLost.complete(System.nanoTime()));

      app.stopContainer();

      assertThat(Duration.ofNanos(result(secondLost) - result(firstLost)).abs())
          .as("less than a second period of grace")
          .isLessThan(Duration.ofSeconds(2));
      assertThatThrownBy(second::close).isInstanceOf(LockLostException.class);
    }
  }
}
