package io.holdfast.internal.observe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.DistributedLock;
import io.holdfast.Leadership;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.noop.NoopTimer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MicrometerTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  private double level(String name) {
    return registry.get("holdfast.lock." + name).gauge().value();
  }

  private double count(String name, String... tags) {
    return registry.get("holdfast.lock." + name).tags(tags).counter().count();
  }

  private Timer timer(String name, String... tags) {
    return registry.get("holdfast.lock." + name).tags(tags).timer();
  }

  /** A gauge counts the whole JVM, so a test that reads one needs a template of its own. */
  private Observer withTemplate(String template) {
    Observer observer = Observed.by(registry);
    return new Observer() {
      @Override
      public Probe begin(String label, String kind) {
        return observer.begin(template, kind);
      }

      @Override
      public void renewalFailed(String label) {
        observer.renewalFailed(template);
      }
    };
  }

  @Test
  void followsLocksThroughWaitingHoldingAndLoss() throws Exception {
    long start = System.nanoTime();
    try (LockManager locks = Observed.manager(withTemplate("followed"))) {
      DistributedLock lock = locks.getFairLock("stock:42");
      LockHandle first = lock.acquire(Duration.ZERO);
      assertThat(lock.tryAcquire(Duration.ofMillis(50))).isEmpty();
      CompletableFuture<LockHandle> next = lock.acquireAsync(Duration.ofMinutes(1));
      await().until(() -> level("waiting") == 1 && level("held") == 1);

      first.close();
      next.join();
      lock.forceUnlock();
      await().until(() -> count("lost", "reason", "removed") == 1);
    }

    double all = (double) (System.nanoTime() - start);
    assertThat(level("waiting")).isZero();
    assertThat(level("held")).isZero();
    assertThat(count("busy", "template", "followed", "kind", "fair")).isOne();
    assertThat(count("unavailable")).isZero();
    assertThat(timer("wait", "outcome", "granted").count()).isEqualTo(2);
    assertThat(timer("wait", "outcome", "busy").totalTime(NANOSECONDS)).isBetween(25e6, all);
    assertThat(timer("hold").count()).isEqualTo(2);
    assertThat(timer("hold").totalTime(NANOSECONDS)).isBetween(50e6, all);
  }

  @Test
  void showsLeadersAndCandidatesAndTakesNoSteppingDownForALoss() {
    List<LockLost> events = new CopyOnWriteArrayList<>();
    Host host = new Host(Host.plain().threads(), null, events::add, withTemplate("elected"), null);
    try (LockManager locks =
        Managers.create(Settings.from(Map.of("holdfast.url", "memory:")), host)) {
      Leadership first = locks.lead("outbox", hold -> new CountDownLatch(1).await());
      Leadership second = locks.lead("outbox", hold -> new CountDownLatch(1).await());
      await().until(() -> first.isLeader() && level("held") == 1 && level("waiting") == 1);

      first.close();
      await().until(() -> second.isLeader() && level("held") == 1 && level("waiting") == 0);
      locks.getLock("outbox").forceUnlock();
      await().until(() -> count("lost", "kind", "leader", "reason", "removed") == 1);
      await().until(second::isLeader);
    }

    assertThat(level("held")).isZero();
    assertThat(count("lost", "reason", "shutdown")).isZero();
    assertThat(events).extracting(LockLost::reason).containsExactly(LockLost.Reason.REMOVED);
  }

  @Test
  void countsReservationsButNotAsHeldHere() {
    try (LockManager locks = Observed.manager(withTemplate("reserved"))) {
      assertThat(locks.getLock("page").tryReserve("ann", Duration.ofMinutes(1))).isPresent();
      assertThat(locks.getLock("page").tryReserve("bob", Duration.ofMinutes(1))).isEmpty();

      assertThat(timer("wait", "kind", "reservation", "outcome", "granted").count()).isOne();
      assertThat(count("busy", "kind", "reservation")).isOne();
      assertThat(level("held")).isZero();
    }
  }

  @Test
  void newNamesMakeNoNewSeries() throws InterruptedException {
    try (LockManager locks = Observed.manager(Observed.by(registry))) {
      for (int i = 0; i < 100; i++) {
        locks.getSemaphore("order:" + i, 2).acquire(Duration.ZERO).close();
      }
    }

    assertThat(registry.find("holdfast.lock.hold").timers()).hasSize(1);
    assertThat(timer("hold", "template", "none", "kind", "semaphore").count()).isEqualTo(100);
  }

  @Test
  void countsOutagesAndFailedRenewalsByTemplate() {
    Observer observer = Observed.by(registry);

    observer.begin("outage:#{id}", "lock").unavailable();
    observer.begin("outage:#{id}", "lock").abandoned();
    observer.renewalFailed("outage:#{id}");

    assertThat(count("unavailable", "template", "outage:#{id}")).isOne();
    assertThat(count("renewal.failures", "template", "outage:#{id}")).isOne();
    assertThat(timer("wait", "outcome", "abandoned").count()).isOne();
    assertThat(level("waiting")).isZero();
  }

  @Test
  void managersThatShareARegistryAddUp() {
    Observed.by(registry).begin("shared", "lock").granted();
    Observed.by(registry).begin("shared", "lock").granted();

    assertThat(level("held")).isEqualTo(2);
  }

  @Test
  void namedManagersHaveSeriesOfTheirOwn() {
    registry.config().commonTags("region", "eu");
    Observer jobs = Observed.forManager("jobs", registry);
    jobs.begin("apart", "lock").granted();
    jobs.begin("apart", "lock").granted();
    Observed.forManager("", registry).begin("apart", "lock").granted();
    assertThat(registry.getMeters())
        .map(meter -> meter.getId().getTag("manager"))
        .containsOnly("default", "jobs");

    Observed.by(registry).begin("apart", "lock").busy();

    assertThat(registry.get("holdfast.lock.held").gauges())
        .map(gauge -> gauge.getId().getTag("manager") + "=" + gauge.value())
        .containsExactlyInAnyOrder("jobs=2.0", "default=1.0", "null=0.0");
  }

  @Test
  void theGaugeOfAnEarlierDeploymentIsReplaced() {
    registry.config().commonTags("region", "eu");
    Gauge.builder("holdfast.lock.held", () -> 7)
        .tags("template", "redeployed", "kind", "lock", "manager", "jobs")
        .register(registry);

    Observed.forManager("jobs", registry).begin("redeployed", "lock").granted();

    assertThat(level("held")).isOne();
  }

  @Test
  void aRegistryThatThrowsDoesNotBreakLocking() throws Exception {
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                throw new IllegalStateException("This registry takes no meters");
              }
            });

    try (LockManager locks = Observed.manager(Observed.by(registry));
        LockHandle handle = locks.getLock("a").acquire(Duration.ZERO)) {
      assertThat(handle.isValid()).isTrue();
    }
  }

  @Test
  void norDoesALogHandlerThatThrowsWhenItIsToldOfThat() throws Exception {
    MeterRegistry broken =
        new SimpleMeterRegistry() {
          @Override
          protected Timer newTimer(
              Meter.Id id, DistributionStatisticConfig config, PauseDetector detector) {
            return new NoopTimer(id) {
              @Override
              public void record(long amount, TimeUnit unit) {
                throw new IllegalStateException("This timer records nothing");
              }
            };
          }
        };
    Logger logger = Logger.getLogger(Observers.class.getName());
    Handler handler =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord line) {
            throw new IllegalStateException("This handler logs nothing");
          }
        };
    logger.addHandler(handler);
    try (LockManager locks = Observed.manager(Observed.by(broken))) {
      locks.getLock("a").acquire(Duration.ZERO).close();

      assertThat(locks.getLock("a").isLocked()).isFalse();
    } finally {
      logger.removeHandler(handler);
    }
  }

  @Test
  void theManualListsExactlyTheseMetrics() throws IOException {
    Observed.by(registry).begin("manual", "lock").busy();

    assertThat(
            Pattern.compile("(?m)^\\| `(holdfast\\.lock\\.[^`]+)`")
                .matcher(Files.readString(Path.of("docs/operations.md")))
                .results()
                .map(row -> row.group(1)))
        .hasSameElementsAs(registry.getMeters().stream().map(m -> m.getId().getName()).toList());
  }
}
