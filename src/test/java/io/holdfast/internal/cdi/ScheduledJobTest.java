package io.holdfast.internal.cdi;

import static io.holdfast.Locked.OnBusy.SKIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Locked;
import io.holdfast.internal.store.memory.StoppedClock;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The manual's recipe for a job that two nodes' schedulers fire once a minute. */
class ScheduledJobTest {
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final List<App> NODES = new ArrayList<>();

  private static StoppedClock clock;
  private static Duration nextTick = Duration.ZERO;

  @ApplicationScoped
  static class Jobs {
    @Locked(value = "send-reminders", onBusy = SKIP, holdAtLeast = "30s")
    public void halfThePeriod(Runnable job) {
      job.run();
    }

    @Locked(value = "whole", onBusy = SKIP, holdAtLeast = "1m")
    public void theWholePeriod(Runnable job) {
      job.run();
    }

    @Locked(value = "none", onBusy = SKIP)
    public void noMinimum(Runnable job) {
      job.run();
    }
  }

  @BeforeAll
  static void start() throws ReflectiveOperationException {
    clock = new StoppedClock();
    for (int i = 0; i < 2; i++) {
      NODES.add(new App(Jobs.class).with("holdfast.url", clock.url()).start());
    }
  }

  @AfterAll
  static void stop() {
    NODES.forEach(App::close);
  }

  @Test
  void theManualShowsTheAnnotationThatIsTestedHere() throws IOException, NoSuchMethodException {
    Locked tested =
        Jobs.class.getMethod("halfThePeriod", Runnable.class).getAnnotation(Locked.class);

    assertThat(Files.readString(Path.of("docs/locked.md")))
        .contains(
            "@Locked(value = \"%s\", onBusy = SKIP, holdAtLeast = \"%s\")"
                .formatted(tested.value()[0], tested.holdAtLeast()));
  }

  @Test
  void halfThePeriodRunsEachTickOnceWhileNoCallIsThatLate() {
    long[][] late = {{0, 29_999}, {29_999, 29_999}, {0, 0}, {20, 2_000}, {10, 2_000}};

    assertThat(runsPerTick(Jobs::halfThePeriod, late)).containsExactly(1, 1, 1, 1, 1);
  }

  @Test
  void aCallThatIsLaterThanHoldAtLeastRunsItsTickAgain() {
    assertThat(runsPerTick(Jobs::halfThePeriod, new long[] {0, 30_001})).containsExactly(2);
  }

  @Test
  void withoutHoldAtLeastAQuickJobRunsOnEachNode() {
    assertThat(runsPerTick(Jobs::noMinimum, new long[] {0, 1}, new long[] {0, 1}))
        .containsExactly(2, 2);
  }

  @Test
  void theWholePeriodSkipsEachTickThatIsLessLateThanTheOneBefore() {
    long[][] late = {{5, 6}, {3, 4}, {5, 6}, {3, 4}};

    assertThat(runsPerTick(Jobs::theWholePeriod, late)).containsExactly(1, 0, 1, 0);
  }

  /** Each tick says how many milliseconds after it the first node calls, and then the second. */
  private static List<Integer> runsPerTick(BiConsumer<Jobs, Runnable> method, long[]... ticks) {
    nextTick = nextTick.plus(PERIOD); // Lets the last hold of an earlier test end.
    List<Integer> runs = new ArrayList<>();
    for (long[] late : ticks) {
      int[] count = {0};
      for (int node = 0; node < late.length; node++) {
        clock.set(nextTick.plusMillis(late[node]));
        method.accept(NODES.get(node).get(Jobs.class), () -> count[0]++);
      }
      runs.add(count[0]);
      nextTick = nextTick.plus(PERIOD);
    }
    return runs;
  }
}
