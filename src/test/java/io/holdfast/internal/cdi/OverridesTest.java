package io.holdfast.internal.cdi;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OverridesTest {
  private static App app;

  static class Leases {
    @Inject LockManager locks;

    @Locked(leaseTime = "1m")
    Duration byMethod() {
      return locks.currentHold().remaining();
    }

    @Locked(leaseTime = "1m")
    Duration byClass() {
      return locks.currentHold().remaining();
    }
  }

  static class Reshaped {
    @Inject LockManager locks;

    @Locked(value = "written", leaseTime = "${app.minutes}m")
    Duration placeholder() {
      return locks.currentHold().remaining();
    }

    @Locked("written")
    Optional<List<String>> everything(int id) {
      return Optional.of(locks.currentHold().names());
    }

    @Locked("default-wait")
    void defaultWait() {}
  }

  @BeforeAll
  static void start() {
    String everything = Reshaped.class.getName() + "/everything/Locked/";
    app =
        new App(Leases.class, Reshaped.class)
            .with(Leases.class.getName() + "/byMethod/Locked/leaseTime", " 3 H ")
            .with(Leases.class.getName() + "/Locked/leaseTime", "2h")
            .with("app.minutes", "20")
            .with(everything + "value", "a:#{id}, , b:${app.minutes},")
            .with(everything + "mode", "read ")
            .with(everything + "onBusy", "Skip")
            .with("holdfast.wait", "30ms")
            .start();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theMethodsKeyBeatsTheClasssWhichBeatsTheAnnotation() {
    assertThat(app.get(Leases.class).byMethod()).isBetween(ofHours(2), ofHours(3));
    assertThat(app.get(Leases.class).byClass()).isBetween(ofHours(1), ofHours(2));
  }

  @Test
  void aDurationMayHavePlaceholders() {
    assertThat(app.get(Reshaped.class).placeholder()).isBetween(ofMinutes(19), ofMinutes(20));
  }

  @Test
  void namesModeAndOnBusyCanBeOverridden() throws Exception {
    LockHandle reader = app.other().getReadWriteLock("a:1").readLock().acquire(ZERO);
    assertThat(app.get(Reshaped.class).everything(1).orElseThrow())
        .containsExactlyInAnyOrder("a:1", "b:20");
    reader.close();
    LockHandle writer = app.other().getLock("a:1").acquire(ZERO);
    assertThat(app.get(Reshaped.class).everything(1)).isEmpty();
    writer.close();
  }

  static class Unlocked extends Leases {
    @Override
    Duration byClass() {
      return ZERO;
    }
  }

  @Test
  void warnsOfWhatWouldOtherwiseSilentlyHaveNoEffect() {
    String misspelt = Unlocked.class.getName() + "/Locked/waittime";
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger log = Logger.getLogger("io.holdfast.internal.cdi");
    Handler handler =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord record) {
            warnings.add(record.getMessage());
          }
        };
    log.addHandler(handler);
    try {
      new App(Unlocked.class).with(misspelt, "1s").start().close();
    } finally {
      log.removeHandler(handler);
    }
    assertThat(warnings)
        .anyMatch(warning -> warning.contains(misspelt + " matches no member"))
        .anyMatch(warning -> warning.contains("Unlocked.byClass() has no effect"));
  }

  @Test
  void theWaitDefaultsToTheSetting() throws Exception {
    LockHandle held = app.other().getLock("default-wait").acquire(ZERO);
    assertThatThrownBy(app.get(Reshaped.class)::defaultWait)
        .isInstanceOf(LockBusyException.class)
        .hasMessageNotContaining("after 10 s");
    held.close();
  }
}
